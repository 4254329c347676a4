"""The instance that `dagster.yaml` names, so that `run`, `up` and `dagster dev` all store alike."""

import json
import os
from collections.abc import Mapping
from typing import Any

import dagster as dg
from dagster._core.instance.ref import InstanceRef
from dagster._serdes import ConfigurableClassData

# For benchmarks and comparisons: set to 1 before a home's first run, and Dagster stores its history
# as it does out of the box. The two keep separate files, so use one or the other on a home.
STOCK_VARIABLE = "AFTERCAST_STOCK_EVENT_LOG"
BATCH_SIZE = 1000


def _stock_is_wanted() -> bool:
    return os.environ.get(STOCK_VARIABLE) == "1"


class Instance(dg.DagsterInstance):
    @classmethod
    def config_schema(cls) -> dict[str, Any]:
        return {}

    @staticmethod
    def config_defaults(base_dir: str) -> Mapping[str, ConfigurableClassData | None]:
        """Chooses the storage here, since `dagster.yaml` cannot name the folder that it is in."""
        defaults = InstanceRef.config_defaults(base_dir)
        if _stock_is_wanted():
            return defaults
        config = json.dumps({"base_dir": base_dir}, ensure_ascii=False)
        storage = ConfigurableClassData("resources.dagster_storage", "LocalStorage", config)
        return {**defaults, "storage": storage}

    def _get_event_batch_size(self) -> int:
        return super()._get_event_batch_size() or (0 if _stock_is_wanted() else BATCH_SIZE)
