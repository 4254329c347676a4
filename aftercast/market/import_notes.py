"""What an import of prices tells the user about its assumptions and refusals."""

import math
from collections.abc import Mapping
from datetime import date

import pandas as pd

from aftercast.market.merging import Merge
from aftercast.wording import counted

NO_SPLIT_KNOWN = (
    "No later split is known, so the prices were assumed to be as traded. If there was one, "
    "record it with `prices event add` and import again with --replace."
)
# Closes further apart than this, in logarithms, are no mere difference between vendors.
_ANOTHER_BASIS = 0.3


def restated_for(splits: Mapping[date, float]) -> str:
    listing = ", ".join(f"{ratio:g} on {day}" for day, ratio in splits.items())
    return f"Taken as restated for splits ({listing}), and stored as traded."


def stored_before_split(count: int, day: date) -> str:
    return (
        f"{counted(count, 'bar stored earlier was', 'bars stored earlier were')} read "
        f"without the split of {day}. If their file was "
        "saved after that day, import it again with --replace."
    )


def other_currency(offered: str, stored: str) -> str:
    return (
        f"Its prices are in {offered}, and the stored ones in {stored}. Correct --currency, or "
        f"use --replace if the stored ones are in {offered} too."
    )


def conflict(merge: Merge, stamp: str, fits_as_traded: bool) -> str:
    first = pd.DataFrame(merge.conflicts).iloc[0]
    when = first[stamp].strftime("%Y-%m-%d" if stamp == "date" else "%Y-%m-%dT%H:%MZ")
    advice = "Use --replace to take the file's."
    if fits_as_traded:
        advice = (
            "The gap is a split's. Use --replace if the stored bars came from a restated file "
            "before that split was known, or --basis as-traded if this file is not restated."
        )
    elif abs(math.log(first["close"] / first["stored_close"])) > _ANOTHER_BASIS:
        advice = f"That looks like a split, another unit or another company: see --basis. {advice}"
    return (
        f"{merge.disagreeing} of {counted(merge.overlap, 'overlapping bar')} "
        f"{'disagrees' if merge.disagreeing == 1 else 'disagree'} with the stored "
        f"ones, first on {when} (close {first['close']:.6g} against {first['stored_close']:.6g}). "
        f"{advice}"
    )


def dividend_conflict(merge: Merge) -> str:
    conflicts = pd.DataFrame(merge.dividend_conflicts)
    first = conflicts.iloc[0]
    return (
        f"It disagrees with {counted(len(conflicts), 'stored dividend')}, first on "
        f"{first['date']:%Y-%m-%d} ({first['dividend']:.6g} against "
        f"{first['stored_dividend']:.6g}). Use --replace to take the file's."
    )
