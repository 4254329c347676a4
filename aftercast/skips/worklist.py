"""Selecting the skips and final results that a run has to work on."""

from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import naive
from aftercast.engine.stages import Work
from aftercast.home import Home
from aftercast.skips import selection
from aftercast.skips.records import IS_CONFIRMED, TOPIC
from aftercast.skips.revisions import read_affected
from aftercast.skips.schemas import DUE_SKIPS
from aftercast.store.frames import is_among
from aftercast.store.schema import Scope
from aftercast.store.tables.market import coverage, symbols
from aftercast.store.tables.skips import skip_results, skips


class Worklist(NamedTuple):
    unscored: pd.DataFrame
    # Final results: to grade again, in the run's partitions, without an excess, newly confirmed.
    recheck: pd.DataFrame
    final: pd.DataFrame
    lacking: pd.DataFrame
    confirmed: pd.DataFrame
    voided: list[Scope]


def select_work(home: Home, work: Work) -> Worklist:
    """Read all that a run of `counterfactuals` works on, from one snapshot of the ledger."""
    with home.ledger.read() as conn:
        unscored = _unscored(home, conn, work)
        recheck = final = selection.read_final(conn, selection.in_partitions(work))
        lacking = selection.read_final(conn, *_may_get_excess(work))
        confirmed = selection.read_final(conn, *_newly_confirmed(work))
        if not work.everything:
            recheck = pd.concat([read_affected(conn, work.changes), confirmed])
            recheck = recheck.drop_duplicates("id", ignore_index=True)
        voided = selection.voided_rows(conn, work)
    return Worklist(unscored, recheck, final, lacking, confirmed, voided)


def _unscored(home: Home, conn: sa.Connection, work: Work) -> pd.DataFrame:
    """Read the unscored skips that `due_skips` lists, and the open ones, to check their prices."""
    unscored = selection.with_due_at(conn, selection.read_unscored(conn, work))
    is_open = unscored["due_at"] > naive(work.now)
    due = unscored[~is_open]
    if due.empty:
        return unscored
    first, last = due["expiry"].min().date(), due["expiry"].max().date()
    listed = home.warehouse.read(DUE_SKIPS, first, last, columns=["skip_id"], conn=conn)
    return unscored[is_open | is_among(unscored["skip_id"], listed["skip_id"])]


def _may_get_excess(work: Work) -> list[selection.Condition]:
    priced = sa.select(symbols.c.symbol).join_from(
        symbols, coverage, symbols.c.instrument_id == coverage.c.instrument_id
    )
    priced = priced.where(coverage.c.first.is_not(None), coverage.c.state != "unknown")
    conditions = [selection.LACKS_EXCESS, skip_results.c.benchmark.in_(priced)]
    return conditions if work.current else [*conditions, selection.in_partitions(work)]


def _newly_confirmed(work: Work) -> list[selection.Condition]:
    since = work.since(TOPIC)
    return [IS_CONFIRMED, skips.c.expiry >= since] if since else [sa.false()]
