"""A fill as someone writes it, and the checks that make it a record."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from aftercast.errors import InputError
from aftercast.trades.listings import Listing, Security
from aftercast.wording import storable

SIDES = ("buy", "sell")
# All but the first move a position and are no decision.
NATURES = ("trade", "opening", "reinvestment", "cash_in_lieu", "transfer")
EARLIEST_DATE = date(1950, 1, 1)
# The date of an opening position that was held just before its account's first fill.
UNDATED = date.min
# No real quantity or price is larger, and a product of two stays finite.
_LARGEST = 1e15
_Day = date


@dataclass(slots=True)
class FillDraft:
    security: Security
    # A datetime where the time is known.
    date: _Day
    side: str
    quantity: float
    # None: that day's close stands for it.
    price: float | None
    currency: str | None = None
    fees: float = 0.0
    fees_currency: str | None = None
    # As written, so possibly a whole account number.
    account: str | None = None
    nature: str = "trade"
    short: bool = False
    broker_id: str | None = None
    setup_type: str | None = None
    reason: str | None = None
    stop: float | None = None
    target: float | None = None
    other_fields: Mapping[str, Any] | None = None
    # Where it was written, for messages: "line 7".
    place: str = ""


@dataclass(slots=True, eq=False)
class Fill:
    """A row of the ledger's `fills`, whose comments describe the fields."""

    account: str
    ticker: str
    written_as: str | None
    security_id: str | None
    listing_currency: str | None
    exchange: str | None
    date: _Day
    time: str | None
    side: str
    nature: str
    short: bool
    quantity: float
    price: float | None
    currency: str | None
    fees: float
    fees_currency: str | None
    broker_id: str | None
    setup_type: str | None
    reason: str | None
    stop: float | None
    target: float | None
    other_fields: str | None
    instrument_id: int | None = None
    fill_id: str = ""
    sequence: int = 0
    import_id: int | None = None


def checked(draft: FillDraft, listing: Listing, account: str, now: datetime) -> Fill:
    """Check a draft, and date it by its exchange. Raise `InputError` if it cannot be a fill."""
    day, clock = _on_exchange(draft.date, listing.timezone)
    # An exchange is at most a day ahead of UTC, so only recent dates need its zone.
    if day >= now.date() and day > (today := now.astimezone(ZoneInfo(listing.timezone)).date()):
        raise InputError(f"{day} is in the future: it is {today} where {listing.ticker} trades.")
    if day < EARLIEST_DATE:
        raise InputError(f"{day} is before {EARLIEST_DATE.year}. Check the year.")
    _check_figures(draft)
    security, other = draft.security, draft.other_fields
    return Fill(
        account,
        listing.ticker,
        listing.written_as,
        security.identifier,
        security.currency,
        security.exchange,
        day,
        clock,
        draft.side,
        draft.nature,
        draft.short and draft.side == "sell",
        draft.quantity,
        draft.price,
        draft.currency,
        draft.fees,
        draft.fees_currency if draft.fees and draft.fees_currency != draft.currency else None,
        draft.broker_id and _text(draft.broker_id),
        draft.setup_type and _text(draft.setup_type),
        draft.reason and _text(draft.reason),
        draft.stop,
        draft.target,
        json.dumps(other, sort_keys=True, default=str) if other else None,
    )


def id_of(fill: Fill) -> str:
    """Make an id from the fill itself, so that it does not depend on the order of imports."""
    about = f"{fill.account} {fill.side} {fill.quantity} {fill.price} {fill.time} {fill.broker_id}"
    return f"{fill.ticker}-{fill.date}-{zlib.crc32(about.encode()) & 0xFFFFFF:06x}"


def _check_figures(draft: FillDraft) -> None:
    if draft.side not in SIDES:
        raise InputError(f"The side must be buy, sell, short or cover, not {draft.side[:40]!r}.")
    if draft.nature not in NATURES:
        raise InputError(f"The nature must be one of {', '.join(NATURES)}.")
    for name, value in (
        ("quantity", draft.quantity),
        ("price", draft.price),
        ("stop", draft.stop),
        ("target", draft.target),
    ):
        if value is not None and not 0 < value < _LARGEST:
            bound = "below 1e15" if value > 0 else "above zero"
            raise InputError(f"The {name} must be {bound}, not {value:g}.")
    if not 0 <= draft.fees < _LARGEST:
        raise InputError(f"The fees must be zero or more and below 1e15, not {draft.fees:g}.")


def _on_exchange(stamp: date, zone: str) -> tuple[date, str | None]:
    """Give the exchange's date and time of day. Midnight sharp only names a date."""
    if not isinstance(stamp, datetime):
        return stamp, None
    if stamp.tzinfo is not None and stamp.time() != time.min:
        stamp = stamp.astimezone(ZoneInfo(zone))
    return stamp.date(), None if stamp.time() == time.min else stamp.time().isoformat("seconds")


def _text(text: str) -> str | None:
    return storable(text).strip() or None
