"""Dagster's Postgres storages, made quick as the SQLite ones are in `event_log`.

The stock ones log in afresh for each statement, and plan a range one partition at a time.
"""

import sqlalchemy as sa
from dagster_postgres import PostgresEventLogStorage, PostgresRunStorage, PostgresScheduleStorage

from aftercast.store.postgres import create_engine
from resources.dagster_instance.event_log import FastSqlEventLog


class FastPostgresEventLog(FastSqlEventLog, PostgresEventLogStorage):
    def dispose(self) -> None:
        super().dispose()
        self._engine.dispose()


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
