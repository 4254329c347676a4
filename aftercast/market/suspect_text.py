"""What is wrong with a suspect bar, in words, and how the user can settle it."""

from datetime import date
from typing import Any

import numpy as np

from aftercast.market.suspects import Suspect
from aftercast.wording import signed_pct


def describe_suspect(symbol: str, bar: Any, before: float) -> str:
    """Say why a row of a price book is suspect. `before` is the close of the row above."""
    day = f"{bar.date:%Y-%m-%d}"
    event = f"aftercast prices event add {symbol} {day}"
    if not bar.suspect:
        fix = f"import a corrected bar with --replace, or confirm it with `{event} --real-move`"
        if bar.suspect_bar:
            return f"{symbol}'s close on {day} is over 2% outside that day's range: {fix}"
        return (
            f"{symbol} ranges from {bar.low:.6g} to {bar.high:.6g} on {day} around a close of "
            f"{bar.close:.6g}, like a bad print: {fix}"
        )
    if bar.suspect == Suspect.SPLIT_NOT_SHOWN:
        return (
            f"{symbol} has a split of {bar.listed_split:g} on {day}, but its prices do not step "
            "there, so they may be restated: import them again with --replace"
        )
    if fault := _payout_fault(bar, day, before / bar.listed_split):
        return (
            f"{symbol} {fault}: import corrected prices, or say what was paid that day with "
            f"`{event} --dividend AMOUNT` (0 for nothing)"
        )
    return (
        f"{symbol} {_step_fault(bar, day, before)}: import corrected bars, "
        f"or say what it was with `{event}` and --split, --spinoff or --real-move"
    )


def describe_rejected(symbol: str, day: date, cause: str) -> str:
    return (
        f"{symbol}'s row for {day} was rejected ({cause}), and an earlier close cannot stand for "
        "it: import a corrected row"
    )


def _payout_fault(bar: Any, day: str, before: float) -> str | None:
    move = signed_pct((bar.close / before - 1) * 100)
    listed = f"lists a dividend of {bar.listed_payout:.6g} on {day}"
    share = f"{bar.listed_payout / before:.0%} of its price"
    return {
        Suspect.PAYOUT_NOT_SHOWN: f"{listed}, {share}, but the price moved {move}",
        Suspect.PAYOUT_LISTED_TWICE: f"{listed}, {share}, just after one like it",
        Suspect.PAYOUT_TOO_SMALL: f"{listed}, but moved {move}, as if it paid 100 times that",
        Suspect.PAYOUT_MISDATED: f"moved {move} on {day}, like a dividend listed for another day",
    }.get(bar.suspect)


def _step_fault(bar: Any, day: str, before: float) -> str:
    usable_open = bar.open if bar.low <= bar.open <= bar.high else np.nan
    steps = np.array([usable_open, bar.close]) / before * bar.split
    step = float(steps[np.nanargmax(np.abs(np.log(steps)))])
    size = max(step, 1 / step)
    if bar.suspect == Suspect.SPLIT_ON_SOME_DAYS:
        looks = "a listed split that was applied to only some days"
    elif 80 <= size <= 125:
        looks = "pence and pounds mixed"
    elif bar.suspect == Suspect.BAD_CLOSE:
        looks = "a bad close"
    elif bar.suspect == Suspect.UNIT_MIX:
        looks = "prices in another unit, or of another instrument"
    else:
        looks = "a split that is not listed"
    return f"steps {'up' if step > 1 else 'down'} {size:.3g}× on {day}, like {looks}"
