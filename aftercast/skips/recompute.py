"""Checking stored results by scoring each skip again on prices that stop at its own expiry."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd

from aftercast.clock import as_utc
from aftercast.grader import Difference
from aftercast.home import Home
from aftercast.market.book import PriceBook, sort_keys
from aftercast.settings.skips import SkipSettings, Thresholds
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.plans.grading import with_plans
from aftercast.skips.revisions import find_revisions
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.selection import read_final
from aftercast.stats import percent_move
from aftercast.windows.bars import LOOKBACK
from aftercast.windows.grading import with_quoted_price
from aftercast.windows.scoring import score

SKIPS_AT_ONCE = 20_000
_NUMBERS = [
    "window_days",
    *(f"{point}_price" for point in ("start", "end", "peak", "trough")),
    *(f"{point}_move_pct" for point in ("end", "peak", "trough")),
]
_PLAN = ["plan_exit_price", "plan_r", "plan_pnl"]
_KEPT = "the bars that it kept give"


def recompute(home: Home) -> list[Difference]:
    """Check final results against the bars that they kept, and against today's for revisions."""
    with home.ledger.read() as conn:
        final = read_final(conn).sort_values("instrument_id", ignore_index=True)
        stored = home.warehouse.read(COUNTERFACTUALS, conn=conn)
    shown = stored.set_index("skip_id").reindex(final["skip_id"]).reset_index()
    found = [*_differences(shown, final, "the ledger has", [*_NUMBERS, "excess_move_pct"])]
    planned = final["plan_result"].notna()
    found += _differences(shown[planned], final[planned], "the ledger has", _PLAN, "plan_result")
    benchmark_move = percent_move(*final[["benchmark_start", "benchmark_end"]].to_numpy().T)
    excess = final.assign(excess_move_pct=final["end_move_pct"] - benchmark_move)
    off = _differences(final, excess, "its benchmark's closes give", ["excess_move_pct"])
    found += map(_with_rescore, off)
    for thresholds, alike in final.groupby("thresholds"):
        # The price was checked when the skip was scored, under the tolerance of that day.
        limits = Thresholds.model_validate_json(str(thresholds))
        rules = SkipSettings(thresholds=limits, mismatch_ratio=1e12, grace_days=0)
        for start in range(0, len(alike), SKIPS_AT_ONCE):
            found += _scored_again(home, alike.iloc[start : start + SKIPS_AT_ONCE], rules)
    return found


def _scored_again(home: Home, final: pd.DataFrame, rules: SkipSettings) -> Iterator[Difference]:
    now = as_utc(final["expiry"].max() + pd.Timedelta(days=2))
    with home.ledger.read() as conn:
        kept, book = read_kept(conn, final)
    faults = list(_differences(final, _score_alone(kept, book, now, rules), _KEPT, _NUMBERS))
    plans = with_plans(kept[kept["plan_result"].notna()], book)
    faults += _differences(final.loc[plans.index], plans, _KEPT, _PLAN, "plan_result")
    yield from map(_with_rescore, faults)
    sound = final[~final["skip_id"].isin([fault.subject for fault in faults])]
    revised = find_revisions(home, sound, home.now())
    for skip_id, detail in zip(revised["skip_id"], revised["detail"], strict=True):
        yield _with_rescore(Difference(COUNTERFACTUALS.name, skip_id, detail, revision=True))


def _with_rescore(difference: Difference) -> Difference:
    return replace(difference, fix=f"aftercast skip rescore {difference.subject} --reason WHY")


def _score_alone(
    skips: pd.DataFrame, book: PriceBook, now: datetime, rules: SkipSettings
) -> pd.DataFrame:
    """Score each skip as an instrument of its own, which has no bar or split after its expiry."""
    skips, own = with_quoted_price(skips, book), np.arange(len(skips))
    ids = skips["instrument_id"].to_numpy()
    first = np.searchsorted(book.keys, sort_keys(ids, skips["date"] - LOOKBACK))
    counts = np.searchsorted(book.keys, sort_keys(ids, skips["expiry"]), side="right") - first
    rows = np.repeat(first - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    bars = book.bars.iloc[rows].assign(instrument_id=np.repeat(own, counts))
    events = skips[["instrument_id", "expiry"]].assign(own=own).merge(book.adjustments)
    events = events[events["date"] <= events["expiry"]].sort_values(["own", "date"], kind="stable")
    alone = PriceBook(
        bars.reset_index(drop=True),
        events.assign(instrument_id=events["own"]),
        {number: book.instruments[instrument_id] for number, instrument_id in enumerate(ids)},
    )
    return score(skips.assign(instrument_id=own), alone, now, rules)


def _differences(
    stored: pd.DataFrame,
    fresh: pd.DataFrame,
    source: str,
    numbers: list[str],
    label: str = "outcome_class",
) -> Iterator[Difference]:
    old, new = (frame[numbers].astype("float64").to_numpy() for frame in (stored, fresh))
    same = np.column_stack(
        [
            np.isclose(old, new, rtol=1e-6, atol=1e-5, equal_nan=True),
            stored[label].astype("str") == fresh[label].astype("str"),
        ]
    )
    for row in np.flatnonzero(~same.all(axis=1)):
        field = [*numbers, label][same[row].argmin()]
        was, is_now = (
            frame[field].astype(object).fillna("none").iloc[row] for frame in (stored, fresh)
        )
        detail = f"{field} is {was}, and {source} {is_now}"
        yield Difference(COUNTERFACTUALS.name, stored["skip_id"].iloc[row], detail)
