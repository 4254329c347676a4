"""Theses, the metrics of their holdings, and how their breakers stood each day."""

import dagster as dg

from aftercast.breakers.evaluation.update import update_evaluations, update_metrics
from aftercast.breakers.schemas import THESES
from aftercast.breakers.stages import EVALUATIONS_STAGE, METRICS_STAGE
from assets.metadata import of_table
from assets.stage import Results, materialize, schema_check, table_options
from resources.store import Store

theses = dg.AssetSpec(
    "theses",
    description="Holdings, why they are held, and their breakers.",
    group_name="records",
    metadata=of_table(THESES),
)


@dg.asset(
    group_name="breakers", check_specs=[schema_check(METRICS_STAGE)], **table_options(METRICS_STAGE)
)
def holding_metrics(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Compute every metric of every holding, on each of its trading days."""
    yield from materialize(context, store, METRICS_STAGE, update_metrics)


@dg.asset(
    group_name="breakers",
    check_specs=[schema_check(EVALUATIONS_STAGE)],
    **table_options(EVALUATIONS_STAGE),
)
def breaker_evaluations(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Give each breaker its streak and status for each day, and grade the overrides."""
    yield from materialize(context, store, EVALUATIONS_STAGE, update_evaluations)
