"""A skip as someone writes it, and the checks that make it a record."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, Literal

from aftercast.errors import InputError
from aftercast.labels import label_key
from aftercast.market.markets import market_of
from aftercast.settings.skips import LONGEST_WINDOW_DAYS, SkipSettings
from aftercast.wording import storable

# "quoted": as it was quoted that day. "adjusted": read off a split-adjusted chart when the skip
# was entered. "close": no price was given, and that day's close stands for it.
PriceBasis = Literal["quoted", "adjusted", "close"]

EARLIEST_DATE = date(1950, 1, 1)
LONGEST_REASON = 2000

_SIDES = {"long": "long", "buy": "long", "short": "short", "sell": "short"}
_Day = date


@dataclass(frozen=True)
class SkipDraft:
    ticker: str
    reason: str
    price_at_skip: float | None = None
    # The exchange's own date; by default its today.
    date: _Day | None = None
    invalidation_window_days: int | None = None
    side: str | None = None
    price_basis: PriceBasis = "quoted"
    cluster_name: str | None = None
    setup_type: str | None = None
    setup_grade: str | None = None
    # Score, reason_detail, thesis_at_skip and anything else: kept as they are.
    other_fields: Mapping[str, Any] = field(default_factory=dict)
    # Where it was written, for messages: "skips.csv, line 7".
    place: str = ""


def checked(draft: SkipDraft, ticker: str, rules: SkipSettings, now: datetime) -> dict[str, Any]:
    """Check a draft, and return its columns of the `skips` table with the defaults filled in."""
    day = _checked_date(draft.date, ticker, now)
    window = draft.invalidation_window_days
    if window is None:
        by_setup = {label_key(name): days for name, days in rules.window_days_by_setup.items()}
        window = by_setup.get(label_key(draft.setup_type or ""), rules.window_days)
    if not 1 <= window <= LONGEST_WINDOW_DAYS or window != int(window):
        raise InputError(f"The window must be 1 to {LONGEST_WINDOW_DAYS} whole days, not {window}.")
    side = _SIDES.get((draft.side or "long").strip().lower())
    if side is None:
        raise InputError(f"The side must be long or short, not {draft.side!r}.")
    reason = _text(draft.reason) or ""
    if not label_key(reason) or len(reason) > LONGEST_REASON:
        raise InputError(f"A skip needs a reason, of at most {LONGEST_REASON} characters.")
    other = {name: value for name, value in draft.other_fields.items() if value not in (None, "")}
    return {
        "ticker": ticker,
        "date": day,
        "price_at_skip": _checked_price(draft),
        "price_basis": draft.price_basis,
        "reason": reason,
        "invalidation_window_days": int(window),
        "expiry": day + timedelta(days=window),
        "side": side,
        "cluster_name": _text(draft.cluster_name),
        "setup_type": _text(draft.setup_type),
        "setup_grade": _text(draft.setup_grade),
        "other_fields": json.dumps(other, sort_keys=True, default=str) if other else None,
    }


def _checked_date(day: date | None, ticker: str, now: datetime) -> date:
    today = market_of(ticker).today(now)
    if day is None:
        return today
    if day > today:
        raise InputError(f"{day} is in the future: it is {today} where {ticker} trades.")
    if day < EARLIEST_DATE:
        raise InputError(f"{day} is before {EARLIEST_DATE.year}. Check the year.")
    return day


def _checked_price(draft: SkipDraft) -> float | None:
    if draft.price_basis == "close":
        return None
    if draft.price_at_skip is None:
        raise InputError("A skip needs a price. Use `--price close` for that day's close.")
    if not 0 < draft.price_at_skip < math.inf:
        raise InputError(f"The price must be above zero, not {draft.price_at_skip:g}.")
    return float(draft.price_at_skip)


def _text(text: str | None) -> str | None:
    return storable(text or "").strip() or None
