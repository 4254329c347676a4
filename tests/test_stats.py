import numpy as np
import pytest

from aftercast.stats import wilson_interval


def test_wilson_matches_newcombes_published_intervals():
    low, high = wilson_interval([81, 0, 1], [263, 20, 29])
    assert low == pytest.approx([0.2553, 0, 0.0061], abs=5e-5)
    assert high == pytest.approx([0.3662, 0.1611, 0.1718], abs=5e-5)


def test_wilson_holds_the_observed_rate_and_stays_between_0_and_1():
    hits, trials = np.triu_indices(200)
    hits, trials = hits[trials > 0], trials[trials > 0]
    low, high = wilson_interval(hits, trials)
    assert ((low >= 0) & (low <= hits / trials) & (hits / trials <= high) & (high <= 1)).all()


def test_wilson_is_unknown_without_trials():
    assert np.isnan(wilson_interval(0, 0)).all()
