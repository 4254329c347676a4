"""Making a Dagster asset of a stage, so that every asset validates, commits and reports alike.

An asset commits its own rows rather than leaving that to an IO manager, because one lock must
span its reading and its writing.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import dagster as dg

from aftercast.engine.commit import run_stage
from aftercast.engine.stages import Stage, Update, Work
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.store.schema import Table
from aftercast.store.warehouse import SchemaViolation
from assets import metadata
from resources.failures import tracking_failure

SCHEMA_CHECK = "schema"


@dataclass(frozen=True)
class StageAsset:
    stage: Stage
    # Called with the home, the work, and each of `resources` by name.
    compute: Callable[..., Update]
    group: str
    deps: Sequence[str] = ()
    # The outside services that it uses, each built from the home.
    resources: Mapping[str, Callable[[Home], Any]] = field(default_factory=dict)
    # Whether a home has this asset at all.
    enabled: Callable[[Home], bool] = lambda home: True

    def resource_definitions(self) -> dict[str, dg.ResourceDefinition]:
        """Each resource is its builder, so that a client is made only by a step that runs."""
        return {
            name: dg.ResourceDefinition.hardcoded_resource(build, _first_line(build.__doc__))
            for name, build in self.resources.items()
        }

    def build(self, partitions: dg.TimeWindowPartitionsDefinition) -> dg.AssetsDefinition:
        table = self.stage.table
        check = dg.AssetCheckSpec(
            SCHEMA_CHECK,
            asset=table.name,
            blocking=True,
            description="The rows fit the table's pandera schema; otherwise none is written.",
        )

        # `backfill_policy` is in beta. Dagster's version is bounded, so a user need not hear of it.
        with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
            as_asset = dg.asset(
                name=table.name,
                description=table.description,
                group_name=self.group,
                deps=list(self.deps),
                kinds={"parquet"},
                partitions_def=partitions,
                backfill_policy=dg.BackfillPolicy.single_run(),
                check_specs=[check],
                metadata={"dagster/column_schema": metadata.column_schema(table)},
                required_resource_keys={"store", *self.resources},
                output_required=False,
                freshness_policy=freshness(self.stage.cadence.step),
            )

        @as_asset
        def materialize(context: dg.AssetExecutionContext) -> Iterator[Any]:
            yield from self._materialize(context)

        return materialize

    def _materialize(self, context: dg.AssetExecutionContext) -> Iterator[Any]:
        window, step = context.partition_time_window, self.stage.cadence.step
        with context.resources.store.open() as home:

            def compute(work: Work) -> Update:
                clients = {name: getattr(context.resources, name)(home) for name in self.resources}
                return self.compute(home, work, **clients)

            try:
                with tracking_failure(home, self.stage.name):
                    update = run_stage(home, self.stage, window.start, window.end - step, compute)
            except AftercastError as error:
                if isinstance(error, SchemaViolation):
                    yield dg.AssetCheckResult(passed=False, description=str(error))
                raise dg.Failure(str(error), allow_retries=False) from None
            shared, latest = metadata.of_update(home, self.stage.table, update)
        for warning in update.warnings:
            context.log.warning(warning)
        # A result's metadata is copied to every partition of a range, so the rest goes on one.
        context.add_asset_metadata(latest, partition_key=context.partition_key_range.end)
        checked = dg.AssetCheckResult(passed=True, metadata={"rows checked": len(update.rows)})
        yield dg.MaterializeResult(metadata=shared, check_results=[checked])


def records_asset(
    name: str, group: str, description: str, table: Table | None = None
) -> dg.AssetSpec:
    """The user's own records, which no run makes: an external asset."""
    schema = {"dagster/column_schema": metadata.column_schema(table)} if table else None
    return dg.AssetSpec(name, description=description, group_name=group, metadata=schema)


def cause_of(step_failure: dg.DagsterEvent, hint: str = "") -> str:
    """Our own message if the failure was foreseen, else the error's first line and the hint."""
    failure = step_failure.step_failure_data
    if failure.user_failure_data:
        return str(failure.user_failure_data.description)
    message = (failure.error.cause or failure.error).message if failure.error else ""
    return message.strip().partition("\n")[0] + hint


def freshness(step: timedelta) -> dg.FreshnessPolicy:
    """A warning once one scheduled run is overdue, and a failure once two are."""
    grace = timedelta(hours=2)
    return dg.FreshnessPolicy.time_window(fail_window=2 * step + grace, warn_window=step + grace)


def _first_line(text: str | None) -> str | None:
    return text.strip().splitlines()[0] if text else None
