"""Where one phase of a hypothesis stands: its counts, its rates and its verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aftercast.hypotheses.rules import Log, tally
from aftercast.hypotheses.verdict import INCONCLUSIVE, judge, more_events_needed
from aftercast.settings.hypotheses import HypothesisSettings
from aftercast.stats import wilson_interval


@dataclass(frozen=True)
class Standing:
    """Rates are NaN while there is nothing to count."""

    confirmed: int = 0
    refuted: int = 0
    pending: int = 0
    void: int = 0
    independent: int = 0
    independent_confirmed: int = 0
    base_rate: float = math.nan
    hit_rate: float = math.nan
    hit_rate_low: float = math.nan
    hit_rate_high: float = math.nan
    verdict: str = INCONCLUSIVE
    more_needed: int | None = None


def standings(log: Log, as_of: Sequence[int], settings: HypothesisSettings) -> list[Standing]:
    """The standing at each of these checks."""
    counts = tally(log, np.array(as_of, dtype=np.int64))
    hits, trials = counts.independent_confirmed, counts.independent
    verdicts = judge(hits, trials, counts.base_rate, settings)
    low, high = wilson_interval(hits, trials)
    found = []
    for at, (k, n) in enumerate(zip(hits.tolist(), trials.tolist(), strict=True)):
        base_rate, verdict = float(counts.base_rate[at]), str(verdicts[at])
        more = more_events_needed(k, n, base_rate, settings) if verdict == INCONCLUSIVE else None
        found.append(
            Standing(
                confirmed=int(counts.confirmed[at]),
                refuted=int(counts.refuted[at]),
                pending=int(counts.pending[at]),
                void=int(counts.void[at]),
                independent=n,
                independent_confirmed=k,
                base_rate=base_rate,
                hit_rate=k / n if n else math.nan,
                hit_rate_low=float(low[at]),
                hit_rate_high=float(high[at]),
                verdict=verdict,
                more_needed=more,
            )
        )
    return found
