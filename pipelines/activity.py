"""Telling whether a run is under way. Dagster's status will not do: a killed run stays started."""

import time

import dagster as dg

from aftercast.engine.stages import Cadence
from aftercast.home import Home
from aftercast.registry import STAGES
from aftercast.store.locks import Busy

_UNFINISHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
# Seconds without an event, while no asset's lock is held. A second run does no harm, so
# waiting for a silent one ends soon; writing it off can take its time.
_WAIT_FOR_START, _WAIT_BETWEEN_STEPS, _WRITE_OFF_AFTER = 90, 30, 600
_GONE = "Its process is gone. A later run does what it left undone."


def is_running(home: Home, instance: dg.DagsterInstance, cadence: Cadence) -> bool:
    """Tell whether assets of this cadence are at work, or a live run may be about to reach them."""
    if _holds_a_lock(home, cadence):
        return True
    names = {dg.AssetKey(stage.name) for stage in STAGES if stage.cadence is cadence}
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        selected = record.dagster_run.asset_selection
        patience = _WAIT_BETWEEN_STEPS if record.start_time else _WAIT_FOR_START
        if (not selected or selected & names) and _silence(instance, record) < patience:
            return True
    return False


def write_off_dead_runs(home: Home, instance: dg.DagsterInstance) -> None:
    """Mark as cancelled the runs whose process is gone, so that the UI tells the truth."""
    unfinished = instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED))
    silent = [record for record in unfinished if _silence(instance, record) > _WRITE_OFF_AFTER]
    if silent and not any(_holds_a_lock(home, cadence) for cadence in Cadence):
        for record in silent:
            instance.report_run_canceled(record.dagster_run, _GONE)


def write_off_launched_runs(instance: dg.DagsterInstance) -> None:
    """Mark as cancelled the runs that ended with the last daemon, so the next need not wait."""
    for run in instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)):
        # A command's own run has no origin, and may well be alive.
        if run.remote_job_origin:
            instance.report_run_canceled(run, _GONE)


def _silence(instance: dg.DagsterInstance, record: dg.RunRecord) -> float:
    events = instance.get_records_for_run(record.dagster_run.run_id, limit=1, ascending=False)
    heard = [event.timestamp for event in events.records] or [record.update_timestamp.timestamp()]
    # An event from the future was timed by a clock that has since stepped back.
    return abs(time.time() - heard[0])


def _holds_a_lock(home: Home, cadence: Cadence) -> bool:
    try:
        for stage in STAGES:
            if stage.cadence is cadence:
                with home.lock(stage.name, wait=False):
                    pass
    except Busy:
        return True
    return False
