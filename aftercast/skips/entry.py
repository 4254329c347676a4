"""Entering one skip, the same from a terminal, a chat, an agent or Python. No pandas."""

from collections.abc import Mapping
from typing import Any

from aftercast.intake.values import read_number
from aftercast.skips.drafts import PriceBasis


def price_fields(price: object, adjusted: bool = False) -> tuple[float | None, PriceBasis]:
    """Read a draft's price and basis from a number or the word `close`."""
    if isinstance(price, str) and price.strip().lower() == "close":
        return None, "close"
    return read_number(price), "adjusted" if adjusted else "quoted"


def logged_text(skip: Mapping[str, Any], new: bool) -> str:
    state = "Logged" if new else "Already logged:"
    return f"{state} {skip['skip_id']}. Its window runs through {skip['expiry']}."
