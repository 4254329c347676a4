"""Dagster's Postgres event log, made quick as the SQLite one is in `event_log`."""

from dagster_postgres import PostgresEventLogStorage

from resources.dagster_instance.event_log import FastSqlEventLog


class FastPostgresEventLog(FastSqlEventLog, PostgresEventLogStorage):
    def dispose(self) -> None:
        super().dispose()
        self._engine.dispose()
