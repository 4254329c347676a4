import numpy as np
import pytest
from scipy import integrate, stats

from aftercast.hypotheses.verdict import judge, log_evidence_above, more_events_needed
from aftercast.settings.hypotheses import HypothesisSettings
from benchmarks import verdict_simulation as simulation

DEFAULTS = HypothesisSettings()


@pytest.mark.parametrize(
    ("hits", "trials", "base_rate", "verdict"),
    [
        (29, 40, 0.5, "PROMISING"),
        (28, 40, 0.5, "INCONCLUSIVE"),
        (14, 40, 0.5, "REJECTED"),
        (29, 40, 0.75, "INCONCLUSIVE"),  # in a rising market it is true anyway
        (9, 9, 0.1, "INCONCLUSIVE"),
        (10, 10, 0.1, "PROMISING"),
        (0, 0, np.nan, "INCONCLUSIVE"),
        (50, 50, 1.0, "INCONCLUSIVE"),
        (0, 5000, 0.0, "REJECTED"),
        (0, 5000, 0.9, "REJECTED"),
        (5000, 5000, 0.1, "PROMISING"),
        (55_000, 100_000, 0.5, "PROMISING"),  # a small edge that is real comes first
    ],
)
def test_verdicts(hits, trials, base_rate, verdict):
    assert judge(hits, trials, base_rate, DEFAULTS) == verdict


@pytest.mark.parametrize(("hits", "trials", "rate"), [(29, 40, 0.5), (3, 30, 0.2), (11, 12, 0.7)])
def test_the_closed_form_equals_numerical_integration(hits, trials, rate):
    prior = stats.beta(12 * rate, 12 * (1 - rate))

    def weighted_ratio(p):
        return prior.pdf(p) * (p / rate) ** hits * ((1 - p) / (1 - rate)) ** (trials - hits)

    expected = integrate.quad(weighted_ratio, rate, 1)[0] / prior.sf(rate)
    assert np.exp(log_evidence_above(hits, trials, rate)) == pytest.approx(expected)


def test_the_events_still_needed_would_bring_a_verdict():
    assert more_events_needed(3, 4, 0.5, DEFAULTS) == 6
    more = more_events_needed(14, 20, 0.5, DEFAULTS)
    assert judge(0.7 * (20 + more), 20 + more, 0.5, DEFAULTS) == "PROMISING"
    assert judge(0.7 * (20 + more / 2), 20 + more / 2, 0.5, DEFAULTS) == "INCONCLUSIVE"


@pytest.mark.parametrize("market", [simulation.flat, simulation.rising])
def test_weekly_looks_rarely_find_an_edge_that_is_not_there(market):
    result = simulation.simulate(market, 200)
    assert result.promising <= simulation.FALSE_ALARM_LIMIT < result.naive


def test_a_real_edge_is_found_within_100_events():
    result = simulation.simulate(simulation.edge, 200, most_events=100)
    assert (result.base_rate, result.hit_rate) == pytest.approx((0.5, 0.7), abs=0.01)
    assert result.promising >= simulation.POWER_FLOOR
