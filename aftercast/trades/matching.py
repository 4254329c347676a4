"""Merging a file's fills with those stored, for one account, instrument and day.

Identical fills are counted, not collapsed: a file with two adds one where one is stored.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal

from aftercast.trades.drafts import Fill

# What a file's dates show of its order: "assumed" where all are the same.
Order = Literal["shown", "assumed", "unsorted"]
# The share of steps that must go one way. A few backdated rows leave a file sorted.
_MOSTLY = 0.8


def runs_backwards(runs: Iterable[Sequence[Any]]) -> tuple[bool, Order]:
    """Tell from runs of stamps whether a file has its newest rows first."""
    up = down = 0
    for run in runs:
        for one, next_one in pairwise(run):
            up += one < next_one
            down += one > next_one
    if not up + down:
        return False, "assumed"
    return down > up, "shown" if max(up, down) >= _MOSTLY * (up + down) else "unsorted"


def pair_up(stored: Sequence[Fill], new: Sequence[Fill]) -> dict[Fill, Fill]:
    """Find the stored fill that each new one repeats. Exact repeats are paired first."""
    exact = defaultdict(list)
    for fill in reversed(stored):
        exact[_particulars(fill)].append(fill)
    pairs = {fill: same.pop() for fill in new if (same := exact.get(_particulars(fill)))}
    left: dict[tuple[Any, ...], list[Fill]] = defaultdict(list)
    for key, unpaired in exact.items():
        left[key[:2]] += unpaired
    for fill in new:
        alike = [] if fill in pairs else left[_particulars(fill)[:2]]
        if match := next((other for other in alike if _could_be(fill, other)), None):
            pairs[fill] = match
            alike.remove(match)
    return pairs


def same_in_total(stored: Sequence[Fill], new: Sequence[Fill]) -> bool:
    """Tell whether these are the same trades, listed by order here and by execution there."""
    quantities = [sum(fill.quantity for fill in each) for each in (stored, new)]
    amounts = [sum(fill.quantity * (fill.price or 0) for fill in each) for each in (stored, new)]
    return math.isclose(*quantities, rel_tol=1e-6) and math.isclose(*amounts, rel_tol=1e-4)


def in_order(
    stored: list[Fill], new: list[Fill], pairs: dict[Fill, Fill], earlier: int, order: Order
) -> list[Fill]:
    """Put the day's fills in order, the same whichever file came first.

    A file that has them all gives their order. Otherwise its new fills follow the `earlier`
    stored ones, which came from files that cover earlier days.
    """
    added = [fill for fill in new if fill not in pairs]
    if not added and order != "shown":
        return stored
    if len(pairs) == len(stored):
        merged = [pairs.get(fill, fill) for fill in new]
    else:
        merged = [*stored[:earlier], *added, *stored[earlier:]]
    if len(merged) == 1:
        return merged
    if order == "unsorted":
        merged.sort(key=_without_selling_first(merged))
    if all(fill.time for fill in merged):
        merged.sort(key=lambda fill: fill.time or "")
    return sorted(merged, key=lambda fill: fill.nature != "opening")


def _without_selling_first(fills: Sequence[Fill]) -> Any:
    """Give a sort key under which no sale comes before the purchase that it may close."""
    sells_a_long = any(fill.side == "sell" and not fill.short for fill in fills)
    short_rank = 3 if sells_a_long else 0
    return lambda fill: (
        short_rank if fill.short else 1 if fill.side == "buy" else 2,
        fill.quantity,
        fill.price or 0,
        fill.fees,
    )


def _particulars(fill: Fill) -> tuple[Any, ...]:
    # A spreadsheet keeps only so many digits.
    quantity = f"{fill.quantity:.9g}"
    return fill.side, quantity, fill.nature, fill.price, fill.time, fill.broker_id, fill.fees


def _could_be(one: Fill, other: Fill) -> bool:
    """Tell whether two fills of one side and quantity differ in nothing that both give."""
    if one.nature != other.nature:
        return False
    if one.price and other.price and not math.isclose(one.price, other.price, rel_tol=1e-7):
        return False
    if one.broker_id and other.broker_id:
        return one.broker_id == other.broker_id
    return one.time == other.time or not (one.time and other.time)
