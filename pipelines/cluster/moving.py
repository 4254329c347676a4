"""Moving a home to Postgres, and to a shared folder.

Everything is copied and compared first, while the home is locked. One rename of its settings file
then switches it over. So an interrupted move leaves it wholly in one place or the other.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from aftercast import daemon
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.registry import STAGES
from aftercast.settings.storage import POSTGRES_PASSWORD, StorageSettings
from aftercast.store import ownership
from aftercast.store.backup import write_backup
from aftercast.store.copying import copy_ledger, copy_tables
from aftercast.store.layout import INSTANCE_FOLDER
from aftercast.store.ledger import sqlite_ledger
from aftercast.store.locks import Busy
from aftercast.store.postgres import PostgresLedger
from aftercast.store.tables import metadata
from pipelines.cluster import files
from pipelines.cluster.broker import Broker
from resources.dagster_instance import postgres_storage as dagster_on_postgres
from resources.dagster_instance.local_storage import storage_folder

# These describe the database, or the processes that ran on it, rather than the home's history.
_NOT_HISTORY = {"alembic_version", "secondary_indexes", "instance_info", "daemon_heartbeats"}


@dataclass(frozen=True)
class Moved:
    ledger_rows: int
    history_rows: int
    files: int
    backup: Path


def has_moved(home: Home) -> bool:
    """Tell whether the database that the home's settings name holds its ledger."""
    if not (setting := home.settings.storage.postgres):
        return False
    target = PostgresLedger(setting, home.secret(POSTGRES_PASSWORD))
    with closing(target), target.read() as conn:
        return ownership.owner(conn) == ownership.home_id(home.path)


def move(home: Home, storage: StorageSettings, shared: Path | None) -> Moved:
    assert storage.postgres
    password = home.secret(POSTGRES_PASSWORD)
    if shared:
        files.check_destination(home.path, shared)
    if storage.redis:
        with closing(Broker(_with_storage(home, storage))) as broker:
            broker.queued()
    with (
        closing(PostgresLedger(storage.postgres, password)) as target,
        closing(_with_storage(home, StorageSettings())) as source,
    ):
        with target.read() as conn:
            ownership.check_usable(conn, ownership.home_id(home.path))
        with _alone(source) as ledger:
            backup = _back_up(source)
            id = ownership.give_home_id(home.path)
            copied = files.copy_files(home.path, shared) if shared else 0
            dagster_on_postgres.create_schema(target, storage.postgres, password)
            with target.write() as conn:
                ownership.claim(conn, id)
                moved = Moved(copy_ledger(ledger, conn), _copy_history(home, conn), copied, backup)
            files.switch_settings(home.path, shared, storage)
            # A process that opened the old ledger earlier must fail, not write to it unseen.
            metadata.drop_all(ledger)
    files.tidy(home.path, shared or home.path)
    return moved


def _with_storage(home: Home, storage: StorageSettings) -> Home:
    return replace(home, settings=home.settings.model_copy(update={"storage": storage}))


@contextmanager
def _alone(home: Home) -> Iterator[sa.Connection]:
    """Take every lock of the home, and give its ledger in a write transaction."""
    ledger = home.ledger
    ever_taken = {file.stem for file in (home.path / "locks").glob("*.lock")}
    with ExitStack() as held:
        try:
            for name in sorted({daemon.LOCK, *ever_taken, *(stage.name for stage in STAGES)}):
                held.enter_context(home.lock(name, wait=False))
        except Busy:
            raise AftercastError(
                "The home is in use. Stop `aftercast up`, let runs finish, and try again."
            ) from None
        yield held.enter_context(ledger.write())


def _back_up(home: Home) -> Path:
    backup = home.path / files.BACKUP_FILE
    backup.unlink(missing_ok=True)
    if damaged := write_backup(home.path, home.settings, home.ledger, backup).damaged:
        raise AftercastError(f"{damaged[0]} is damaged. Run `aftercast verify --repair` first.")
    return backup


def _copy_history(home: Home, target: sa.Connection) -> int:
    """Copy Dagster's runs, events and sensors, so that partitions stay green. Count the rows."""
    target.exec_driver_sql(f"SET LOCAL search_path = {dagster_on_postgres.SCHEMA}")
    wanted, count = set(sa.inspect(target).get_table_names()) - _NOT_HISTORY, 0
    for file in sorted(storage_folder(home.path / INSTANCE_FOLDER).glob("*.db")):
        history = sqlite_ledger(file)
        with closing(history), history.read() as source:
            count += copy_tables(source, target, wanted & set(sa.inspect(source).get_table_names()))
    return count
