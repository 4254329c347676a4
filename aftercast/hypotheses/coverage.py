"""Which hourly prices the hypotheses call for, and which of them a feed has answered for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from aftercast.home import Home
from aftercast.hypotheses.records import COINGECKO, Hypothesis, Series
from aftercast.store.ledger import upsert
from aftercast.store.tables.hypotheses import crypto_coverage

# The price in force at a check can be older than the check, and is judged by one newer than it.
MARGIN = timedelta(hours=24)


@dataclass(frozen=True)
class Coverage:
    first: datetime | None = None
    through: datetime | None = None
    cut_short: bool = False
    state: str = "ok"
    problem: str | None = None

    def reaches_back_to(self, moment: datetime) -> bool:
        """Whether the feed has said all that it can about prices from then on."""
        return self.first is not None and (self.cut_short or self.first <= moment)


@dataclass(frozen=True)
class Demand:
    symbol: str
    start: datetime
    end: datetime


def demands(records: Iterable[Hypothesis], now: datetime) -> dict[Series, Demand]:
    """One span for each series, however many hypotheses share it."""
    wanted: dict[Series, Demand] = {}
    for record in records:
        for symbol in record.theory.symbols:
            start, end = record.prices_from(symbol) - MARGIN, record.prices_until(now) + MARGIN
            if other := wanted.get(series := record.series(symbol)):
                start, end = min(start, other.start), max(end, other.end)
            wanted[series] = Demand(symbol, start, min(end, now))
    return wanted


def coverage_of(record: Hypothesis, symbol: str, covered: Mapping[Series, Coverage]) -> Coverage:
    """Until a symbol's coin is found, what went wrong is filed under the feed that was searched."""
    series = record.series(symbol)
    asked = series if symbol in record.sources else series._replace(source=COINGECKO)
    return covered.get(asked, Coverage())


def read_coverage(home: Home) -> dict[Series, Coverage]:
    with home.ledger.read() as conn:
        rows = [dict(row) for row in conn.execute(crypto_coverage.select()).mappings()]
    return {Series(row.pop("instrument_id"), row.pop("source")): Coverage(**row) for row in rows}


def write_coverage(conn: sa.Connection, covered: Mapping[Series, Coverage]) -> None:
    for series, coverage in covered.items():
        upsert(conn, crypto_coverage, **series._asdict(), **vars(coverage))
