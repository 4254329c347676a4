"""Forgetting old runs, whose charts and logs would add hundreds of megabytes a year.

Dagster colours a partition by its latest materialization. So that one event stays, without its
charts and previews, and belonging to no run.
"""

import sqlite3
from collections.abc import Sequence

import dagster as dg
import sqlalchemy as sa
from dagster._core.events import StepMaterializationData
from dagster._core.instance.utils import RUNLESS_JOB_NAME, RUNLESS_RUN_ID
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable as checks
from dagster._core.storage.event_log.schema import AssetEventTagsTable as tags
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable as log

from aftercast.store.ledger import batches

# Schedules and upkeep make six runs a day. Counting runs bounds the size whatever the clock says.
KEPT_RUNS = 150
# Old runs go this many at a time, so that most runs pay only for a count.
SLACK = 25
# Counts stay, and so does a sentence such as why a partition is empty.
_LONGEST_KEPT = 300

_MATERIALIZATION = dg.DagsterEventType.ASSET_MATERIALIZATION.value


def prune(instance: dg.DagsterInstance) -> None:
    """Delete all but the newest runs. It is safe to interrupt, since their events go first."""
    storage = instance.event_log_storage
    if not isinstance(storage, SqlEventLogStorage) or instance.get_runs_count() < KEPT_RUNS + SLACK:
        return
    for run_ids in batches(instance.get_run_ids()[KEPT_RUNS:][::-1], 2 * SLACK):
        with storage.index_transaction() as conn:
            _delete_events(conn, run_ids)
            _strip_events(conn, run_ids)
        for run_id in run_ids:
            instance.run_storage.delete_run(run_id)
    with storage.index_connection() as conn:
        if isinstance(file := conn.connection.driver_connection, sqlite3.Connection):
            file.executescript("PRAGMA incremental_vacuum")


def _delete_events(conn: sa.Connection, run_ids: Sequence[str]) -> None:
    """Delete these runs' events, except materializations that no later one has replaced."""
    later, is_result = log.alias(), log.c.dagster_event_type == _MATERIALIZATION
    newer = sa.exists().where(
        later.c.asset_key == log.c.asset_key,
        later.c.dagster_event_type == _MATERIALIZATION,
        later.c.id > log.c.id,
    )
    replaced = newer.where(later.c.partition == log.c.partition) | (
        log.c.partition.is_(None) & newer.where(later.c.partition.is_(None))
    )
    outdated = sa.and_(log.c.run_id.in_([*run_ids, RUNLESS_RUN_ID]), is_result, replaced)
    conn.execute(tags.delete().where(tags.c.event_id.in_(sa.select(log.c.id).where(outdated))))
    conn.execute(log.delete().where(outdated))
    is_other = log.c.dagster_event_type.is_distinct_from(_MATERIALIZATION)
    conn.execute(log.delete().where(log.c.run_id.in_(run_ids), is_other))
    conn.execute(checks.delete().where(checks.c.run_id.in_(run_ids)))


def _strip_events(conn: sa.Connection, run_ids: Sequence[str]) -> None:
    left = sa.select(log.c.id).where(log.c.run_id.in_(run_ids))
    for ids in batches(conn.scalars(left).all(), 1000):
        stored = conn.execute(sa.select(log.c.id, log.c.event).where(log.c.id.in_(ids)))
        rows = [{"row": row.id, "event": _stripped(row.event)} for row in stored]
        this = log.c.id == sa.bindparam("row")
        conn.execute(log.update().where(this).values(run_id=RUNLESS_RUN_ID, step_key=None), rows)


def _stripped(stored: str) -> str:
    entry = dg.deserialize_value(stored, dg.EventLogEntry)
    old = entry.get_dagster_event().step_materialization_data.materialization
    brief = {
        name: value
        for name, value in old.metadata.items()
        if isinstance(value.value, int | str) and len(str(value.value)) <= _LONGEST_KEPT
    }
    bare = dg.AssetMaterialization(old.asset_key, None, brief, old.partition, old.tags)
    event = dg.DagsterEvent(
        _MATERIALIZATION, RUNLESS_JOB_NAME, event_specific_data=StepMaterializationData(bare)
    )
    entry = entry._replace(run_id=RUNLESS_RUN_ID, job_name=None, step_key=None)
    return dg.serialize_value(entry._replace(dagster_event=event))
