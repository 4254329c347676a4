"""Where Dagster keeps a home's runs, events and ticks on one machine: three SQLite files."""

import inspect
import logging
import os
import secrets
import sqlite3
import tempfile
from collections.abc import Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetEventTagsTable
from dagster._core.storage.legacy_storage import CompositeStorage
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from dagster._serdes import ConfigurableClassData

RUNS_FILE, EVENTS_FILE, SCHEDULES_FILE = "runs.db", "event_log.db", "schedules.db"
FILES = (RUNS_FILE, EVENTS_FILE, SCHEDULES_FILE)

# The private methods that `resources.event_log` calls or replaces, with their parameters.
_METHODS = {
    "_event_to_row": ["self", "event"],
    "_tags_for_asset_event": ["self", "event"],
    "_store_asset_event": ["self", "conn", "event", "event_id"],
    "_has_asset_key_col_on_connection": ["self", "conn", "column_name"],
    "store_event_batch": ["self", "events"],
    "index_transaction": ["self"],
}
_TAG_COLUMNS = {"id", "event_id", "asset_key", "key", "value", "event_timestamp"}


@cache
def internals_are_known() -> bool:
    """Whether this Dagster is built as the fast event log expects. Warns once if it is not."""
    try:
        import resources.event_log  # noqa: F401

        known = set(AssetEventTagsTable.c.keys()) == _TAG_COLUMNS and all(
            list(inspect.signature(getattr(SqlEventLogStorage, name)).parameters) == parameters
            for name, parameters in _METHODS.items()
        )
    except (ImportError, AttributeError):
        known = False
    if not known:
        logging.getLogger("aftercast").warning(
            "Dagster %s differs inside, so its own, slower event log is used.", dg.__version__
        )
    return known


def storage_folder(instance_folder: str | Path) -> Path:
    return Path(instance_folder) / "history"


class LocalStorage(CompositeStorage):
    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {"base_dir": str}

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData | None, config_value: Mapping[str, Any]
    ) -> CompositeStorage:
        folder = storage_folder(config_value["base_dir"])
        _make_missing(folder)
        # Batches need RETURNING.
        if not internals_are_known() or sqlite3.sqlite_version_info < (3, 35):
            return cls(*_stock(folder), inst_data=inst_data)
        from resources.event_log import FastEventLog, FastRunStorage, FastScheduleStorage

        return cls(
            FastRunStorage(_url(folder / RUNS_FILE)),
            FastEventLog(str(folder)),
            FastScheduleStorage(_url(folder / SCHEDULES_FILE)),
            inst_data=inst_data,
        )


def _url(file: Path) -> str:
    return f"sqlite:///{file.as_posix()}"


def _stock(
    folder: Path,
) -> tuple[SqliteRunStorage, ConsolidatedSqliteEventLogStorage, SqliteScheduleStorage]:
    return (
        SqliteRunStorage.from_local(str(folder)),
        ConsolidatedSqliteEventLogStorage(str(folder)),
        SqliteScheduleStorage.from_local(str(folder)),
    )


def _make_missing(folder: Path) -> None:
    """Each database appears whole, so neither a kill nor a second process finds half of one."""
    for file in (folder / name for name in FILES if not (folder / name).exists()):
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


@cache
def _blank_databases() -> dict[str, bytes]:
    """Made by Dagster itself, which is slow enough to be worth doing once in a process."""
    with tempfile.TemporaryDirectory() as scratch:
        _stock(Path(scratch))
        for name in FILES:
            with closing(sqlite3.connect(Path(scratch, name), isolation_level=None)) as db:
                # Lets pruning hand freed pages back to the disk.
                db.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM; PRAGMA journal_mode=WAL")
        return {name: Path(scratch, name).read_bytes() for name in FILES}
