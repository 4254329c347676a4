"""Which instrument a symbol means on a date. Tickers are renamed and reused; ids are not."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import sqlalchemy as sa

from aftercast.market.markets import Market, market_of
from aftercast.store.tables.market import instruments, symbols

_AUTHORITY = {"suffix": 0, "user": 1, "feed": 2}
_NEW_INSTRUMENT, _NEW_SYMBOL = instruments.insert().returning(instruments.c.id), symbols.insert()


@dataclass(frozen=True)
class Instrument:
    id: int
    # Its latest symbol.
    symbol: str
    currency: str
    # False once its symbol has passed to another instrument: a feed would answer for that one.
    listed: bool = True

    @cached_property
    def market(self) -> Market:
        return market_of(self.symbol)


class Directory:
    """Resolves many symbols with one query. Use it within one transaction."""

    def __init__(self, conn: sa.Connection, only: str | None = None) -> None:
        self._conn = conn
        self._meanings: dict[str, list[tuple[date, int]]] = defaultdict(list)
        query = symbols.select() if only is None else symbols.select().filter_by(symbol=only)
        for row in conn.execute(query):
            self._meanings[row.symbol].append((row.until or date.max, row.instrument_id))

    def lookup(self, symbol: str, on: date | None = None) -> int | None:
        """Find the instrument that the symbol meant on that date, or without a date last."""
        meanings = self._meanings[symbol]
        if on is None:
            return max(meanings)[1] if meanings else None
        return min((meaning for meaning in meanings if on < meaning[0]), default=(on, None))[1]

    def resolve(self, symbol: str, on: date | None = None) -> int:
        """Look the symbol up, and make a new instrument if it meant none."""
        known = self.lookup(symbol, on)
        if known is not None:
            return known
        made = new_instrument(self._conn, symbol)
        self._conn.execute(_NEW_SYMBOL, {"symbol": symbol, "instrument_id": made})
        self._meanings[symbol].append((date.max, made))
        return made


def new_instrument(conn: sa.Connection, symbol: str) -> int:
    """Add an instrument on the symbol's market. No symbol means it yet."""
    new = {"currency": market_of(symbol).currency, "currency_source": "suffix"}
    made: int = conn.execute(_NEW_INSTRUMENT, new).scalar_one()
    return made


def lookup(conn: sa.Connection, symbol: str, on: date | None = None) -> int | None:
    return Directory(conn, symbol).lookup(symbol, on)


def resolve(conn: sa.Connection, symbol: str, on: date | None = None) -> int:
    return Directory(conn, symbol).resolve(symbol, on)


def describe(conn: sa.Connection, ids: Collection[int] | None = None) -> dict[int, Instrument]:
    """Read these instruments, or all, by id."""
    wanted = None if ids is None else set(ids)
    query = sa.select(instruments.c.id, symbols.c.symbol, instruments.c.currency, symbols.c.until)
    rows = conn.execute(query.join_from(instruments, symbols)).all()
    return {
        row.id: Instrument(row.id, row.symbol, row.currency, row.until is None)
        for row in sorted(rows, key=lambda row: row.until or date.max)
        if wanted is None or row.id in wanted
    }


def set_currencies(conn: sa.Connection, named: Iterable[tuple[int, str, str]]) -> list[int]:
    """Take each instrument's currency from its source, unless a better source has named one.

    Return the instruments whose currency changed.
    """
    known = {r.id: (r.currency, r.currency_source) for r in conn.execute(instruments.select())}
    changed = []
    for id, currency, source in named:
        had, named_by = known[id]
        if (currency, source) != known[id] and _AUTHORITY[source] >= _AUTHORITY[named_by]:
            this = instruments.update().filter_by(id=id)
            conn.execute(this.values(currency=currency, currency_source=source))
            known[id] = currency, source
            changed += [id] if currency != had else []
    return changed
