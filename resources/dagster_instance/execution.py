"""Executing runs and single steps, and handing steps to Celery workers.

It needs the `cluster` extra. Where a step goes is decided in `pipelines.cluster`.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

import dagster as dg
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.events import EngineEventData
from dagster._core.execution.api import (
    create_execution_plan,
    execute_plan_iterator,
    execute_run_iterator,
)
from dagster._core.execution.plan.objects import StepFailureData, UserFailureData
from dagster._core.execution.plan.state import KnownExecutionState
from dagster._core.execution.retries import RetryMode
from dagster._core.executor.in_process import InProcessExecutor
from dagster_celery.core_execution_loop import DELEGATE_MARKER, core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor
from dagster_postgres import PostgresEventLogStorage

_SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class ReadyStep:
    """A step whose upstream steps are done, as the process that directs its run sees it."""

    def __init__(self, run_context: Any, step: Any, known_state: KnownExecutionState) -> None:
        self._context = run_context.for_step(step)
        self.key: str = step.key
        self.known_state = dg.serialize_value(known_state)
        self.instance: dg.DagsterInstance = run_context.instance
        self.job: dg.JobDefinition = run_context.job.get_definition()

    def report(self, message: str, metadata: Mapping[str, str]) -> None:
        dg.DagsterEvent.engine_event(self._context, message, EngineEventData(metadata))

    def fail(self, label: str, cause: str) -> None:
        failure = StepFailureData(None, UserFailureData(label, cause))  # type: ignore[no-untyped-call]
        dg.DagsterEvent.step_failure_event(self._context, failure, cause)


# Takes a run's id, and gives a function that hands a step over. That returns what Dagster polls
# as it would Celery's `AsyncResult`: `ready()`, `revoke()`, and `get()` for the serialized events.
Director = Callable[[str], AbstractContextManager[Callable[[ReadyStep], object]]]


def delegating_executor(name: str, director: Director) -> dg.ExecutorDefinition:
    """Define an executor that hands each step to `director` once the steps before it are done."""

    @dg.executor(name=name)
    def executor(context: dg.InitExecutorContext) -> Any:
        # Workers cannot report to an instance that only this machine has.
        if isinstance(context.instance.event_log_storage, PostgresEventLogStorage):
            return _DelegatingExecutor(director)
        return InProcessExecutor(RetryMode.DISABLED)

    return executor


class _DelegatingExecutor(CeleryExecutor):  # type: ignore[misc]
    def __init__(self, director: Director) -> None:
        # The loop makes a Celery app of its own, only to read its defaults.
        super().__init__(RetryMode.DISABLED, broker="memory://", backend="cache+memory://")
        self._director = director

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        with self._director(plan_context.run_id) as hand_over:
            yield from core_celery_execution_loop(
                plan_context,
                execution_plan,
                lambda _, run, step, *rest: hand_over(ReadyStep(run, step, rest[-1])),
            )


def run_events(
    instance: dg.DagsterInstance, run: dg.DagsterRun, job: dg.JobDefinition
) -> Iterator[dg.DagsterEvent]:
    """Execute a run with its job's own executor, as its events are asked for."""
    return execute_run_iterator(InMemoryJob(job), run, instance)


def report_receipt(
    instance: dg.DagsterInstance, run_id: str, step: str, message: str, metadata: Mapping[str, str]
) -> None:
    """Log that a step has reached a worker, which ends its wait in the UI."""
    data = EngineEventData(metadata, marker_end=DELEGATE_MARKER)
    instance.report_engine_event(message, instance.get_run_by_id(run_id), data, step_key=step)


def execute_step(
    instance: dg.DagsterInstance, run_id: str, step: str, known_state: str, job: dg.JobDefinition
) -> None:
    """Execute one step of a run in this process. `job` holds only the run's selected assets."""
    run = instance.get_run_by_id(run_id)
    assert run is not None
    config = {**run.run_config, **_SILENT}
    known = dg.deserialize_value(known_state, KnownExecutionState)
    plan = create_execution_plan(job, config, [step], known)
    for _ in execute_plan_iterator(plan, InMemoryJob(job), run, instance, run_config=config):
        pass
