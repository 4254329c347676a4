"""The one place where Dagster's definitions are put together, for the UI, `run` and tests."""

import os

import dagster as dg

import assets
from aftercast.daemon import REPORT_VARIABLE
from aftercast.engine.stages import Cadence
from aftercast.home import Home
from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.registry import GRADERS, STAGES
from aftercast.report.page import PAGE_FILE
from pipelines.cluster import require_cluster
from pipelines.jobs import build_jobs
from pipelines.partitions import partitions_of
from pipelines.schedules import build_schedules
from pipelines.sensors import build_sensors
from resources.feeds.resource import Feeds
from resources.graphiti.resource import GraphitiResource
from resources.store import Store
from resources.telegram.resource import TelegramResource


def build_defs(home: Home) -> dg.Definitions:
    """Gather every module of `assets`, with this home's partitions, schedules and resources."""
    left_out = [] if home.settings.graphiti.url else [MIRROR_STAGE.name]
    stages = [stage for stage in STAGES if stage.name not in left_out]
    by_cadence = {cadence: partitions_of(home, cadence) for cadence in Cadence}
    partitions = {stage.name: by_cadence[stage.cadence] for stage in stages if stage.table.columns}
    declared = [
        asset
        for asset in dg.load_assets_from_package_module(assets, include_specs=True)
        if isinstance(asset, dg.AssetSpec | dg.AssetsDefinition)
        and asset.key.to_user_string() not in left_out
    ]

    def for_this_home(spec: dg.AssetSpec) -> dg.AssetSpec:
        spec = spec.replace_attributes(partitions_def=partitions.get(spec.key.to_user_string()))
        return _linked_to_report(home, spec)

    jobs = build_jobs(stages)
    return dg.Definitions(
        assets=dg.map_asset_specs(for_this_home, declared),
        jobs=list(jobs.values()),
        schedules=build_schedules(home, jobs),
        sensors=build_sensors(home, jobs),
        resources={
            "store": Store.of(home),
            "feeds": Feeds(),
            "telegram": TelegramResource(),
            "graphiti": GraphitiResource(),
        },
        executor=_executor(home),
    )


def _linked_to_report(home: Home, spec: dg.AssetSpec) -> dg.AssetSpec:
    """Link an asset to its part of the report. The address can change, so no event holds it."""
    if not (address := os.environ.get(REPORT_VARIABLE)):
        path = dg.MetadataValue.path(home.path / PAGE_FILE)
        return spec.merge_attributes(metadata={"report": path})
    # A grader's assets are in the group of its name.
    parts = {grader.name: grader.name for grader in GRADERS} | {"market": "health"}
    by_records = {grader.records: grader.name for grader in GRADERS}
    anchor = parts.get(spec.group_name or "") or by_records.get(spec.key.to_user_string())
    url = f"{address.rstrip('/')}/" + (f"#{anchor}" if anchor else "")
    return spec.replace_attributes(
        description=f"{spec.description}\n\n[See it in the report]({url})"
    ).merge_attributes(metadata={"report": dg.MetadataValue.url(url)})


def _executor(home: Home) -> dg.ExecutorDefinition:
    if not home.settings.storage.redis:
        # A process per step would spend far longer on imports than on the work.
        return dg.in_process_executor
    require_cluster("`storage.redis`")
    from pipelines.cluster.executor import workers_executor

    return workers_executor(Store.of(home))
