"""The steps by which a plan got its result."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from aftercast.skips.own_fields import PLAN
from aftercast.skips.plans.text import money_text, r_text

_ENDS = {
    "stopped": "Stopped out on {day}, at {price:.7g}{gap}.",
    "target": "The target was reached on {day}, at {price:.7g}{gap}.",
    "both": "The bar of {day} reached both levels. Their order is unknown, so it counts as "
    "stopped out, at {price:.7g}.",
    "expired": "No bar reached a level, so it ends at the last close, {price:.7g}.",
}


def plan_steps(result: Any, levels: Mapping[Any, Any] | None) -> list[str]:
    """Explain a scored result's plan, given its row of `read_levels` if it has one."""
    if result.status != "scored" or levels is None:
        return []
    if pd.isna(result.plan_result):
        return [f"The plan has no result: {result.plan_detail}."]
    written = ", ".join(f"{name} {levels[name]:.7g}" for name in PLAN if pd.notna(levels[name]))
    steps = [f"The plan, which changes no class: {written}."]
    if result.plan_result == "not_entered":
        return [*steps, "No bar traded at or through the entry, so it was never entered."]
    fill, price = result.plan_fill_price, result.plan_exit_price
    entry = levels["entry"] if pd.notna(levels["entry"]) else result.start_price
    if not math.isclose(entry, result.start_price):
        steps.append(f"It was filled at {fill:.7g}. Of that bar, only the close counts.")
    level = levels["target" if result.plan_result == "target" else "stop"]
    gap = "" if math.isclose(price, level, rel_tol=1e-6) else ", as the price had gapped past it"
    day = f"{result.plan_exit_date:%Y-%m-%d}"
    steps.append(_ENDS[result.plan_result].format(day=day, price=price, gap=gap))
    if r := r_text(result.plan_r, 4):
        risk = f"({entry:.7g} − {levels['stop']:.7g})"
        steps.append(f"In R: ({price:.7g} − {fill:.7g}) / {risk} = {r}.")
    if money := money_text(result.plan_pnl, result.currency):
        steps.append(f"On a size of {levels['size']:.7g}, that is {money} before costs.")
    return steps + ([f"But {result.plan_detail}."] if pd.notna(result.plan_detail) else [])
