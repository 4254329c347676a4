"""Writing the values of a list's rows, and of an explanation, for the page."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import pandas as pd

from aftercast.clock import readable_time
from aftercast.drilldown import ListField
from aftercast.plain import plain
from aftercast.wording import UNKNOWN, signed, signed_pct

FIGURES: dict[str, Callable[[Any], str]] = {
    "pct": signed_pct,
    "signed": signed,
    "number": lambda value: f"{value:,.2f}" if abs(value) >= 1 else f"{value:.4g}",
    "count": "{:,.0f}".format,
}
_WORDS: dict[str, Callable[[Any], str]] = {
    "day": "{:%Y-%m-%d}".format,
    "time": readable_time,
    "choice": lambda value: value if value == "OK" else value.replace("_", " ").lower(),
}


def cell_text(field: ListField, value: Any) -> str:
    if pd.isna(value):
        return UNKNOWN if field.style in FIGURES else ""
    if field.style in FIGURES:
        return FIGURES[field.style](value).replace("-", "−")
    return _WORDS.get(field.style, str)(value)


def value_text(value: Any) -> str:
    """Write any value of an explanation's record or bars."""
    if isinstance(value, datetime):
        return readable_time(value)
    value = plain(value)
    if isinstance(value, list):
        return ", ".join(map(value_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
