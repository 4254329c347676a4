"""The report. It shows the present, so unlike the other assets it has no partitions."""

import dagster as dg

from aftercast.clock import as_utc
from aftercast.engine.stages import BEGINNING
from aftercast.registry import REPORT_STAGE, STAGES
from aftercast.report.update import update_report
from assets import metadata
from assets.stage import commit_stage, stage_options
from resources.store import Store

# By default it would depend on every partition, and Dagster would list them all in every run.
_OPTIONS = stage_options(REPORT_STAGE)
_OPTIONS["deps"] = [
    dg.AssetDep(name, partition_mapping=dg.LastPartitionMapping())
    if name in {stage.name for stage in STAGES}
    else name
    for name in (*REPORT_STAGE.reads, *REPORT_STAGE.samples)
]


@dg.asset(group_name="report", kinds={"html"}, **_OPTIONS)
def report(store: Store) -> dg.MaterializeResult[None]:
    """Write the page `report.html` in the home, and raise the Friday digest."""
    with store.open() as home:
        today = REPORT_STAGE.cadence.partition_of(home.now())
        update = commit_stage(home, REPORT_STAGE, as_utc(BEGINNING), today, update_report)
    # The UI would run lines together.
    shown = {
        name: value.replace("\n", " · ") if isinstance(value, str) else value
        for name, value in {**update.metadata, "alerts raised": len(update.alerts)}.items()
    }
    if update.warnings:
        shown[metadata.WARNINGS] = "\n".join(update.warnings)
    return dg.MaterializeResult(metadata=shown)
