"""Dagster's history in the home's Postgres database, in a schema of its own.

The storage's config names only a folder. The UI shows that config, and runs carry it.
"""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from dagster._core.storage.legacy_storage import CompositeStorage
from dagster._serdes import ConfigurableClassData
from dagster_postgres import PostgresEventLogStorage, PostgresRunStorage, PostgresScheduleStorage

from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.settings.storage import POSTGRES_PASSWORD
from aftercast.store.ledger import Ledger
from aftercast.store.postgres import connection_url, create_engine
from resources.dagster_instance.local_storage import internals_are_known

SCHEMA = "aftercast_dagster"
_DRAFT = f"{SCHEMA}_draft"
Storages = tuple[PostgresRunStorage, PostgresEventLogStorage, PostgresScheduleStorage]


class SharedStorage(CompositeStorage):
    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {"base_dir": str}

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData | None, config_value: Mapping[str, Any]
    ) -> Self:
        with closing(Home.open(Path(config_value["base_dir"]).parent)) as home:
            setting, password = home.settings.storage.postgres, home.secret(POSTGRES_PASSWORD)
            if setting is None:
                raise AftercastError("`storage.postgres` is no longer set. Start Aftercast again.")
            create_schema(home.ledger, setting, password)
        return cls(*_open(connection_url(setting, password, SCHEMA)), inst_data=inst_data)


def create_schema(ledger: Ledger, setting: str, password: str | None) -> None:
    """Create Dagster's schema if it is missing: under another name first, so it appears whole."""
    with ledger.read() as conn:
        if sa.inspect(conn).has_schema(SCHEMA):
            return
    draft = connection_url(setting, password, _DRAFT)
    engine = create_engine(draft, isolation_level="AUTOCOMMIT")
    with ledger.write() as conn, engine.connect() as drafting:
        if not sa.inspect(conn).has_schema(SCHEMA):
            drafting.exec_driver_sql(f"DROP SCHEMA IF EXISTS {_DRAFT} CASCADE")
            drafting.exec_driver_sql(f"CREATE SCHEMA {_DRAFT}")
            _storages(draft, create=True)
            conn.exec_driver_sql(f"ALTER SCHEMA {_DRAFT} RENAME TO {SCHEMA}")
    engine.dispose()


def _storages(
    url: sa.URL, create: bool, log: type[PostgresEventLogStorage] = PostgresEventLogStorage
) -> Storages:
    text = url.render_as_string(hide_password=False)
    runs, schedules = PostgresRunStorage(text, create), PostgresScheduleStorage(text, create)
    return runs, log(text, create), schedules


def _open(url: sa.URL) -> Storages:
    if not internals_are_known():
        return _storages(url, create=False)
    from resources.dagster_instance.event_log_postgres import FastPostgresEventLog

    runs, events, schedules = _storages(url, create=False, log=FastPostgresEventLog)
    # The stock engines log in afresh for each statement.
    engine = create_engine(url, isolation_level="AUTOCOMMIT")
    runs._engine = events._engine = schedules._engine = engine
    return runs, events, schedules
