"""A skip as someone writes it, and the checks that make it a record."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, Literal

from aftercast.clock import parse_day, parse_span
from aftercast.errors import InputError
from aftercast.intake.values import read_number
from aftercast.labels import label_key
from aftercast.market.markets import market_of
from aftercast.settings.skips import LONGEST_WINDOW_DAYS, SkipSettings
from aftercast.skips.own_fields import read_own, standard, write_own
from aftercast.skips.plans.levels import has_plan, misplaced
from aftercast.wording import shortened, storable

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
    # The exchange's own date, or a word like "yesterday"; by default its today.
    date: _Day | str | None = None
    invalidation_window_days: int | None = None
    side: str | None = None
    price_basis: PriceBasis = "quoted"
    cluster_name: str | None = None
    setup_type: str | None = None
    setup_grade: str | None = None
    # The plan, the tags, and whatever else is only kept.
    other_fields: Mapping[str, Any] = field(default_factory=dict)
    # Where it was written, for messages: "skips.csv, line 7".
    place: str = ""
    # The stored skip that a row of a file says it is.
    skip_id: str | None = None
    # Whether a plan that cannot be followed is kept, as a file's is, in place of being refused.
    keeps_any_plan: bool = False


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
    reason = checked_reason(draft.reason)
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
        "other_fields": write_own(standard(draft.other_fields)) if draft.other_fields else None,
    }


def checked_reason(written: str) -> str:
    reason = _text(written) or ""
    if not label_key(reason) or len(reason) > LONGEST_REASON:
        raise InputError(f"A skip needs a reason, of at most {LONGEST_REASON} characters.")
    return reason


def check_plan(record: Mapping[str, Any]) -> None:
    """Refuse a record whose stop or target is on the wrong side."""
    own = read_own(record["other_fields"])
    if has_plan(own) and (problem := misplaced(own, record["price_at_skip"], record["side"])):
        raise InputError(f"{problem[0].upper()}{problem[1:]}. Check the plan and the side.")


def read_window(written: object) -> int | None:
    """Read a window in days from a number, or from a span like 2w."""
    if written is None or type(written) is int:
        return written
    if isinstance(written, str) and (span := parse_span(written)) is not None:
        return span
    with suppress(InputError):
        days = read_number(written)
        if days is None or days.is_integer():
            return None if days is None else int(days)
    raise InputError(
        f"The window must be whole days, like 14, or a span like 2w or 3m, "
        f"not {shortened(str(written), 40)!r}."
    )


def _checked_date(day: date | str | None, ticker: str, now: datetime) -> date:
    today = market_of(ticker).today(now)
    if day is None:
        return today
    if isinstance(day, str):
        day = parse_day(day, today)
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
