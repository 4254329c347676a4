"""The report. It shows the present, so unlike the other assets it has no partitions."""

import dagster as dg

from aftercast.clock import as_utc
from aftercast.engine.stages import BEGINNING
from aftercast.registry import REPORT_STAGE
from aftercast.report.update import update_report
from assets import metadata
from assets.stage import commit_stage, stage_options
from resources.store import Store


@dg.asset(group_name="report", kinds={"html"}, **stage_options(REPORT_STAGE))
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
