"""A plan's levels as they were written, and whether they make a plan. No pandas."""

from collections.abc import Mapping
from typing import Any

from aftercast.intake.numbers import readings
from aftercast.skips.own_fields import LEVELS, PLAN_FIELDS
from aftercast.wording import shortened

RESULTS = ("stopped", "target", "both", "expired", "not_entered")


def has_plan(own: Mapping[str, Any]) -> bool:
    return "stop" in own or "target" in own


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def unreadable(own: Mapping[str, Any], names: tuple[str, ...] = LEVELS) -> str | None:
    """Name the first of these fields that is no number above zero, in a clause."""
    for name in filter(own.__contains__, names):
        if not is_number(value := own[name]):
            wanted = "number of shares" if name == "size" else "price"
            fault = "could be two numbers" if could_be(name, value) else f"is not a {wanted}"
            return f"the {name} {shortened(str(value), 40)!r} {fault}"
        if not 0 < value < 1e300:
            return f"the {name} must be above zero, not {shortened(str(value), 20)}"
    return None


def could_be(name: str, value: object) -> tuple[float | None, ...]:
    """Give both readings of a plan's field that was left as text for having two, like 1,050."""
    read = readings(str(value), PLAN_FIELDS[name])
    return (read.point, read.comma) if isinstance(value, str) and read.ambiguous else ()


def misplaced(own: Mapping[str, Any], price: float | None, side: str) -> str | None:
    """Say which level is not above zero, or is on the wrong side, in a clause.

    The sides are those of the entry, if there is one. Without a price they are each other's.
    """
    numbers = {name: own[name] for name in LEVELS if is_number(own.get(name))}
    if problem := unreadable(numbers):
        return problem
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
