"""What the graders' checks share: finding where two computations of a table disagree."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from aftercast.grader import Difference
from aftercast.store.schema import Table

T = TypeVar("T")

MISSING = "is missing"


def mismatches(
    table: Table,
    stored: pd.DataFrame,
    fresh: pd.DataFrame,
    names: Sequence[str],
    tolerance: float = 1e-6,
) -> pd.DataFrame:
    """Find the stored rows that differ in `names` and the fresh ones that were not stored, in key
    order.

    Each has `what` is wrong with it, and its values as `stored_value` and `fresh_value`.
    """
    key = list(table.key)
    both = stored.merge(fresh, "outer", key, suffixes=("", "_fresh"), indicator=True, sort=True)
    both = both.assign(what=None, stored_value=None, fresh_value=None)
    for name in reversed([name for name in names if name not in key]):
        old, new = both[name], both[f"{name}_fresh"]
        if table.column(name).kind == "number":
            same = np.isclose(old, new, rtol=1e-9, atol=tolerance, equal_nan=True)
        else:
            same = ((old == new).fillna(False) | (old.isna() & new.isna())).to_numpy(bool)
        for column, value in (("what", name), ("stored_value", old), ("fresh_value", new)):
            both.loc[~same, column] = (
                value if isinstance(value, str) else value[~same].astype(object)
            )
    both.loc[both["_merge"] == "left_only", "what"] = "should not be there"
    both.loc[both["_merge"] == "right_only", "what"] = MISSING
    return both[both["what"].notna()]


def describe(rows: pd.DataFrame) -> str:
    """Describe the first of some mismatches, and count the rest."""
    row = rows.iloc[0]
    values = ["none" if pd.isna(row[v]) else row[v] for v in ("stored_value", "fresh_value")]
    old, new = (f"{value:.10g}" if isinstance(value, float) else value for value in values)
    text = f"{row['what']} is stored as {old} and computes to {new}"
    text = text if row["_merge"] == "both" else f"a row {row['what']}"
    return f"{text} (the first of {len(rows):,})" if len(rows) > 1 else text


def spread(moments: Iterable[T], most: int | None) -> list[T]:
    """Pick at most so many evenly spaced moments, or all for None."""
    every = list(moments)
    if most is None or len(every) <= most:
        return every
    return [every[(2 * part + 1) * len(every) // (2 * most)] for part in range(most)]


def daily_differences(
    table: Table, odd: pd.DataFrame, subjects: "pd.Series[str]", revised: "pd.Series[bool]"
) -> Iterator[Difference]:
    """Sum up a dated table's mismatches: for each subject its faults, and its revisions."""
    for (subject, revision), rows in odd.groupby([subjects, revised]):
        first = f"{subject} {rows['date'].min():%Y-%m-%d}"
        detail = describe(rows.sort_values("date", kind="stable"))
        yield Difference(table.name, first, detail, bool(revision))
