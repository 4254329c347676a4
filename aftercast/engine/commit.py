"""The one way rows reach the warehouse: validated, under a lock, with their alerts."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from aftercast.engine.progress import first_partition, take_snapshot
from aftercast.engine.stages import BEGINNING, Stage, Update, Work
from aftercast.home import Home
from aftercast.store import changes, outbox
from aftercast.store.schema import Table


def commit(
    home: Home,
    table: Table,
    update: Update,
    also: Callable[[sa.Connection], None] | None = None,
) -> Update:
    """Store the update, and return it with only the alerts that were new.

    Hold `home.lock(table.name)` from before reading anything that the update was computed from.
    """
    with home.lock(table.name):
        files = home.warehouse.prepare(table, update.rows, update.clears)
        with home.ledger.append() as conn:
            if update.appends:
                update.appends(conn)
            home.ledger.take_turn(conn)
            files.publish(conn)
            if update.ledger:
                update.ledger(conn)
            changes.note_all(conn, update.changes)
            told = any(change.topic == table.name for change in update.changes)
            if (files.written or files.replaced) and not told:
                changes.note(conn, table.name, None, BEGINNING)
            raised = outbox.enqueue(conn, update.alerts, home.now())
            if also:
                also(conn)
        home.warehouse.sweep(table)
    return replace(update, alerts=raised)


def run_stage(
    home: Home, stage: Stage, start: datetime, end: datetime, compute: Callable[[Work], Update]
) -> Update:
    """Compute and commit the partitions `start` through `end`."""
    with home.lock(stage.name):
        snapshot = take_snapshot(home, stage)
        # No partition stands for the days before the first, so a run from there answers for them.
        from_the_first = start <= first_partition(home, stage.cadence)
        if from_the_first and (earliest := stage.earliest(home)):
            start = min(start, stage.cadence.partition_of(earliest))
        work = snapshot.work(start, end, home.now())
        if work.everything and home.run_reads:
            home.run_reads.clear()  # Computing a whole history needs the memory.
        update = compute(work)
        launched = work.start if from_the_first else start

        def record_progress(conn: sa.Connection) -> None:
            snapshot.record(conn, min(launched, work.end), work, update)
            changes.prune(conn)

        return commit(home, stage.table, update, record_progress)
