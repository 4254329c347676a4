"""What became of one skip, in a phrase that a chat or a graph can put after its name."""

from collections.abc import Mapping
from typing import Any

from aftercast.skips.plans.text import plan_text


def outcome_text(result: Mapping[str, Any]) -> str:
    """Say what became of a row of `counterfactuals`, in plain values. The move is the stock's."""
    if result["status"] == "open":
        return f"is open until {result['expiry']}"
    if result["end_move_pct"] is None:
        return f"is not scored: {result['detail'] or result['status']}"
    partly = "" if result["status"] == "scored" else ", on incomplete prices"
    if result["price_doubtful"]:
        partly += ", from a doubtful price"
    plan = plan_text(result)
    return (
        f"moved {result['end_move_pct']:+.1f}% by {result['expiry']}{partly}: "
        f"{result['outcome_class'].replace('_', ' ')}{f' (plan: {plan})' if plan else ''}"
    )
