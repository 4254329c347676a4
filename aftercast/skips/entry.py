"""Entering one skip, the same from a terminal, a chat, an agent or Python. No pandas."""

from collections.abc import Mapping
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.values import read_number
from aftercast.skips.drafts import PriceBasis
from aftercast.skips.identity import COLUMNS
from aftercast.skips.own_fields import PLAN, standard
from aftercast.skips.plans.levels import has_plan, unreadable


def price_fields(price: object, adjusted: bool = False) -> tuple[float | None, PriceBasis]:
    """Read a draft's price and basis from a number or the word `close`."""
    if isinstance(price, str) and price.strip().lower() == "close":
        return None, "close"
    return read_number(price), "adjusted" if adjusted else "quoted"


def typed_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Keep the fields that were given. Refuse a plan that is not in numbers, as a file may be."""
    if problem := unreadable(standard(fields), PLAN):
        raise InputError(f"{problem[0].upper()}{problem[1:]}. Write it like 120.5.")
    return {name: value for name, value in fields.items() if value is not None}


def own_only(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """Refuse a field of the user's own that has the name of one that every skip has."""
    for name in fields.keys() & {*COLUMNS, "ticker", "price", "window", "setup", "grade"}:
        raise InputError(f"{name} is a field of every skip, so it cannot be one of your own.")
    return fields


def logged_text(skip: Mapping[str, Any], new: bool) -> str:
    state = "Logged" if new else "Already logged:"
    text = f"{state} {skip['skip_id']}. Its window runs through {skip['expiry']}."
    if not has_plan(skip):
        idle = "entry" in skip or "size" in skip
        return text + " Without a stop or a target it has no plan." * idle
    return f"{text} Plan: {', '.join(f'{n} {skip[n]}' for n in PLAN if n in skip)}."
