"""The instance that `dagster.yaml` names, so that `run`, `up` and `dagster dev` all store alike."""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy as sa
from dagster._core.instance.ref import InstanceRef
from dagster._serdes import ConfigurableClassData

from aftercast.daemon import LOG_LEVEL_VARIABLE
from aftercast.settings.reader import read_settings
from aftercast.store.layout import INSTANCE_FOLDER, SETTINGS_FILE
from aftercast.store.ownership import ID_FILE
from resources.dagster_instance.local_storage import internals_are_known

# For benchmarks and comparisons: set to 1 before a home's first run, and Dagster stores its history
# as it does out of the box. The two keep separate files, so use one or the other on a home.
STOCK_VARIABLE = "AFTERCAST_STOCK_EVENT_LOG"
BATCH_SIZE = 1000
_ENDINGS = (dg.DagsterEventType.RUN_SUCCESS, dg.DagsterEventType.RUN_FAILURE)


def _stock_is_wanted() -> bool:
    return os.environ.get(STOCK_VARIABLE) == "1"


def _is_on_postgres(folder: Path) -> bool:
    """Tell whether this is the instance folder of a home on Postgres, and not a checkout's."""
    home = folder.parent
    if folder.name != INSTANCE_FOLDER or not (home / ID_FILE).exists():
        return False
    return read_settings(home / SETTINGS_FILE).storage.postgres is not None


class Instance(dg.DagsterInstance):
    @classmethod
    def config_schema(cls) -> dict[str, Any]:
        return {}

    @staticmethod
    def config_defaults(base_dir: str) -> Mapping[str, ConfigurableClassData | None]:
        """Choose the storage. `dagster.yaml` cannot, as it does not know its own folder."""
        defaults = InstanceRef.config_defaults(base_dir)
        if _is_on_postgres(Path(base_dir)):
            storage = "resources.dagster_instance.postgres_storage", "SharedStorage"
        elif _stock_is_wanted():
            return defaults
        else:
            storage = "resources.dagster_instance.local_storage", "LocalStorage"
        config = json.dumps({"base_dir": base_dir}, ensure_ascii=False)
        return {**defaults, "storage": ConfigurableClassData(*storage, config)}

    def _get_event_batch_size(self) -> int:
        return self._batch_size

    @cached_property
    def _batch_size(self) -> int:
        return super()._get_event_batch_size() or (0 if _stock_is_wanted() else BATCH_SIZE)

    @property
    def python_log_level(self) -> str | None:
        """Give the level from which a run prints. Its events are stored whatever the level."""
        return super().python_log_level or os.environ.get(LOG_LEVEL_VARIABLE)

    def get_yaml_python_handlers(self) -> Sequence[logging.Handler]:
        # Dagster sets Python's logging up anew for each run and step, even with nothing to set.
        # That deadlocks with a run that is logging on another thread.
        return super().get_yaml_python_handlers() if self.get_settings("python_logs") else []

    def report_dagster_event(self, dagster_event: dg.DagsterEvent, *rest: Any, **more: Any) -> None:
        # A check covers a whole run. Dagster plans it for each partition, and those never finish.
        if dagster_event.event_type == dg.DagsterEventType.ASSET_CHECK_EVALUATION_PLANNED:
            planned = dagster_event.asset_check_planned_data
            once = type(planned)(asset_key=planned.asset_key, check_name=planned.check_name)
            dagster_event = dagster_event._replace(event_specific_data=once)
        super().report_dagster_event(dagster_event, *rest, **more)

    def handle_new_event(self, event: dg.EventLogEntry, **options: Any) -> None:
        super().handle_new_event(event, **options)
        # Here, so that it happens whoever launched the run: a command, a schedule or the UI.
        if event.dagster_event_type in _ENDINGS and not _stock_is_wanted():
            self._prune()

    def _prune(self) -> None:
        if not internals_are_known():
            return
        from resources.dagster_instance.pruning import prune

        try:
            prune(self)
        except sa.exc.SQLAlchemyError as error:
            logging.getLogger("aftercast").warning("Old runs were not pruned: %s", error.args[0])
