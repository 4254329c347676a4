"""Queries for skips and their final results, and for the prices that they need."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import naive
from aftercast.engine.stages import Work
from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.market.coverage import Need
from aftercast.market.instruments import Directory, describe
from aftercast.skips.history import IS_EDITED, former_values
from aftercast.skips.records import IS_CONFIRMED, IS_FINAL, IS_LIVE, TOPIC
from aftercast.skips.schemas import DUE_SKIPS
from aftercast.store.frames import is_among, read_frame
from aftercast.store.schema import Scope
from aftercast.store.tables.market import coverage, symbols
from aftercast.store.tables.skips import (
    skip_confirmations,
    skip_edits,
    skip_results,
    skip_voids,
    skips,
    unscored_skips,
)
from aftercast.windows.bars import LEAD, due_times
from aftercast.windows.benchmark import benchmark_of

Condition = sa.ColumnElement[bool]

# For so long, a source is asked again for bars that it did not have.
KEEP_ASKING = timedelta(days=90)

IS_VOID = skips.c.skip_id.in_(sa.select(skip_voids.c.skip_id))
IS_UNSCORED = skips.c.skip_id.in_(sa.select(unscored_skips.c.skip_id))
LACKS_EXCESS = sa.and_(skip_results.c.excess_move_pct.is_(None), skip_results.c.benchmark != "")
_UNUSED = ("import_id", "entered_at", "invalidation_window_days")
_RECORD: list[Any] = [column for column in skips.c if column.name not in _UNUSED]
# An edit that makes a price one from "today's" restated chart means the chart of its own day.
_BASIS_EDITED = sa.select(sa.func.max(skip_edits.c.recorded_at)).where(
    skip_edits.c.skip_id == skips.c.skip_id, skip_edits.c.field == "price_basis"
)
_RECORD.append(
    sa.case((skips.c.price_basis == "adjusted", _BASIS_EDITED.scalar_subquery())).label("read_at")
)
RECORD_FIELDS = [column.name for column in _RECORD]
_RESULT = [column for column in skip_results.c if column.name != "skip_id"]


def in_partitions(work: Work) -> Condition:
    if work.everything:
        return sa.true()
    return skips.c.expiry.between(work.start.date(), work.end.date())


def read_live(conn: sa.Connection, *conditions: Condition) -> pd.DataFrame:
    query = sa.select(*_RECORD).where(IS_LIVE, *conditions)
    return read_frame(conn, query.order_by(skips.c.skip_id))


def read_expiries(conn: sa.Connection, work: Work) -> pd.DataFrame:
    """Read the expiries of the skips in the run's partitions, and on a current run all unscored."""
    query = sa.select(*skips.c["skip_id", "instrument_id", "ticker", "date", "expiry"])
    own = query.where(IS_LIVE, in_partitions(work))
    if work.everything or not work.current:
        return read_frame(conn, own)
    other = query.where(IS_UNSCORED, ~in_partitions(work))
    return pd.concat([read_frame(conn, own), read_frame(conn, other)], ignore_index=True)


def read_unscored(conn: sa.Connection, work: Work | None = None) -> pd.DataFrame:
    """Read the skips without a final result, with `last_status`. A backfill reads only its own."""
    query = sa.select(*_RECORD, unscored_skips.c.status.label("last_status"))
    query = query.join_from(unscored_skips, skips).order_by(unscored_skips.c.skip_id)
    return read_frame(conn, query if not work or work.current else query.where(in_partitions(work)))


def read_final(conn: sa.Connection, *conditions: Condition) -> pd.DataFrame:
    query = sa.select(*_RECORD, *_RESULT).join_from(skip_results, skips)
    return read_frame(conn, query.where(IS_LIVE, IS_FINAL, *conditions))


def read_confirmed(conn: sa.Connection) -> "pd.Series[str]":
    """Read the ids of the skips whose price the user has confirmed."""
    return read_frame(conn, sa.select(skip_confirmations.c.skip_id))["skip_id"]


def with_due_at(conn: sa.Connection, records: pd.DataFrame) -> pd.DataFrame:
    """Add `due_at`, the time from which each skip can be scored."""
    ids, expiry = records["instrument_id"].to_numpy(), as_days(records["expiry"])
    return records.assign(due_at=due_times(describe(conn), ids, expiry))


def read_to_grade(home: Home, conn: sa.Connection, work: Work) -> pd.DataFrame:
    """Read the unscored skips that `due_skips` lists, and the open ones, to check their prices."""
    unscored = with_due_at(conn, read_unscored(conn, work))
    is_open = unscored["due_at"] > naive(work.now)
    due = unscored[~is_open]
    if due.empty:
        return unscored
    first, last = due["expiry"].min().date(), due["expiry"].max().date()
    listed = home.warehouse.read(DUE_SKIPS, first, last, columns=["skip_id"], conn=conn)
    return unscored[is_open | is_among(unscored["skip_id"], listed["skip_id"])]


