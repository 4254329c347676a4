"""A scorecard's verdicts, and when they belong to all the skips and not to one row."""

import numpy as np
import pandas as pd

from aftercast.arrays import Rows
from aftercast.evidence.verdicts import COSTING, EARNING, TOO_EARLY
from aftercast.skips.scorecard.schema import ALIKE

# In the order in which rows are shown.
VERDICTS = (COSTING, EARNING, ALIKE, TOO_EARLY)


def ranks(card: pd.DataFrame) -> Rows:
    """Give each row's place in `VERDICTS`, by its own interval alone."""
    decided = [card["excess_low_pct"] > 0, card["excess_high_pct"] < 0]
    return np.select(decided, [0, 1], VERDICTS.index(TOO_EARLY))


def are_alike(card: pd.DataFrame, total: "pd.Series[float]") -> bool:
    """Tell whether all skips beat or trailed the benchmark, and no row stands out from that.

    The total has a verdict. At least two rows have an interval, and each of those holds the
    total's mean and leans its way. And for each row with a verdict, the other skips' mean is at
    least half of its own.
    """
    mean = total["mean_excess_pct"]
    tested = card[card["excess_low_pct"].notna()]
    if len(tested) < 2 or not (total["excess_low_pct"] > 0 or total["excess_high_pct"] < 0):
        return False
    own, count = tested["mean_excess_pct"], tested["benchmarked"]
    fits = (tested["excess_low_pct"] <= mean) & (mean <= tested["excess_high_pct"])
    others = (mean * total["benchmarked"] - own * count) / (total["benchmarked"] - count)
    shared = (others / own >= 0.5) | (ranks(tested) == VERDICTS.index(TOO_EARLY))
    return bool((fits & (own * mean > 0) & shared).all())
