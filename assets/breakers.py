"""Theses, the metrics of their holdings, and how their breakers stood each day."""

import dagster as dg

from aftercast.breakers.evaluation.charts import status_chart
from aftercast.breakers.evaluation.unknown import unknown_breakers
from aftercast.breakers.evaluation.update import update_evaluations, update_metrics
from aftercast.breakers.schemas import THESES
from aftercast.breakers.stages import EVALUATIONS_STAGE, METRICS_STAGE
from aftercast.engine.stages import Update
from aftercast.home import Home
from assets.checks import Problem, nothing_waiting
from assets.display import Display
from assets.metadata import of_table
from assets.stage import Results, materialize, table_options
from resources.store import Store

theses = dg.AssetSpec(
    "theses",
    description="Holdings, why they are held, and their breakers.",
    group_name="records",
    metadata=of_table(THESES),
)

METRICS = Display(
    METRICS_STAGE,
    ("instrument_id", "trend_state", "close", "rsi", "drawdown_pct", "fair_value_gap_pct", "date"),
    "No holding's exchange traded on this day, or nothing was held.",
)
EVALUATIONS = Display(
    EVALUATIONS_STAGE,
    ("instrument_id", "status", "breaker_id", "value", "trend_state", "streak", "date", "why"),
    "No holding's exchange traded on this day, or no automatic breaker was in force.",
    counted="status",
    chart=status_chart,
)


def _unknown(home: Home, _: Update) -> list[Problem]:
    fix = "Supply what it lacks, such as a fair value. `aftercast doctor` tests the feeds."
    return [Problem(cause, fix) for cause in unknown_breakers(home)]


ALL_PRICED = nothing_waiting(METRICS_STAGE)
ALL_KNOWN = nothing_waiting(EVALUATIONS_STAGE, _unknown)


@dg.asset(group_name="breakers", **table_options(METRICS_STAGE, ALL_PRICED))
def holding_metrics(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Compute every metric of every holding. A partition has those of that day's close."""
    yield from materialize(context, store, METRICS, update_metrics, ALL_PRICED)


@dg.asset(group_name="breakers", **table_options(EVALUATIONS_STAGE, ALL_KNOWN))
def breaker_evaluations(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Give each breaker its streak and status, and grade the overrides.

    A partition has each automatic breaker as it stood at that day's close.
    """
    yield from materialize(context, store, EVALUATIONS, update_evaluations, ALL_KNOWN)
