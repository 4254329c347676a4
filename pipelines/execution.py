"""Executing a plan with Dagster, and reading what happened from its events."""

import logging
from collections.abc import Sequence
from itertools import count
from typing import Any

import dagster as dg

from aftercast.home import Home
from assets.metadata import SUMMARY, WARNINGS
from assets.records import report_records
from assets.stage import cause_of
from pipelines.build import build_defs
from pipelines.instance import explaining_history, open_instance
from pipelines.jobs import JOB_NAMES
from pipelines.partitions import range_tags
from pipelines.run_report import Listener, RunReport


class _StepWatcher(logging.Handler):
    """Stands in for Dagster's console log, and passes on only that a step has begun."""

    def __init__(self, listener: Listener | None, total: int) -> None:
        super().__init__()
        self._listener, self._total, self._finished = listener, total, count()

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "dagster_event", None)
        if self._listener and event and (event.is_step_start or _is_handed_over(event)):
            self._listener(event.step_key, next(self._finished), self._total)


def _is_handed_over(event: dg.DagsterEvent) -> bool:
    return bool(event.step_key and event.is_engine_event and event.engine_event_data.marker_start)


def execute(home: Home, report: RunReport, listener: Listener | None, verbose: bool) -> None:
    """Run the report's plans, and add to it what they said."""
    logger = logging.Logger("aftercast.steps")
    logger.addHandler(_StepWatcher(listener, sum(len(plan.assets) for plan in report.plans)))
    quiet = dg.Definitions(loggers={"console": dg.LoggerDefinition(lambda _: logger)})
    defs = build_defs(home) if verbose else dg.Definitions.merge(build_defs(home), quiet)
    config: dict[str, Any] = {} if verbose else {"loggers": {"console": {}}}
    with explaining_history(home), open_instance(home) as instance:
        report_records(home, instance)
        if home.settings.storage.redis:
            from pipelines.cluster.runs import run_on_workers

            for run_id, events in run_on_workers(defs, instance, report.plans, config):
                _read_events(run_id, events, report)
            return
        for plan in report.plans:
            result = defs.resolve_job_def(JOB_NAMES[plan.cadence]).execute_in_process(
                instance=instance,
                asset_selection=[dg.AssetKey(name) for name in plan.assets],
                tags=range_tags(plan),
                run_config=config,
                raise_on_error=False,
            )
            _read_events(result.run_id, result.all_events, report)


def _read_events(run_id: str, events: Sequence[dg.DagsterEvent], report: RunReport) -> None:
    for event in events:
        if event.is_step_materialization:
            metadata = event.step_materialization_data.materialization.metadata
            for name, lines in ((SUMMARY, report.summaries), (WARNINGS, report.warnings)):
                if name in metadata:
                    lines += str(metadata[name].value).splitlines()
        elif event.is_engine_event and WARNINGS in (event.engine_event_data.metadata or {}):
            report.warnings += {str(event.message)} - set(report.warnings)
    failures = [event for event in events if event.is_step_failure]
    hint = " (--verbose shows where)"
    report.failures += [f"{event.step_key} failed: {cause_of(event, hint)}" for event in failures]
    if not failures and not any(event.is_job_success for event in events):
        report.failures.append(f"Run {run_id} did not finish. --verbose shows its log.")
