"""What every asset shares: the options that follow from its stage, and running that stage.

An asset commits its own rows rather than leaving that to an IO manager, because one lock must
span its reading and its writing.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypedDict

import dagster as dg

from aftercast.engine.commit import run_stage
from aftercast.engine.stages import Stage, Update, Work
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.store.warehouse import SchemaViolation
from assets import metadata
from assets.checks import WarningCheck
from assets.display import Display
from assets.tallies import take_tallies
from resources.dagster_instance.reporting import report_runless, set_partition_metadata
from resources.failures import tracking_failure
from resources.store import Store

Compute = Callable[[Home, Work], Update]
Results = Iterator[dg.MaterializeResult[None] | dg.AssetMaterialization | dg.AssetCheckResult]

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
    check_specs: Sequence[dg.AssetCheckSpec]


def stage_options(stage: Stage) -> StageOptions:
    """Give an asset its stage's inputs as `deps`, and a freshness policy by its cadence.

    The asset warns once one scheduled run is overdue, and fails once two are.
    """
    overdue = stage.cadence.step + _FRESHNESS_GRACE
    freshness = dg.FreshnessPolicy.time_window(overdue + stage.cadence.step, warn_window=overdue)
    return {"deps": [*stage.reads, *stage.samples], "freshness_policy": freshness}


def table_options(stage: Stage, *checks: WarningCheck) -> TableOptions:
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
        "check_specs": [_schema_check(stage), *(check.spec(stage) for check in checks)],
    }


def _schema_check(stage: Stage) -> dg.AssetCheckSpec:
    description = "The rows fit the table's pandera schema; otherwise none is written."
    return dg.AssetCheckSpec("schema", asset=stage.name, blocking=True, description=description)


def materialize(
    context: dg.AssetExecutionContext,
    store: Store,
    display: Display,
    compute: Compute,
    *checks: WarningCheck,
) -> Results:
    """Compute and commit the run's partitions of a table, then show and check it."""
    stage, window = display.stage, context.partition_time_window
    with store.open() as home:
        try:
            update = commit_stage(
                home, stage, window.start, window.end - stage.cadence.step, compute
            )
        except dg.Failure as failure:
            if isinstance(failure.__context__, SchemaViolation):
                cause = {"cause": failure.description}
                yield dg.AssetCheckResult(check_name="schema", passed=False, metadata=cause)
            raise
        for warning in update.warnings:
            context.log.warning(warning)
        results = [check.evaluate(home, update) for check in checks]
        did, checked = metadata.of_run(update), {"rows checked": len(update.rows)}
        del update  # In a backfill its rows are the whole history.
        yield from _show(context, home, display, did)
    yield dg.AssetCheckResult(check_name="schema", passed=True, metadata=checked)
    yield from results


def _show(
    context: dg.AssetExecutionContext, home: Home, display: Display, did: metadata.Metadata
) -> Results:
    """Give a page to each partition of the run and to any other that changed, then the overview."""
    asset, instance, window = context.asset_key, context.instance, context.partition_time_window
    partitions = context.assets_def.partitions_def
    assert isinstance(partitions, dg.TimeWindowPartitionsDefinition)
    step = int(display.stage.cadence.step.total_seconds())
    own = range(int(window.start.timestamp()), int(window.end.timestamp()), step)
    try:
        tallies = take_tallies(home, instance, display)
        existing = range(int(partitions.start.timestamp()), int(home.now().timestamp()) + 1)
        others = sorted(at for at in tallies.changed if at in existing and at not in own)
        whole, pages = metadata.of_contents(home, display, tallies, [*others, *own])
    except AftercastError as error:
        # The update is committed. A damaged file that it did not need must not fail the run.
        whole = {"not shown": str(error)}
    else:
        keys = {at: datetime.fromtimestamp(at, UTC).strftime(partitions.fmt) for at in pages}
        set_partition_metadata(context, {keys[at]: pages[at] for at in own})
        older = [dg.AssetMaterialization(asset, None, pages[at], keys[at]) for at in others]
        report_runless(instance, older)
        tallies.save(instance, display)
    yield dg.MaterializeResult()
    # An asset's overview shows its latest event, so the whole table gets one without a partition.
    overview = dg.AssetMaterialization(asset, metadata=whole | did)
    if "dagster/backfill" not in context.run.tags:
        yield overview
    elif not context.has_partition_key:
        # Dagster fails a backfill whose own run has such an event. After a lone partition,
        # one from outside the run would hide the checks.
        instance.report_runless_asset_event(overview)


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
