"""Where Dagster keeps a home's runs, events and ticks on one machine: three SQLite files."""

import inspect
import logging
import sqlite3
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self

import dagster as dg
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlEventLogStorage
from dagster._core.storage.legacy_storage import CompositeStorage
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from dagster._serdes import ConfigurableClassData

# The private methods that `event_log` calls or replaces, with their parameters.
_METHODS = {
    "_event_to_row": ["self", "event"],
    "_store_asset_event_tags": ["self", "conn", "events", "event_ids"],
    "_store_asset_event": ["self", "conn", "event", "event_id"],
    "_has_asset_key_col_on_connection": ["self", "conn", "column_name"],
    "store_event_batch": ["self", "events"],
    "index_transaction": ["self"],
}


@cache
def internals_are_known() -> bool:
    """Tell whether this Dagster is built as the fast event log expects, and warn once if not."""
    try:
        # These lean on internals, so importing them is the first test.
        import resources.dagster_instance.event_log
        import resources.dagster_instance.pruning
        import resources.dagster_instance.tables  # noqa: F401

        known = all(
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
    ) -> Self:
        folder = storage_folder(config_value["base_dir"])
        # Batches need RETURNING.
        if internals_are_known() and sqlite3.sqlite_version_info >= (3, 35):
            from resources.dagster_instance.tables import open_files

            return cls(*open_files(folder), inst_data=inst_data)
        return cls(
            SqliteRunStorage.from_local(str(folder)),
            ConsolidatedSqliteEventLogStorage(str(folder)),
            SqliteScheduleStorage.from_local(str(folder)),
            inst_data=inst_data,
        )
