"""Dagster's Postgres storages, made quick as the SQLite ones are in `event_log`.

The stock ones log in afresh for each statement, and plan a range one partition at a time.
"""

from functools import cached_property

import sqlalchemy as sa
from dagster_postgres import PostgresEventLogStorage, PostgresRunStorage, PostgresScheduleStorage

from aftercast.store.postgres import create_engine
from resources.dagster_instance.event_log import BatchedInserts


class FastPostgresEventLog(BatchedInserts, PostgresEventLogStorage):
    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    def dispose(self) -> None:
        super().dispose()
        self._engine.dispose()

    @cached_property
    def _tables(self) -> list[str]:
        return sa.inspect(self._engine).get_table_names()


def open_pooled(
    url: sa.URL,
) -> tuple[PostgresRunStorage, PostgresEventLogStorage, PostgresScheduleStorage]:
    text = url.render_as_string(hide_password=False)
    runs = PostgresRunStorage(text, should_autocreate_tables=False)
    events = FastPostgresEventLog(text, should_autocreate_tables=False)
    schedules = PostgresScheduleStorage(text, should_autocreate_tables=False)
    engine = create_engine(url, isolation_level="AUTOCOMMIT")
    runs._engine = events._engine = schedules._engine = engine
    return runs, events, schedules
