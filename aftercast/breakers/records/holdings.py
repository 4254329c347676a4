"""Reading holdings, with their theses and breakers, from the ledger. No pandas."""

import json
from collections.abc import Collection
from datetime import date
from typing import Any

import sqlalchemy as sa

from aftercast.breakers.rules.definitions import Breaker
from aftercast.breakers.rules.holdings import FairValue, Holding, Review, Version
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market import instruments
from aftercast.market.symbols import normalise
from aftercast.store.tables.breakers import (
    breaker_reviews,
    breaker_versions,
    fair_values,
    thesis_facts,
)

# The asset of these records, and the topic of their changes.
THESES = "theses"


def load_holdings(
    conn: sa.Connection, ids: Collection[int] | None = None, prose: bool = False
) -> dict[int, Holding]:
    """Load open and closed holdings by instrument. `prose` adds rationales and projections."""

    def rows(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> Any:
        # Reading a time is slow, and of the stamps only a version's `recorded_at` is used.
        unused = {"entered_at"} if table is breaker_versions else {"entered_at", "recorded_at"}
        query = sa.select(*(column for column in table.c if column.name not in unused))
        query = query.where(*conditions).order_by(*table.primary_key)
        return conn.execute(query if ids is None else query.where(table.c.instrument_id.in_(ids)))

    left_out = () if prose else ("rationale", "projection")
    facts = rows(thesis_facts, thesis_facts.c.field.not_in(left_out)).all()
    named = instruments.describe(conn, {fact.instrument_id for fact in facts})
    holdings = {id: Holding(id, about.symbol, about.currency) for id, about in named.items()}
    # A score holds until a later-dated one replaces it, whichever was entered first.
    for fact in sorted(facts, key=lambda fact: fact.since if fact.field == "score" else date.min):
        holdings[fact.instrument_id].facts[fact.field].set(fact.since, json.loads(fact.value))
    for row in sorted(rows(fair_values), key=lambda row: row.known_at):
        holdings[row.instrument_id].fair_values.append(FairValue(row.value, row.date, row.known_at))
    owners = {}
    for row in rows(breaker_versions):
        breaker = Breaker.from_json(json.loads(row.definition)) if row.definition else None
        owners[row.version_id] = holdings[row.instrument_id]
        owners[row.version_id].versions.append(
            Version(row.version_id, row.breaker_id, row.since, breaker, row.origin, row.recorded_at)
        )
    reviews = sa.select(*(breaker_reviews.c[name] for name in Review.__annotations__))
    if ids is not None:
        reviews = reviews.where(breaker_reviews.c.version_id.in_(owners))
    for row in conn.execute(reviews.order_by(breaker_reviews.c.date, breaker_reviews.c.review_id)):
        owners[row.version_id].reviews.append(Review(*row))
    return holdings


def read_holdings(home: Home, ticker: str | None = None, prose: bool = False) -> dict[int, Holding]:
    """Read every holding, or only the one named, in a transaction of its own."""
    with home.ledger.read() as conn:
        if ticker is None:
            return load_holdings(conn, prose=prose)
        holding = require_holding(home, conn, ticker)
        return {holding.instrument_id: holding}


def find_holding(home: Home, conn: sa.Connection, ticker: str) -> Holding | None:
    instrument_id = instruments.lookup(conn, normalise(ticker, home.settings))
    if instrument_id is None:
        return None
    return load_holdings(conn, [instrument_id], prose=True).get(instrument_id)


def require_holding(home: Home, conn: sa.Connection, ticker: str) -> Holding:
    holding = find_holding(home, conn, ticker)
    if holding is None:
        symbol = normalise(ticker, home.settings)
        raise InputError(f"{symbol} is not a holding. Add it with `aftercast thesis set {symbol}`.")
    return holding
