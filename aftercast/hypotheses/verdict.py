"""Whether a hit rate beats its base rate, by a test that may be looked at every week.

A fixed-sample test, repeated, sooner or later passes by luck. This one compares how well two
stories predict the record: "the hit rate is the tested rate" and "it is somewhere beyond it". If
the first is true, their likelihood ratio is a martingale with mean 1, so by Ville's inequality
it ever reaches 20 with probability at most 1 in 20, however often anyone looks.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betainc, betaln

from aftercast.arrays import Floats
from aftercast.settings.hypotheses import HypothesisSettings

PROMISING, REJECTED, INCONCLUSIVE = "PROMISING", "REJECTED", "INCONCLUSIVE"

_PRIOR_CONCENTRATION = 12
_RATE_LIMITS = (0.01, 0.99)
# Round figures only: the estimate of how many more events are needed is a rough one.
_MORE_EVENTS = np.r_[1:20, 20:50:5, 50:200:10, 200:1000:50, 1000:5001:500]


def log_evidence_above(hits: ArrayLike, trials: ArrayLike, rate: ArrayLike) -> Floats:
    """Log of the likelihood ratio for "the hit rate is above `rate`" against "it is `rate`".

    The alternative is mixed over a Beta prior centred on `rate`, cut to the side above it.
    """
    k = np.asarray(hits, dtype=np.float64)
    misses = np.asarray(trials, dtype=np.float64) - k
    p = np.clip(np.asarray(rate, dtype=np.float64), *_RATE_LIMITS)
    a, b = _PRIOR_CONCENTRATION * p, _PRIOR_CONCENTRATION * (1 - p)
    mixed = _log_mass_above(a + k, b + misses, p) - _log_mass_above(a, b, p)
    return np.asarray(mixed - k * np.log(p) - misses * np.log1p(-p))


def _log_mass_above(a: Floats, b: Floats, p: Floats) -> Floats:
    # The tail underflows only when the record lies far on the other side: no evidence at all.
    with np.errstate(divide="ignore"):
        return np.asarray(betaln(a, b) + np.log(betainc(b, a, 1 - p)))


def judge(
    hits: ArrayLike, trials: ArrayLike, base_rate: ArrayLike, settings: HypothesisSettings
) -> NDArray[np.str_]:
    """The verdict on `hits` of `trials` independent events, element by element."""
    k, n, base = np.asarray(hits), np.asarray(trials), np.asarray(base_rate, dtype=np.float64)
    strong = np.log(settings.strong_evidence)
    enough = n >= settings.min_independent_events
    above_base = log_evidence_above(k, n, base) >= strong
    # Too few hits for a worthwhile edge is the same thing as too many misses.
    worthwhile = base + settings.worthwhile_edge_points / 100
    short_of_edge = log_evidence_above(n - k, n, 1 - worthwhile) >= strong
    return np.select(
        [enough & above_base, enough & short_of_edge], [PROMISING, REJECTED], INCONCLUSIVE
    )


def more_events_needed(
    hits: int, trials: int, base_rate: float, settings: HypothesisSettings
) -> int:
    """Roughly how many more independent events bring a verdict, if the hit rate so far holds.

    Before the minimum number of events the rate so far means little, so this is what is missing
    to that minimum. The answer is at most 5,000.
    """
    if trials < settings.min_independent_events:
        return settings.min_independent_events - trials
    totals = trials + _MORE_EVENTS
    decided = judge(totals * hits / trials, totals, base_rate, settings) != INCONCLUSIVE
    return int(_MORE_EVENTS[decided.argmax() if decided.any() else -1])
