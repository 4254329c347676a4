"""The one place where Dagster's definitions are put together, for the UI, `run` and tests."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from aftercast.engine.stages import Cadence
from aftercast.home import Home
from assets import attribution, breakers, hypotheses, market, mirror, report, skips
from assets.factory import StageAsset
from pipelines.cluster import require_cluster
from pipelines.jobs import build_jobs
from pipelines.partitions import partitions_of
from pipelines.schedules import build_schedules
from pipelines.sensors import build_sensors
from resources.store import Store

_DOMAINS = (market, skips, hypotheses, breakers, attribution, mirror, report)


def build_defs(home: Home, overrides: Mapping[str, Any] | None = None) -> dg.Definitions:
    """The definitions for a home. `overrides` replace resources by name."""
    declared: list[object] = [asset for domain in _DOMAINS for asset in domain.ASSETS]
    records = [asset for asset in declared if isinstance(asset, dg.AssetSpec)]
    stages = [asset for asset in declared if isinstance(asset, StageAsset) and asset.enabled(home)]
    partitions = {cadence: partitions_of(home, cadence) for cadence in Cadence}
    jobs = build_jobs([asset.stage for asset in stages])
    resources: dict[str, Any] = {"store": Store.of(home)}
    for asset in stages:
        resources |= asset.resource_definitions()
    return dg.Definitions(
        assets=[*records, *(asset.build(partitions[asset.stage.cadence]) for asset in stages)],
        jobs=list(jobs.values()),
        schedules=build_schedules(home, jobs),
        sensors=build_sensors(home, jobs),
        resources={**resources, **(overrides or {})},
        executor=_executor(home),
    )


def _executor(home: Home) -> dg.ExecutorDefinition:
    if not home.settings.storage.redis:
        # A process per step would spend far longer on imports than on the work.
        return dg.in_process_executor
    require_cluster("`storage.redis`")
    from pipelines.cluster.executor import workers_executor

    return workers_executor(Store.of(home))
