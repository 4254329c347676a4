"""Telling Dagster about thousands of partitions at once. Its public calls take one at a time."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

import dagster as dg
from dagster._core.events import DagsterEventBatchMetadata, StepMaterializationData
from dagster._core.execution.context.metadata_logging import (
    AssetMetadataHandle,
    OutputMetadataAccumulator,
)
from dagster._core.instance.utils import RUNLESS_JOB_NAME, RUNLESS_RUN_ID


def set_partition_metadata(
    context: dg.AssetExecutionContext, by_partition: Mapping[str, Mapping[str, Any]]
) -> None:
    """Give each of the run's partitions its own metadata.

    `context.add_asset_metadata` lists the whole range at each call, which is quadratic.
    """
    asset = context.asset_key
    context.get_step_execution_context()._metadata_accumulator = OutputMetadataAccumulator(
        per_output_metadata={
            AssetMetadataHandle(asset_key=asset, partition_key=key): metadata
            for key, metadata in by_partition.items()
        }
    )


def report_runless(instance: dg.DagsterInstance, events: Sequence[dg.AssetMaterialization]) -> None:
    """Store materializations that belong to no run, in batches."""
    kind, batch = dg.DagsterEventType.ASSET_MATERIALIZATION.value, str(uuid4())
    for number, event in enumerate(events, 1):
        data = StepMaterializationData(event)
        instance.report_dagster_event(
            dg.DagsterEvent(kind, RUNLESS_JOB_NAME, event_specific_data=data),
            RUNLESS_RUN_ID,
            batch_metadata=DagsterEventBatchMetadata(batch, number == len(events)),
        )


def recall(instance: dg.DagsterInstance, key: str) -> Any:
    """Read what `remember` stored with Dagster's history, or None."""
    return json.loads(instance.daemon_cursor_storage.get_cursor_values({key}).get(key, "null"))


def remember(instance: dg.DagsterInstance, key: str, value: Any) -> None:
    instance.daemon_cursor_storage.set_cursor_values({key: json.dumps(value)})
