"""Keeping a healthy home green. The UI shows as amber any asset that lacks a partition.

The planner runs only what is owed. That leaves out graders without records, the days before the
first record, and today until its evening.
"""

import hashlib
from collections.abc import Mapping
from datetime import date, datetime

import dagster as dg

from aftercast.engine.progress import take_snapshot
from aftercast.engine.stages import Cadence, Stage
from aftercast.home import Home
from aftercast.registry import STAGES
from assets.metadata import ROWS, WHY_EMPTY, Metadata
from assets.records import report_records
from pipelines import planner
from pipelines.activity import is_running
from pipelines.jobs import run_request
from pipelines.partitions import partition_key, partition_starts
from pipelines.planner import Plan
from resources.dagster_instance.reporting import report_runless
from resources.store import Store

NO_RECORDS = "There was no record for this asset to work on."
BEFORE_RECORDS = "It is before the first record."
# A tick has a minute. The next one carries on.
MOST_A_TICK = 15_000


def ui_upkeep(context: dg.SensorEvaluationContext, store: Store) -> dg.SensorResult:
    """Shows the records' counts, and fills in the partitions for which nothing is owed."""
    instance, loaded = context.instance, context.repository_def
    assert loaded
    with store.open() as home:
        state = _state(home)
        if state == context.cursor:
            return dg.SensorResult(skip_reason="Nothing has changed.")
        report_records(home, instance)
        requests, room, finished = [], MOST_A_TICK, True
        for cadence in Cadence:
            # Asked before planning, since a run that ends in between would leave a stale plan.
            if is_running(home, instance, cadence) or _is_owed(home, cadence):
                finished = False
                continue
            earliest = {
                stage: stage.earliest(home)
                for stage in STAGES
                if stage.cadence is cadence and dg.AssetKey(stage.name) in loaded.assets_defs_by_key
            }
            missing = {s: _missing(home, instance, s) for s in earliest if s.table.columns}
            for stage, starts in missing.items():
                events = _empty_partitions(stage, earliest[stage], starts)[:room]
                report_runless(instance, events)
                room -= len(events)
            if not room:
                finished = False
            elif plan := _present(home, instance, cadence, earliest, missing):
                requests.append(run_request(plan, loaded).with_replaced_attrs(run_key=plan.inputs))
    said = "The UI is up to date." if finished else "More is to come."
    return dg.SensorResult(
        requests, skip_reason=None if requests else said, cursor=state if finished else ""
    )


def _state(home: Home) -> str:
    """Hash all that can call for upkeep, so that most ticks read only a few rows."""
    snapshots = [take_snapshot(home, stage) for stage in STAGES]
    seen = [(each.change_id, each.fingerprint, each.progress) for each in snapshots]
    period = Cadence.SIX_HOURLY.partition_of(home.now())
    return hashlib.sha256(repr((seen, period, home.settings.partitions)).encode()).hexdigest()


def _is_owed(home: Home, cadence: Cadence) -> bool:
    plans = planner.outstanding(home)
    return any(plan.cadence is cadence and plan.reasons != (planner.WAITING,) for plan in plans)


def _missing(home: Home, instance: dg.DagsterInstance, stage: Stage) -> list[datetime]:
    done = instance.get_materialized_partitions(dg.AssetKey(stage.name))
    starts = partition_starts(home, stage.cadence)
    return [start for key, start in starts.items() if key not in done]


def _empty_partitions(
    stage: Stage, earliest: date | None, missing: list[datetime]
) -> list[dg.AssetMaterialization]:
    """Describe the missing partitions that no record reaches."""
    first = earliest and stage.cadence.partition_of(earliest)
    why = dg.MetadataValue.text(BEFORE_RECORDS if first else NO_RECORDS)
    metadata: Metadata = {ROWS: 0, WHY_EMPTY: why}
    key = dg.AssetKey(stage.name)
    return [
        dg.AssetMaterialization(key, None, metadata, partition_key(stage.cadence, start))
        for start in missing
        if not first or start < first
    ]


def _present(
    home: Home,
    instance: dg.DagsterInstance,
    cadence: Cadence,
    earliest: Mapping[Stage, date | None],
    missing: Mapping[Stage, list[datetime]],
) -> Plan | None:
    """Plan a run for the partitions still missing. Its `inputs` differ for each new reason.

    One also follows any filling in, as the UI shows an asset and its checks by its latest event.
    """
    active = {stage: cadence.partition_of(first) for stage, first in earliest.items() if first}
    starts = [at for s, first in active.items() for at in missing.get(s, ()) if at >= first]
    filled = [id for stage in active if (id := _filled_last(instance, stage))]
    if not starts and not filled:
        return None
    end = cadence.partition_of(home.now())
    start, names = min([end, *starts]), tuple(stage.name for stage in active)
    return Plan(cadence, names, start, end, inputs=f"{cadence.name} {start} {end} {filled}")


def _filled_last(instance: dg.DagsterInstance, stage: Stage) -> int | None:
    """Give the id of an asset's latest event, if that is a partition that was filled in."""
    for record in instance.fetch_materializations(dg.AssetKey(stage.name), limit=1).records:
        why = record.asset_materialization and record.asset_materialization.metadata.get(WHY_EMPTY)
        if why and why.value in (NO_RECORDS, BEFORE_RECORDS):
            return record.storage_id
    return None