def may_get_excess(work: Work) -> list[Condition]:
    priced = sa.select(symbols.c.symbol).join_from(
        symbols, coverage, symbols.c.instrument_id == coverage.c.instrument_id
    )
    priced = priced.where(coverage.c.first.is_not(None), coverage.c.state != "unknown")
    conditions = [LACKS_EXCESS, skip_results.c.benchmark.in_(priced)]
    return conditions if work.current else [*conditions, in_partitions(work)]


def newly_confirmed(work: Work) -> list[Condition]:
    since = work.since(TOPIC)
    return [IS_CONFIRMED, skips.c.expiry >= since] if since else [sa.false()]


def newly_edited(work: Work) -> list[Condition]:
    since = work.since(TOPIC)
    return [IS_EDITED, skips.c.expiry >= since] if since else [sa.false()]


def may_get_plan(work: Work) -> list[Condition]:
    """Select the final results whose skip may have a plan that no run has followed."""
    since = work.since(TOPIC)
    unfollowed = skip_results.c.plan_result.is_(None) & skip_results.c.plan_detail.is_(None)
    recent = skips.c.expiry >= since if since else in_partitions(work)
    return [skips.c.other_fields.is_not(None), unfollowed, recent]


def stale_rows(conn: sa.Connection, work: Work) -> list[Scope]:
    """Return the parts of a table that may hold voided skips, or skips under a former expiry."""
    if work.since(TOPIC) is None and work.current:
        return []
    query = sa.select(skips.c.skip_id, skips.c.expiry).where(IS_EDITED)
    expiries = {row.skip_id: row.expiry for row in conn.execute(query)}
    moved: dict[date, list[str]] = {}
    for skip_id, _, former in former_values(conn, ["expiry"]):
        if (day := date.fromisoformat(former)) != expiries[skip_id]:
            moved.setdefault(day, []).append(skip_id)
    return [*_voided_rows(conn, work), *(Scope(d, d, {"skip_id": i}) for d, i in moved.items())]


def _voided_rows(conn: sa.Connection, work: Work) -> list[Scope]:
    since = work.since(TOPIC)
    query = sa.select(skips.c.skip_id, skips.c.expiry).where(IS_VOID)
    # Sifted here: given the condition, SQLite walks every skip since then to find a few voids.
    voids = [void for void in conn.execute(query) if void.expiry >= (since or work.start.date())]
    if not voids:
        return []
    ids, expiries = zip(*voids, strict=True)
    return [Scope(min(expiries), max(expiries), {"skip_id": ids})]


def price_needs(home: Home, now: datetime) -> Sequence[Need]:
    """List the bars wanted for skips that are not final, and for benchmark moves still unknown."""
    span = (sa.func.min(skips.c.date), sa.func.max(skips.c.expiry))
    recently = now - KEEP_ASKING
    ask_again = sa.or_(
        unscored_skips.c.status == "pending",
        sa.and_(
            unscored_skips.c.status.in_(["no_data", "incomplete"]),
            sa.or_(skips.c.expiry >= recently.date(), skips.c.recorded_at >= recently),
        ),
    )
    unscored = sa.select(skips.c.instrument_id, skips.c.ticker, *span)
    unscored = unscored.join_from(unscored_skips, skips)
    unscored = unscored.group_by(skips.c.instrument_id, skips.c.ticker)
    lacking = sa.select(skip_results.c.benchmark, *span).join_from(skip_results, skips)
    lacking = lacking.where(LACKS_EXCESS, IS_LIVE, IS_FINAL).group_by(skip_results.c.benchmark)
    with home.ledger.write() as conn:
        waiting, again = conn.execute(unscored).all(), conn.execute(unscored.where(ask_again)).all()
        due = conn.execute(unscored.where(skips.c.expiry <= now.date())).all()
        benchmarks: list[tuple[Any, date, date]] = [
            *((benchmark_of(row[1], home.settings), row[2], row[3]) for row in waiting),
            *((row[0], row[1], row[2]) for row in conn.execute(lacking)),
        ]
        directory = Directory(conn)
        return [
            # Windows that have ended are listed apart too: under a rate limit they go first.
            *(Need(row[0], row[2] - LEAD, row[3]) for row in (*waiting, *due)),
            *(Need(row[0], row[2] - LEAD, row[3], refresh=True) for row in again),
            *(
                Need(directory.resolve(symbol), first - LEAD, last)
                for symbol, first, last in benchmarks
                if symbol
            ),
        ]
