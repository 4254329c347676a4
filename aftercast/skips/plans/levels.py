"""A plan's levels as they were written, and whether they make a plan. No pandas."""

import math
from collections.abc import Mapping
from typing import Any

from aftercast.skips.own_fields import LEVELS, PLAN
from aftercast.wording import shortened

RESULTS = ("stopped", "target", "both", "expired", "not_entered")


def has_plan(own: Mapping[str, Any]) -> bool:
    return "stop" in own or "target" in own


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def unreadable(own: Mapping[str, Any], names: tuple[str, ...] = LEVELS) -> str | None:
    """Name the first of these fields that is no number, in a clause."""
    for name in names:
        if name in own and not is_number(own[name]):
            wanted = "number of shares" if name == "size" else "price"
            return f"the {name} {shortened(str(own[name]), 40)!r} is not a {wanted}"
    return None


def misplaced(own: Mapping[str, Any], price: float | None, side: str) -> str | None:
    """Say which number is not above zero, or which level is on the wrong side, in a clause.

    The sides are those of the entry, if there is one. Without a price they are each other's.
    """
    numbers = {name: own[name] for name in PLAN if is_number(own.get(name))}
    for name, number in numbers.items():
        if not 0 < number < 1e300 or math.isnan(number):
            return f"the {name} must be above zero, not {shortened(str(number), 20)}"
    start = "entry" if "entry" in numbers else "price"
    if start == "price" and price is not None and "entry" not in own:
        numbers[start] = price
    sign = -1 if side == "short" else 1
    for name, other, way in (("stop", start, -1), ("target", start, 1), ("stop", "target", -1)):
        if {name, other} <= numbers.keys() and (numbers[name] - numbers[other]) * way * sign <= 0:
            return (
                f"a {side}'s {name} must be {'above' if way * sign > 0 else 'below'} its {other} "
                f"of {numbers[other]:.7g}, and {numbers[name]:.7g} is not"
            )
    return None
