"""Which days a source has answered for: it tells "no such data" from "could not ask"."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

import sqlalchemy as sa

from aftercast.clock import as_utc
from aftercast.home import Home
from aftercast.market.instruments import Instrument, describe
from aftercast.market.markets import Market
from aftercast.store.ledger import batches
from aftercast.store.tables.market import coverage

# Each request reaches back over stored bars, to catch revisions and a change of basis.
OVERLAP = timedelta(days=7)
NOT_FETCHED = "its prices have not been fetched yet"


@dataclass(frozen=True)
class Need:
    """Daily bars that a record calls for. `end` may be in the future."""

    instrument_id: int
    start: date
    end: date
    # Ask again although a source has answered, since its answer had a hole or a suspect step.
    refresh: bool = False


@dataclass(frozen=True)
class Coverage:
    instrument_id: int
    first: date | None
    through: date | None
    state: str
    problem: str | None
    checked_at: datetime
    waiting_since: datetime | None = None

    def reaches_back_to(self, start: date) -> bool:
        return self.first is not None and self.first <= start

    def covers(self, start: date, last_day: date) -> bool:
        return self.reaches_back_to(start) and (self.through or date.min) >= last_day


def read_coverage(conn: sa.Connection) -> dict[int, Coverage]:
    rows = conn.execute(coverage.select()).mappings()
    return {row["instrument_id"]: Coverage(**row) for row in rows}


def write_coverage(conn: sa.Connection, covered: Sequence[Coverage]) -> None:
    for batch in batches(covered):
        ids = [each.instrument_id for each in batch]
        conn.execute(coverage.delete().where(coverage.c.instrument_id.in_(ids)))
        conn.execute(coverage.insert(), [vars(each) for each in batch])


def requests_for(
    needs: Iterable[Need],
    known: Mapping[int, Coverage],
    instruments: Mapping[int, Instrument],
    now: datetime,
) -> dict[int, date]:
    """Find the day from which to ask, for each instrument that lacks something."""
    starts: dict[int, date] = {}
    for need in needs:
        instrument, have = instruments[need.instrument_id], known.get(need.instrument_id)
        last_day, _ = last_close(instrument.market, now, need.end)
        if not instrument.listed or last_day < need.start:
            continue
        if have and have.covers(need.start, last_day) and not need.refresh:
            continue
        start = need.start
        if have and have.through:
            # From where the answers stop, so that what is covered stays one unbroken span.
            resume = have.through - OVERLAP
            whole = need.refresh or not have.reaches_back_to(start)
            start = min(start, resume) if whole else resume
        starts[need.instrument_id] = min(start, starts.get(need.instrument_id, start))
    return starts


def unanswered(home: Home, needs: Iterable[Need], now: datetime | None = None) -> dict[Need, str]:
    """Find the needs that no source has answered, each with why as a clause. Offline there are
    none.

    For any other need, a bar that is missing is missing at the source.
    """
    if home.offline:
        return {}
    now = now or home.now()
    with home.ledger.read() as conn:
        known, instruments = read_coverage(conn), describe(conn)
    reasons = {}
    for need in needs:
        instrument, have = instruments[need.instrument_id], known.get(need.instrument_id)
        last_day, closed_at = last_close(instrument.market, now, need.end)
        if not instrument.listed or last_day < need.start:
            continue
        if have is None:
            reasons[need] = NOT_FETCHED
        elif have.covers(need.start, last_day):
            continue
        elif have.state == "down":
            reasons[need] = (have.problem or "its source is down").rstrip(".")
        elif (
            have.state == "imported"
            or have.checked_at < closed_at
            or not have.reaches_back_to(need.start)
        ):
            reasons[need] = NOT_FETCHED
    return reasons


@lru_cache(maxsize=65_536)
def last_close(market: Market, now: datetime, through: date) -> tuple[date, datetime]:
    """Give the last trading day up to `through` whose bar counts by `now`, and from when."""
    from aftercast.market.calendars import counts_at, last_closed_day

    day = last_closed_day(market, now, through)
    return day, as_utc(counts_at(market, [day])[0].item())
