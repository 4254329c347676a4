"""Adding one fill, and listing and voiding fills. Pandas is not loaded."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from aftercast.errors import InputError, UsageError
from aftercast.home import Home
from aftercast.intake.values import read_date, read_number
from aftercast.market.ambiguity import unambiguous_symbol
from aftercast.market.markets import currency_code, market_of
from aftercast.store import changes
from aftercast.store.ledger import batches
from aftercast.store.tables.trades import fill_voids, fills
from aftercast.trades.drafts import UNDATED, FillDraft
from aftercast.trades.fill_schema import FILLS
from aftercast.trades.listings import Security, is_identifier
from aftercast.trades.live import IS_LIVE, TOPIC
from aftercast.trades.saving import Origin, save_fills
from aftercast.trades.signs import currency_of
from aftercast.wording import storable

_SIDES = {"short": "sell", "cover": "buy"}


def add_fill(
    home: Home,
    ticker: str,
    side: str,
    quantity: float | str,
    price: float | str,
    day: date | str | None = None,
    *,
    account: str | None = None,
    currency: str | None = None,
    fees: float | str = 0.0,
    nature: str = "trade",
    setup_type: str | None = None,
    reason: str | None = None,
    stop: float | str | None = None,
    target: float | str | None = None,
    other_fields: Mapping[str, Any] | None = None,
) -> tuple[dict[str, Any], bool]:
    """Add a fill, and return its record and whether it is new. Raise `InputError` if refused.

    `side` is buy, sell, short or cover. `price` may be `close`. `day` may have a time, and is by
    default the exchange's today or, for an opening position, just before the first fill.
    """
    side = side.strip().lower()
    currency = currency_code(currency) if currency else currency_of(price)
    name = ticker.strip().upper()
    security = Security(ticker, name if is_identifier(name) else None, currency)
    stamp = read_date(day, keep_time=True) if isinstance(day, str) else day
    if stamp is None and nature == "opening":
        stamp = UNDATED
    draft = FillDraft(
        security,
        stamp or market_of(unambiguous_symbol(home, ticker)).today(home.now()),
        _SIDES.get(side, side),
        _number("quantity", quantity),
        None if str(price).strip().lower() == "close" else _number("price", price),
        currency,
        _number("fees", fees),
        currency_of(fees),
        nature=nature,
        short=side == "short",
        setup_type=setup_type,
        reason=reason,
        stop=None if stop is None else _number("stop", stop),
        target=None if target is None else _number("target", target),
        other_fields=other_fields,
    )
    saved = save_fills(home, [draft], Origin(), account)
    if saved.rejected:
        raise InputError(saved.rejected[0].cause)
    return list_fills(home, everything=True, fill_id=saved.fill_id)[0], bool(saved.new)


def recorded_text(fill: Mapping[str, Any], new: bool) -> str:
    price = "that day's close"
    if fill["price"] is not None:
        price = f"{fill['price']:,.10g} {fill['currency'] or ''}".rstrip()
    what = fill["side"] if fill["nature"] == "trade" else fill["nature"].replace("_", " ")
    said = f"{what} {fill['quantity']:,.10g} at {price}, in the account {fill['account']}."
    if new:
        return f"Recorded {fill['fill_id']}: {said}"
    return f"Already recorded as {fill['fill_id']}: {said} To add its twin, give each a time."


def list_fills(
    home: Home, everything: bool = False, fill_id: str | None = None
) -> list[dict[str, Any]]:
    """List the trades, oldest first, with the user's own fields beside the usual ones.

    `everything` adds what only moves a position, and voided fills.
    """
    shown = [fills.c[name] for name in FILLS.names if name in fills.c]
    query = sa.select(*shown, fill_voids.c.recorded_at.label("voided_at")).outerjoin(fill_voids)
    if fill_id is not None:
        query = query.where(fills.c.fill_id == fill_id)
    if not everything:
        query = query.where(fill_voids.c.fill_id.is_(None), fills.c.nature == "trade")
    order = (fills.c.account, fills.c.ticker, fills.c.sequence, fills.c.fill_id)
    query = query.order_by(fills.c.date, sa.func.coalesce(fills.c.time, ""), *order)
    with home.ledger.read() as conn:
        records = [dict(row) for row in conn.execute(query).mappings()]
    for record in records:
        other = json.loads(record.pop("other_fields") or "{}")
        record |= {f"own_{name}" if name in record else name: other[name] for name in other}
    return records


def find_fills(home: Home, fill_id: str | None = None, import_id: int | None = None) -> list[str]:
    """Find the live fill with this id, or those of this import."""
    if (fill_id is None) == (import_id is None):
        raise UsageError("Name one fill, or one import with --import.")
    typed = storable(fill_id or "").strip().upper()
    wanted = (
        fills.c.import_id == import_id if import_id else sa.func.upper(fills.c.fill_id) == typed
    )
    with home.ledger.read() as conn:
        found = list(conn.scalars(sa.select(fills.c.fill_id).where(wanted, IS_LIVE)))
    if not found:
        lack = f"There is no fill {typed[:60]}" if fill_id else f"Import {import_id} has no fills"
        raise InputError(f"{lack} to void. See `aftercast trade list --all`.")
    return found


def void_fills(home: Home, fill_ids: Sequence[str], why: str | None = None) -> int:
    """Take fills out of every result, and count them. Their records stay, with the void."""
    shared, voided = {"why": why and storable(why), **home.stamps()}, 0
    with home.ledger.write() as conn:
        for batch in batches(fill_ids):
            query = sa.select(fills.c.fill_id, fills.c.instrument_id, fills.c.date)
            query = query.where(fills.c.fill_id.in_(batch), IS_LIVE).order_by(fills.c.date.desc())
            if live := conn.execute(query).all():
                conn.execute(fill_voids.insert(), [{"fill_id": r.fill_id, **shared} for r in live])
                firsts = {row.instrument_id: row.date for row in live}
                changes.note_all(conn, [changes.Change(TOPIC, *first) for first in firsts.items()])
                voided += len(live)
    return voided


def _number(name: str, value: float | str) -> float:
    try:
        number = read_number(value)
    except InputError as error:
        raise InputError(f"The {name} {str(error).rstrip('.')}.") from None
    if number is None:
        raise InputError(f"A fill needs its {name}.")
    return number
