"""The report. It shows the present, so unlike the other assets it has no partitions."""

from dataclasses import dataclass

import dagster as dg

from aftercast.catalog import REPORT_STAGE
from aftercast.clock import as_utc
from aftercast.engine.commit import run_stage
from aftercast.engine.stages import BEGINNING
from aftercast.errors import AftercastError
from aftercast.report.update import update_report
from assets import metadata
from assets.factory import StageAsset, freshness
from resources.failures import tracking_failure


@dataclass(frozen=True)
class _ReportAsset(StageAsset):
    def build(self, partitions: dg.TimeWindowPartitionsDefinition) -> dg.AssetsDefinition:
        stage = self.stage

        @dg.asset(
            name=stage.name,
            description=stage.table.description,
            group_name=self.group,
            deps=list(self.deps),
            kinds={"html"},
            required_resource_keys={"store"},
            freshness_policy=freshness(stage.cadence.step),
        )
        def materialize(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
            with context.resources.store.open() as home:
                span = as_utc(BEGINNING), stage.cadence.partition_of(home.now())
                try:
                    with tracking_failure(home, stage.name):
                        update = run_stage(home, stage, *span, lambda _: self.compute(home))
                except AftercastError as error:
                    raise dg.Failure(str(error), allow_retries=False) from None
            shown = {**update.metadata, "alerts raised": len(update.alerts)}
            if update.warnings:
                shown[metadata.WARNINGS] = "\n".join(update.warnings)
            return dg.MaterializeResult(metadata=shown)

        return materialize


_SHOWN = ("counterfactuals", "hypothesis_verdicts", "breaker_evaluations", "attribution_segments")

ASSETS = (_ReportAsset(REPORT_STAGE, update_report, "report", deps=_SHOWN),)
