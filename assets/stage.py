"""What every asset shares: the options that follow from its stage, and running that stage.

An asset commits its own rows rather than leaving that to an IO manager, because one lock must
span its reading and its writing.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, TypedDict

import dagster as dg

from aftercast.engine.commit import run_stage
from aftercast.engine.stages import Stage, Update, Work
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.store.warehouse import SchemaViolation
from assets import metadata
from resources.failures import tracking_failure
from resources.store import Store

Compute = Callable[[Home, Work], Update]
Results = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]

_FRESHNESS_GRACE = timedelta(hours=2)

# These are in beta. Dagster's version is bounded, so a user need not hear of it.
warnings.filterwarnings("ignore", "Parameter `(backfill_policy|allow_nonexistent)", dg.BetaWarning)


class StageOptions(TypedDict):
    deps: Sequence[str | dg.AssetDep]
    freshness_policy: dg.FreshnessPolicy


class TableOptions(StageOptions):
    kinds: set[str]
    metadata: dict[str, Any]
    backfill_policy: dg.BackfillPolicy
    output_required: bool


def stage_options(stage: Stage) -> StageOptions:
    """Give an asset its stage's inputs as `deps`, and a freshness policy by its cadence.

    The asset warns once one scheduled run is overdue, and fails once two are.
    """
    overdue = stage.cadence.step + _FRESHNESS_GRACE
    freshness = dg.FreshnessPolicy.time_window(overdue + stage.cadence.step, warn_window=overdue)
    return {"deps": [*stage.reads, *stage.samples], "freshness_policy": freshness}


def table_options(stage: Stage) -> TableOptions:
    """Give the options of an asset that is a table. `build_defs` adds the home's partitions."""
    # A table that it only samples is of the other cadence, whose partitions may start later.
    loosely = dg.TimeWindowPartitionMapping(allow_nonexistent_upstream_partitions=True)
    samples = [dg.AssetDep(name, partition_mapping=loosely) for name in stage.samples]
    return {
        **stage_options(stage),
        "deps": [*stage.reads, *samples],
        "kinds": {"parquet"},
        "metadata": metadata.of_table(stage.table),
        "backfill_policy": dg.BackfillPolicy.single_run(),
        # A failed schema check comes without a materialization.
        "output_required": False,
    }


def schema_check(stage: Stage) -> dg.AssetCheckSpec:
    description = "The rows fit the table's pandera schema; otherwise none is written."
    return dg.AssetCheckSpec("schema", asset=stage.name, blocking=True, description=description)


def materialize(
    context: dg.AssetExecutionContext, store: Store, stage: Stage, compute: Compute
) -> Results:
    """Compute and commit the run's partitions of a table, and report its schema check."""
    window = context.partition_time_window
    with store.open() as home:
        try:
            update = commit_stage(
                home, stage, window.start, window.end - stage.cadence.step, compute
            )
        except dg.Failure as failure:
            if isinstance(failure.__context__, SchemaViolation):
                yield dg.AssetCheckResult(passed=False, description=failure.description)
            raise
        shared, latest = metadata.of_update(home, stage.table, update)
    for warning in update.warnings:
        context.log.warning(warning)
    # A result's metadata is copied to every partition of a range, so the rest goes on one.
    context.add_asset_metadata(latest, partition_key=context.partition_key_range.end)
    checked = dg.AssetCheckResult(passed=True, metadata={"rows checked": len(update.rows)})
    yield dg.MaterializeResult(metadata=shared, check_results=[checked])


def commit_stage(
    home: Home, stage: Stage, start: datetime, end: datetime, compute: Compute
) -> Update:
    """Run the stage, and turn a foreseen error into a failure without a traceback."""
    try:
        with tracking_failure(home, stage.name):
            return run_stage(home, stage, start, end, lambda work: compute(home, work))
    except AftercastError as error:
        raise dg.Failure(str(error), allow_retries=False) from None


def cause_of(step_failure: dg.DagsterEvent, hint: str = "") -> str:
    """Give a foreseen failure's own message, or else the error's first line and the hint."""
    failure = step_failure.step_failure_data
    if failure.user_failure_data:
        return str(failure.user_failure_data.description)
    message = (failure.error.cause or failure.error).message if failure.error else ""
    return message.strip().partition("\n")[0] + hint
