"""Making Dagster's tables without loading its hundreds of migrations, which takes a second."""

import os
import secrets
import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import SqlEventLogStorageMetadata
from dagster._core.storage.runs import SqlRunStorage
from dagster._core.storage.runs.schema import RunStorageSqlMetadata
from dagster._core.storage.schedules import SqlScheduleStorage
from dagster._core.storage.schedules.schema import ScheduleStorageSqlMetadata

from resources.dagster_instance.event_log import FastEventLog, FastRunStorage, FastScheduleStorage

Storages = tuple[SqlRunStorage, SqlEventLogStorage, SqlScheduleStorage]

RUNS_FILE, EVENTS_FILE, SCHEDULES_FILE = "runs.db", "event_log.db", "schedules.db"
TABLES_BY_FILE = {
    RUNS_FILE: RunStorageSqlMetadata,
    EVENTS_FILE: SqlEventLogStorageMetadata,
    SCHEDULES_FILE: ScheduleStorageSqlMetadata,
}
# Dagster's latest migration. A later release may have more, and they skip what is there already.
_REVISION = "29b539ebc72a"
_revisions = sa.Table(
    "alembic_version",
    sa.MetaData(),
    sa.Column("version_num", sa.String(32), nullable=False),
    sa.PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)


def mark_indexes_built(storages: Storages) -> None:
    """Mark new tables' indexes as built. Without that, Dagster takes its slow paths."""
    runs, events, schedules = storages
    for storage in (runs, schedules):
        storage.migrate()
        storage.optimize()
    events.reindex_events()
    events.reindex_assets()


def open_files(folder: Path) -> Storages:
    """Open the three databases. A missing one is made whole, so that nobody finds half of it."""
    for file in (folder / name for name in TABLES_BY_FILE if not (folder / name).exists()):
        folder.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{secrets.token_hex(4)}")
        with draft.open("xb") as stream:
            stream.write(_blank_databases()[file.name])
            stream.flush()
            os.fsync(stream.fileno())
        try:
            # Unlike a rename, a link never replaces what another process has begun to use.
            os.link(draft, file)
        except OSError:
            if not file.exists():
                draft.rename(file)
        draft.unlink(missing_ok=True)
    return (
        FastRunStorage(f"sqlite:///{(folder / RUNS_FILE).as_posix()}"),
        FastEventLog(str(folder)),
        FastScheduleStorage(f"sqlite:///{(folder / SCHEDULES_FILE).as_posix()}"),
    )


@cache
def _blank_databases() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, tables in TABLES_BY_FILE.items():
            _make_file(Path(scratch, name), tables)
        storages = open_files(Path(scratch))
        mark_indexes_built(storages)
        for storage in storages:
            storage.dispose()
        return {name: Path(scratch, name).read_bytes() for name in TABLES_BY_FILE}


def _make_file(file: Path, tables: sa.MetaData) -> None:
    with closing(sqlite3.connect(file)) as db:
        # Incremental vacuuming lets pruning hand freed pages back to the disk.
        db.executescript(
            "PRAGMA auto_vacuum=INCREMENTAL; PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL"
        )
        with sa.create_engine("sqlite://", creator=lambda: db).begin() as conn:
            tables.create_all(conn)
            _revisions.create(conn)
            conn.execute(_revisions.insert().values(version_num=_REVISION))
