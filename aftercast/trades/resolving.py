"""Fills whose listing is not known, and saying which symbol they mean. Pandas is not loaded."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from aftercast.errors import InputError, UsageError
from aftercast.home import Home
from aftercast.market.ambiguity import unambiguous_symbol
from aftercast.market.instruments import Directory
from aftercast.market.markets import currency_code
from aftercast.store import changes
from aftercast.store.tables.trades import fills, security_symbols
from aftercast.tickers import bare
from aftercast.trades.listings import is_identifier, on_exchange, suffixes_for
from aftercast.trades.live import IS_LIVE, TOPIC
from aftercast.wording import counted, first_few, storable

# How many of a currency's exchanges are tried for a bare symbol.
_EXCHANGES_TRIED = 5


class Print(NamedTuple):
    """A fill's day and price, against which a listing can be checked."""

    day: date
    price: float | None
    currency: str | None


@dataclass
class Unresolved:
    """The fills that share a name and a currency, and have no listing yet."""

    name: str
    security_id: str | None
    currency: str | None
    exchange: str | None
    prints: list[Print] = field(default_factory=list)
    # The symbols of other fills that have the same ISIN or CUSIP.
    elsewhere: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.name} in {self.currency}" if self.currency else self.name

    def spellings(self, symbol: str) -> list[str]:
        """Spell a bare symbol for each exchange on which these fills could have been made."""
        suffixes = [self.exchange] if self.exchange else suffixes_for(self.currency)
        tried = [*suffixes[:_EXCHANGES_TRIED], "US"]
        return list(dict.fromkeys(on_exchange(symbol, suffix) for suffix in tried))

    def guesses(self) -> list[str]:
        """List the symbols that are worth checking without a search."""
        return self.elsewhere + ([] if is_identifier(self.name) else self.spellings(self.name))

    def as_row(self) -> dict[str, Any]:
        days = [each.day for each in self.prints]
        about = {"name": self.name, "security_id": self.security_id, "currency": self.currency}
        return about | {"fills": len(days), "first_date": min(days), "last_date": max(days)}


def unresolved(home: Home) -> list[Unresolved]:
    found: dict[tuple[Any, ...], Unresolved] = {}
    symbols = defaultdict(list)
    c = fills.c
    with home.ledger.read() as conn:
        query = fills.select().where(c.instrument_id.is_(None), IS_LIVE).order_by(c.ticker, c.date)
        for row in conn.execute(query):
            about = (row.ticker, row.security_id, row.listing_currency)
            price = row.price if row.nature == "trade" else None
            each = found.setdefault(about, Unresolved(*about, row.exchange))
            each.prints.append(Print(row.date, price, row.currency))
        known = sa.select(c.security_id, c.ticker).distinct().order_by(c.ticker)
        known = known.where(c.security_id.is_not(None), c.instrument_id.is_not(None), IS_LIVE)
        for security_id, ticker in conn.execute(known) if found else ():
            symbols[security_id].append(ticker)
    for each in found.values():
        each.elsewhere = symbols[each.security_id]
    return list(found.values())


def unresolved_text(left: list[Unresolved]) -> str:
    """Say which fills wait for their symbol, and how to give it."""
    waiting = counted(sum(len(each.prints) for each in left), "fill is", "fills are")
    return (
        f"{waiting} kept but not graded, for want of a listing: {first_few(list(map(str, left)))}. "
        f"Say which with `aftercast trade resolve {left[0].name} SYMBOL`, in Yahoo's spelling. "
        "`aftercast trade resolve` lists them all, and asks the feed again."
    )


def record_found(home: Home, open_name: Unresolved, symbol: str) -> None:
    """File these fills under a symbol whose prices fit them."""
    these = sa.and_(
        fills.c.instrument_id.is_(None),
        fills.c.ticker == open_name.name,
        fills.c.security_id == open_name.security_id,
        fills.c.listing_currency == open_name.currency,
    )
    with home.ledger.write() as conn:
        _refile(home, conn, these, symbol, "prices")


def resolve_name(home: Home, name: str, symbol: str, currency: str | None = None) -> str:
    """Record which symbol an ISIN, a CUSIP or a bare symbol means, and say what was done.

    It applies to the fills of that name that have no listing or, if all have one, corrects them.
    """
    name = bare(storable(name)).upper()[:40]
    if is_identifier(symbol.strip().upper()):
        raise InputError("Give the ISIN or CUSIP first, and then the symbol, such as REL.L.")
    symbol, c = unambiguous_symbol(home, symbol), fills.c
    currency = currency_code(currency) if currency else None
    these = sa.or_(c.ticker == name, c.written_as == name, c.security_id == name)
    these = sa.and_(these, c.listing_currency == currency) if currency else these
    with home.ledger.write() as conn:
        query = sa.select(c.listing_currency, c.instrument_id.is_(None)).where(these, IS_LIVE)
        found = conn.execute(query.distinct()).all()
        if any(is_open for _, is_open in found):
            these = sa.and_(these, c.instrument_id.is_(None))
        elif len(found) > 1:
            several = ", ".join(sorted(each or "none" for each, _ in found))
            raise UsageError(
                f"{name} has fills in several currencies ({several}). Pass --currency."
            )
        moved = _refile(home, conn, these, symbol, "user")
        if not moved:
            answer = {"name": name, "currency": currency, "symbol": symbol, "source": "user"}
            conn.execute(security_symbols.insert().values(**answer, **home.stamps()))
    if not moved:
        return f"No fill is of {name} yet. In later imports it is {symbol}."
    return f"{name} is {symbol}, for {counted(moved, 'fill')} and in later imports."


def _refile(
    home: Home, conn: sa.Connection, these: sa.ColumnElement[bool], symbol: str, source: str
) -> int:
    """Move fills to a symbol's instrument, remember it under their names, and count them."""
    rows = conn.execute(fills.select().where(these, IS_LIVE).order_by(fills.c.date.desc())).all()
    if not rows:
        return 0
    directory, moves, answers, firsts = Directory(conn), [], set(), {}
    for row in rows:
        name, instrument_id = row.written_as or row.ticker, directory.resolve(symbol, row.date)
        moves.append({"id": row.fill_id, "instrument_id": instrument_id, "written_as": name})
        answers.add((row.security_id or name, row.listing_currency or ""))
        firsts[row.instrument_id] = firsts[instrument_id] = row.date
    move = fills.update().where(fills.c.fill_id == sa.bindparam("id")).values(ticker=symbol)
    conn.execute(move, moves)
    shared = {"symbol": symbol, "source": source, **home.stamps()}
    remembered = [{"name": name, "currency": each, **shared} for name, each in sorted(answers)]
    conn.execute(security_symbols.insert(), remembered)
    changes.note_all(conn, [changes.Change(TOPIC, *first) for first in firsts.items()])
    return len(rows)
