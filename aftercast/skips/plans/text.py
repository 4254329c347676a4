"""A plan's result in words. No pandas."""

from collections.abc import Mapping
from typing import Any

from aftercast.wording import signed

_WORDS = {
    "stopped": "stopped out",
    "target": "reached its target",
    "both": "stop and target on one bar, counted as stopped",
    "expired": "expired",
    "not_entered": "never entered",
}


def r_text(r: float | None, decimals: int = 1) -> str:
    """Write a result in R, such as "+1.3R". It is empty if there is none."""
    return "" if r is None or r != r else f"{signed(r, decimals)}R"


def money_text(amount: float | None, currency: str) -> str:
    return "" if amount is None or amount != amount else f"{signed(amount, 2)} {currency}"


def plan_text(result: Mapping[str, Any], brief: bool = False) -> str:
    """Write a result's plan, such as "stopped out, −1.0R, −250.00 USD". Empty without one."""
    name = result.get("plan_result")
    if not isinstance(name, str):
        return ""
    figures = [r_text(result["plan_r"]), money_text(result["plan_pnl"], result["currency"])]
    if brief:
        return " ".join(filter(None, [name.replace("_", " "), *figures]))
    return ", ".join(filter(None, [_WORDS[name], *figures]))
