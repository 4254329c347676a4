from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from aftercast.evidence.looks import Looks
from aftercast.evidence.portfolio import DailyGains, mixture_bound, sum_of_squares, tuning


@pytest.mark.parametrize(("squares", "rho", "alpha"), [(0, 4, 0.05), (30, 10, 0.0125)])
def test_the_bound_is_where_the_mixed_likelihood_ratio_reaches_one_over_alpha(squares, rho, alpha):
    total = mixture_bound(squares, rho, alpha)

    def ratio(tilt):
        return np.exp(tilt * total - tilt**2 * squares / 2) * stats.norm.pdf(tilt, 0, rho**-0.5)

    assert integrate.quad(ratio, -10, 10)[0] == pytest.approx(1 / alpha)


def test_fat_tailed_luck_seldom_crosses_the_bound_at_any_step():
    steps = np.random.default_rng(0).standard_t(2, (2000, 750))
    sums, squares = np.abs(steps.cumsum(axis=1)), (steps**2).cumsum(axis=1)
    assert 0.005 < (sums > mixture_bound(squares, 100, 0.05)).any(axis=1).mean() <= 0.05
    assert (sums > 1.96 * np.sqrt(squares)).any(axis=1).mean() > 0.25


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_every_look_has_the_figures_that_a_plain_loop_gives(seed):
    random, count, shape = np.random.default_rng(seed), 30, (5, 3)
    looks = Looks(random.integers(3, size=count), random.integers(6, size=count), shape)
    start, days = random.integers(-20, 20, count), random.integers(1, 9, count)
    values, position = random.normal(size=days.sum()).astype(np.float32), days.cumsum() - days
    gains = DailyGains(start.astype("datetime64[D]"), days, position, values)
    moves = random.normal(size=count).round(6)
    squares, distinct = sum_of_squares(gains, looks), looks.distinct(start)
    means, medians = looks.mean(moves), looks.median(moves)
    for at in np.ndindex(shape):
        own, daily = np.flatnonzero((looks.first <= at[0]) & (looks.row == at[1])), Counter()
        for one in own:
            for day in range(days[one]):
                daily[start[one] + day] += float(values[position[one] + day])
        assert squares[at] == pytest.approx(sum(gain**2 for gain in daily.values()))
        assert distinct[at] == len(set(start[own]))
        expected = (moves[own].mean(), np.median(moves[own])) if len(own) else (np.nan, np.nan)
        assert (means[at], medians[at]) == pytest.approx(expected, nan_ok=True)


def test_rho_is_settled_by_the_earliest_windows():
    order, days = np.arange(6), np.array([10, 20, 30, 365, 1, 90])
    gains = DailyGains(order.astype("datetime64[D]"), days, order, np.empty(0, np.float32))
    rho = tuning(gains, Looks(0 * order, order, (6, 1)), earliest=3)
    assert rho.ravel().tolist() == [500, 750, 1000, 1000, 1000, 1000]
