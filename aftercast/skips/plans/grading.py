"""Giving scored skips their plans' results, from the bars that their grades used."""

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.market.book import PriceBook
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.own_fields import LEVELS, PLAN, read_own
from aftercast.skips.plans.levels import has_plan, misplaced, unreadable
from aftercast.skips.plans.rule import follow
from aftercast.windows.grading import in_parts

# What a final result keeps of its plan.
FIELDS = {
    "plan_result": "str",
    "plan_fill_price": "float64",
    "plan_exit_price": "float64",
    "plan_exit_date": "datetime64[us]",
    "plan_r": "float64",
    "plan_pnl": "float64",
    "plan_detail": "str",
}
NO_OPEN = "a bar that decided it has no open, so a gap past the level would not show"


def read_levels(results: pd.DataFrame) -> pd.DataFrame:
    """Read the plans of the results that have one, in the skip date's shares.

    `problem` says why one cannot be followed, and `remark` why it has no figure in money.
    """
    written = results[results["other_fields"].notna()]
    basis, start = written["price_basis"], written["start_price"]
    prices = written["price_at_skip"].where(basis != "close", start)
    columns = (written.index, written["other_fields"], prices, written["side"])
    rows = {}
    for row, stored, price, side in zip(*(each.tolist() for each in columns), strict=True):
        if has_plan(own := read_own(stored)):
            problem = unreadable(own) or misplaced(own, price, side)
            remark = unreadable(own, ("size",))
            usable = () if problem else LEVELS if remark else PLAN
            numbers = (own.get(name, np.nan) if name in usable else np.nan for name in PLAN)
            rows[row] = (*numbers, problem, remark)
    types = dict.fromkeys(PLAN, "float64") | {"problem": "str", "remark": "str"}
    index = pd.Index(rows, dtype="int64")
    levels = pd.DataFrame(list(rows.values()), index, list(types)).astype(types)
    # Levels are read off the chart that the price was read off.
    restated = (start / prices).loc[index]
    levels[list(LEVELS)] = levels[list(LEVELS)].mul(restated, axis=0)
    return levels.assign(size=levels["size"] / restated)


def with_plans(results: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Add `FIELDS` to results whose bars are in this book. Only the scored ones get values."""
    scored = results["status"] == "scored" if "status" in results else True
    written = results[results["other_fields"].notna() & scored]
    if written.empty:
        blanks = {name: pd.Series(None, results.index, kind) for name, kind in FIELDS.items()}
        return results.assign(**blanks)
    levels = read_levels(written)
    window = results[["instrument_id", "date", "expiry", "side", "start_price"]]
    plans = levels[levels["problem"].isna()].join(window)
    found = follow(plans, book)
    gain = (found["plan_exit_price"] - found["plan_fill_price"]) * plans["size"]
    found["plan_pnl"] = gain.mask(plans["side"] == "short", -gain).round(6) + 0.0
    remarks = plans["remark"].mask(found["open_unknown"], NO_OPEN)
    found = found.reindex(results.index).assign(plan_detail=levels["problem"].fillna(remarks))
    found = found[list(FIELDS)].astype(FIELDS)
    return results.assign(**{name: found[name] for name in FIELDS})


def late_plans(home: Home, final: pd.DataFrame) -> pd.DataFrame:
    """Follow the plans of final results on the bars that they kept, which changes no grade.

    It is for a plan that was written or edited after the result, or stored before plans were
    followed. Results without a plan are left out.
    """
    planned = final.loc[read_levels(final).index] if len(final) else final
    parts = [planned[:0]]
    for part in in_parts(planned) if len(planned) else ():
        with home.ledger.read() as conn:
            kept, book = read_kept(conn, part)
        parts.append(with_plans(kept, book).assign(instrument_id=part["instrument_id"]))
    return pd.concat(parts)
