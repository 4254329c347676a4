"""Which results raise an alert, and under which key."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pandas as pd

from aftercast.skips import messages
from aftercast.skips.drafts import reason_key
from aftercast.store.outbox import Alert, is_history
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side

KIND = "counterfactual"
DIGEST_KIND = "digest"
CHECK_KIND = "skip_check"

_PATTERNS = {"missed winners": MISSED, "dodged losses": DODGED}


def extreme_winners(scored: pd.DataFrame) -> Iterator[Alert]:
    for skip in _rows(scored[scored["outcome_class"] == "missed_extreme_winner"]):
        muted = is_history(skip.expiry.date(), skip.recorded_at)
        yield Alert(f"{KIND}:extreme:{skip.skip_id}", KIND, messages.extreme_winner(skip), muted)


def weekly_patterns(new: pd.DataFrame, earlier: pd.DataFrame, enough: int) -> Iterator[Alert]:
    """`earlier` are the final results whose expiries share a week with any of the `new` ones."""
    scored = pd.concat([new.assign(new=True), earlier.assign(new=False)], ignore_index=True)
    week = scored["expiry"].dt.isocalendar()
    scored["week"] = week["year"].astype("str") + "-W" + week["week"].astype("str").str.zfill(2)
    scored["key"] = scored["reason"].map({r: reason_key(r) for r in scored["reason"].unique()})
    scored["trade_move"] = trade_side(scored)
    scored["out_of"] = scored.groupby(["week", "key"])["new"].transform("size")
    for what, classes in _PATTERNS.items():
        alike = scored[scored["outcome_class"].isin(classes)]
        groups = alike.groupby(["week", "key"])["new"]
        alike = alike[(groups.transform("size") >= enough) & groups.transform("any")]
        rows = _rows(alike.sort_values(["week", "key", "expiry", "skip_id"]))
        for (name, reason), members in groupby(rows, lambda skip: (skip.week, skip.key)):
            skips = list(members)
            # The pattern arose with its first few skips, however many a backfill sees at once.
            entered = max(skip.recorded_at for skip in skips[:enough])
            muted = is_history(skips[enough - 1].expiry.date(), entered)
            text = messages.weekly_pattern(what, name, skips, skips[0].out_of)
            yield Alert(f"{KIND}:{what.split()[0]}:{name}:{reason}", KIND, text, muted)


def doubtful_skips(graded: pd.DataFrame) -> Iterator[Alert]:
    """Open skips with an unknown symbol or a price that does not fit, while memory is fresh."""
    for skip in _rows(graded[(graded["status"] == "open") & graded["detail"].notna()]):
        yield Alert(f"{CHECK_KIND}:{skip.skip_id}", CHECK_KIND, messages.doubtful_skip(skip))


def _rows(frame: pd.DataFrame) -> Iterator[Any]:
    return iter(frame.itertuples(index=False))
