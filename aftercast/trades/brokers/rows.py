"""From a table's converted rows to drafts of fills."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.cells import means_nothing
from aftercast.intake.dates import readings
from aftercast.intake.header import key
from aftercast.market.markets import currency_code
from aftercast.parsing.text import quote
from aftercast.trades.brokers.common import EXCHANGE_SUFFIXES
from aftercast.trades.brokers.layout import MOVES, Layout, Values
from aftercast.trades.drafts import FillDraft
from aftercast.trades.listings import DOLLAR_COINS, Security, is_identifier
from aftercast.trades.signs import SIGNS

# Fidelity and Schwab write a share class without any mark.
_CLASSES = {"BRKA": "BRK-A", "BRKB": "BRK-B", "BFA": "BF-A", "BFB": "BF-B"}


def draft_of(
    row: Values, layout: Layout, fees: Mapping[str, str | None], prices: bool, place: str
) -> FillDraft:
    """Turn a row that moves a position into a draft. Raise `InputError` if it lacks something."""
    get = row.get
    nature, side, short = MOVES[row["meaning"]]
    quantity, stamp = get("quantity"), get("date") or get("trade_date")
    if quantity is None or stamp is None:
        raise InputError(f"{'quantity' if quantity is None else 'date'} is missing")
    if side == "buy" and quantity < 0:
        raise InputError(f"is a buy of a negative quantity, {quantity:g}")
    if get("nature") and nature == "trade":
        nature = row["nature"].lower()
    currency = _currency(get("currency")) or layout.currency
    is_sure = layout.listed_in_currency or bool(get("listing_currency"))
    total, fees_currency = fees_of(row, layout, fees) if fees else (get("implied_fees", 0.0), None)
    return FillDraft(
        _security(
            get("ticker"),
            get("security_id"),
            _currency(get("listing_currency")) or currency,
            get("exchange"),
            is_sure,
            layout.coins or "crypto" in (get("asset_class") or "").lower(),
        ),
        _with_time(stamp, row["time"]) if get("time") is not None else stamp,
        side or ("buy" if quantity > 0 else "sell"),
        abs(quantity),
        _price(row, nature) if prices else None,
        currency if prices else None,
        total,
        fees_currency if prices else fees_currency or currency,
        get("account"),
        nature,
        short or (get("short") or "").lower() in ("true", "yes", "y", "1"),
        get("broker_id"),
        get("setup_type"),
        get("reason"),
        get("stop") or None,
        get("target") or None,
        None,
        place,
    )


def fees_of(
    row: Values, layout: Layout, columns: Mapping[str, str | None]
) -> tuple[float, str | None]:
    """Add up a row's fees, in one currency. The row's own exchange rate joins two."""
    own = _currency(row.get("currency"))
    # The currency of one column of fees holds for those that name none.
    named = [row.get(f"currency of {name}") or header for name, header in columns.items()]
    usual = row.get("fees_currency") or next(filter(None, named), layout.fees_currency)
    sums: dict[str | None, float] = {}
    for name, written in zip(columns, named, strict=True):
        if charge := row.get(name):
            currency = _currency(written or usual) or own
            cost = max(-charge, 0.0) if layout.negative_fees else abs(charge)
            sums[currency] = sums.get(currency, 0.0) + cost
    if own == "GBp" and "GBP" in sums and len(sums) > 1:
        sums[own] = sums.get(own, 0.0) + 100 * sums.pop("GBP")
    if len(sums) == 2 and own in sums and row.get("rate"):
        in_own = sums.pop(own)
        sums = {currency: cost + in_own / row["rate"] for currency, cost in sums.items()}
    if len(sums) > 1:
        raise InputError("has fees in several currencies, and no rate between them")
    currency, total = next(iter(sums.items()), (_currency(usual), 0.0))
    return round(total, 10), currency


def _price(row: Values, nature: str) -> float | None:
    price: float | str | None = row.get("price")
    if isinstance(price, str):
        return None
    if price is None and row.get("amount") and row["quantity"] and nature != "transfer":
        return abs(float(row["amount"] / row["quantity"]))
    if nature != "trade":
        return price or None
    if price is None:
        raise InputError("price is missing. Write `close` for that day's close")
    return price


@lru_cache(maxsize=256)
def _currency(text: str | None) -> str | None:
    if text is None or means_nothing(text):
        return None
    if text in SIGNS:
        return SIGNS[text]
    return "USD" if text.upper() in DOLLAR_COINS else currency_code(text[:40])


@lru_cache(maxsize=16384)
def _security(
    ticker: str | None,
    identifier: str | None,
    currency: str | None,
    exchange: str | None,
    listed_in_currency: bool,
    is_coin: bool,
) -> Security:
    ticker = None if ticker in ("-", "--") else ticker
    ticker = _CLASSES.get(ticker or "", ticker) if currency == "USD" else ticker
    written = (text.upper() for text in (identifier, ticker) if text)
    identifier = next(filter(is_identifier, written), None)
    suffix = EXCHANGE_SUFFIXES.get(key(exchange or "").upper())
    return Security(ticker, identifier, currency, suffix, listed_in_currency, is_coin)


def _with_time(stamp: date, cell: Any) -> date:
    clock = _time_of(
        cell if isinstance(cell, str | time | datetime) else str(cell).removesuffix(".0")
    )
    is_whole = isinstance(stamp, datetime) and stamp.time() != time.min
    return stamp if clock is None or is_whole else datetime.combine(stamp, clock)


@lru_cache(maxsize=100_000)
def _time_of(cell: str | time | datetime) -> time | None:
    if not isinstance(cell, str):
        return cell.timetz() if isinstance(cell, datetime) else cell
    if means_nothing(cell):
        return None
    text = re.sub(r"^(\d\d?)(\d\d)(\d\d)$", r"\1:\2:\3", cell).replace(",GMT", " GMT")
    for moment in (*readings(f"2000-01-01 {text}").values(), *readings(text).values()):
        if isinstance(moment, datetime):
            return moment.timetz()
    raise InputError(f"time {quote(cell)} is not a time of day")
