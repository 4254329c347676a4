"""Directing a command's runs at the same time, so that workers have both cadences to work on."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import dagster as dg

from aftercast.engine.stages import Cadence
from aftercast.registry import REPORT_STAGE
from pipelines.jobs import JOB_NAMES
from pipelines.partitions import range_tags
from pipelines.planner import Plan
from resources.dagster_instance.execution import run_events


def run_on_workers(
    defs: dg.Definitions,
    instance: dg.DagsterInstance,
    plans: Sequence[Plan],
    config: Mapping[str, Any],
) -> Iterator[tuple[str, list[dg.DagsterEvent]]]:
    """Run the plans side by side, and the report after them. Yield each run's id and events."""
    report, last = REPORT_STAGE.name, []
    # Creating a run of years takes seconds, and the daily one has the longest chain of steps.
    plans = sorted(plans, key=lambda plan: plan.cadence is not Cadence.DAILY)
    if len(plans) > 1:
        last = [replace(plan, assets=(report,)) for plan in plans if report in plan.assets]
        plans = [replace(p, assets=tuple(a for a in p.assets if a != report)) for p in plans]
    for run_id, events in _side_by_side(defs, instance, [p for p in plans if p.assets], config):
        last = last if any(event.is_job_success for event in events) else []
        yield run_id, events
    yield from _side_by_side(defs, instance, last, config)


def _side_by_side(
    defs: dg.Definitions,
    instance: dg.DagsterInstance,
    plans: Sequence[Plan],
    config: Mapping[str, Any],
) -> Iterator[tuple[str, list[dg.DagsterEvent]]]:
    runs: dict[str, Future[list[dg.DagsterEvent]]] = {}
    try:
        for plan in plans:
            job = defs.resolve_job_def(JOB_NAMES[plan.cadence])
            keys = frozenset(map(dg.AssetKey, plan.assets))
            run = instance.create_run_for_job(
                job.get_subset(asset_selection=keys),
                run_config=config,
                tags=range_tags(plan),
                asset_selection=keys,
            )
            runs[run.run_id] = _in_background(run_events(instance, run, job))
        for run_id, events in runs.items():
            yield run_id, events.result()
    except KeyboardInterrupt:
        for run_id in runs:
            if (stopped := instance.get_run_by_id(run_id)) and not stopped.is_finished:
                instance.report_run_canceled(stopped, "It was interrupted.")
        raise


def _in_background(events: Iterator[dg.DagsterEvent]) -> Future[list[dg.DagsterEvent]]:
    """Collect events on a daemon thread, since a pool's threads would outlast Ctrl-C."""
    future: Future[list[dg.DagsterEvent]] = Future()

    def collect() -> None:
        try:
            future.set_result(list(events))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=collect, daemon=True).start()
    return future
