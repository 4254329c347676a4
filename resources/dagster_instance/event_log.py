"""Dagster's SQLite storages, made quick: they keep their engines, and batches are real batches.

The stock event log builds an engine, reflects a table and commits twice for each partition that
turns green. This module leans on Dagster's private API, so `local_storage` uses it only
while that API is as expected. The files are those of Dagster's own classes, which can take over.
"""

import sqlite3
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import dagster as dg
import sqlalchemy as sa
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage

from aftercast.store.engines import sqlite_engine

BUSY_SECONDS = 120
_ONE_PER_PARTITION = (
    dg.DagsterEventType.ASSET_MATERIALIZATION,
    dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED,
)


class FastSqlEventLog(SqlEventLogStorage):
    """An event log that stores each asset's part of a batch in one transaction: all or none."""

    _engine: Any

    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    @cached_property
    def _tables(self) -> list[str]:
        return list(sa.inspect(self._engine).get_table_names())

    def store_event_batch(self, events: Sequence[dg.EventLogEntry]) -> None:
        for (kind, _), alike in groupby(events, _kind_and_asset):
            if kind in _ONE_PER_PARTITION:
                self._store_alike(list(alike))
            else:
                for event in alike:
                    self.store_event(event)

    def _store_alike(self, events: Sequence[dg.EventLogEntry]) -> None:
        rows = [self._event_to_row(event) for event in events]
        log = SqlEventLogStorageTable
        with self.index_transaction() as conn:
            # Ids rise in the order of the rows. Asking for them in order would undo the batching.
            ids = sorted(conn.scalars(log.insert().returning(log.c.id), rows))
            self._store_asset_event_tags(conn, events, ids)
            self._store_asset_event(conn, events[-1], ids[-1])


def _kind_and_asset(event: dg.EventLogEntry) -> tuple[object, object]:
    return event.dagster_event_type, event.get_dagster_event().asset_key


class _KeptEngine:
    _conn_string: str

    @cached_property
    def _engine(self) -> sa.Engine:
        engine = sqlite_engine(
            self._conn_string, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1
        )
        sa.event.listen(engine, "connect", _prepare)
        return engine

    def connect(self) -> Any:
        return self._engine.begin()

    def dispose(self) -> None:
        self._engine.dispose()


def _prepare(connection: sqlite3.Connection, _: Any) -> None:
    # A power cut may lose the last events, but cannot damage the file. Results are in the ledger.
    connection.execute("PRAGMA synchronous=NORMAL")
    connection.execute("PRAGMA journal_size_limit=8000000")


class FastEventLog(_KeptEngine, FastSqlEventLog, ConsolidatedSqliteEventLogStorage):
    def _connect(self) -> Any:
        return self.connect()

    def _has_asset_key_col_on_connection(self, conn: sa.Connection, column_name: str) -> bool:
        return column_name in self._asset_columns

    # The stock watcher waits for the database's file to change, which it only does on closing.
    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        if watcher := vars(self).pop("_watcher", None):
            watcher.close()
        super().dispose()

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        return SqlPollingEventWatcher(self)

    @cached_property
    def _asset_columns(self) -> set[str]:
        return {column["name"] for column in sa.inspect(self._engine).get_columns("asset_keys")}


class FastRunStorage(_KeptEngine, SqliteRunStorage):
    pass


class FastScheduleStorage(_KeptEngine, SqliteScheduleStorage):
    pass
