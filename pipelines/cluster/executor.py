"""Dagster's Celery executor, made to outlast its workers.

Its loop hands out each step once the steps before it are done. Different assets write different
tables, under different locks, so they compute at the same time.
"""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import dagster as dg
from celery.exceptions import TaskRevokedError
from dagster._core.events import EngineEventData
from dagster._core.execution.plan.objects import StepFailureData, UserFailureData
from dagster._core.execution.retries import RetryMode
from dagster._core.executor.in_process import InProcessExecutor
from dagster_celery.core_execution_loop import core_celery_execution_loop
from dagster_celery.executor import CeleryExecutor
from dagster_postgres import PostgresEventLogStorage

from aftercast.home import Home
from aftercast.store.locks import Busy
from assets.metadata import WARNINGS
from pipelines.cluster import steps
from pipelines.cluster.broker import Broker, BrokerDown
from pipelines.cluster.steps import DECLINED, WORKER, History, Order
from resources.store import Store

# A step that so many workers died of, say for lack of memory, is not given to another.
MOST_DEATHS = 3
# An order that has left the queue and is not begun within this time is sent again.
RESEND_SECONDS = 15
_MOST_SENDINGS = 6
# Runs side by side take turns at whatever this process must compute itself.
_computing_here = threading.Lock()


def workers_executor(store: Store) -> dg.ExecutorDefinition:
    @dg.executor(name="workers")
    def workers(context: dg.InitExecutorContext) -> Any:
        # Workers cannot report to an instance that only this machine has.
        if isinstance(context.instance.event_log_storage, PostgresEventLogStorage):
            return _WorkersExecutor(store)
        return InProcessExecutor(RetryMode.DISABLED)

    return workers


class _WorkersExecutor(CeleryExecutor):  # type: ignore[misc]
    def __init__(self, store: Store) -> None:
        # The loop makes a Celery app of its own, only to read its defaults.
        super().__init__(RetryMode.DISABLED, broker="memory://", backend="cache+memory://")
        self._store = store

    def execute(self, plan_context: Any, execution_plan: Any) -> Iterator[dg.DagsterEvent]:
        store = self._store
        with store.open() as home, closing(Broker(home)) as broker:

            def submit(_: Any, run: Any, step: Any, *rest: Any) -> _Delegated:
                known, outlook = dg.serialize_value(rest[-1]), steps.outlook(home, step.key)
                order = Order(run.run_id, step.key, known, store.now, store.offline, outlook)
                return _Delegated(home, broker, run.for_step(step), order)

            with home.lock(steps.run_lock(plan_context.run_id)):
                yield from core_celery_execution_loop(plan_context, execution_plan, submit)


class _Delegated:
    """A step that was handed over, in the shape of the Celery result that the loop polls."""

    def __init__(self, home: Home, broker: Broker, context: Any, order: Order) -> None:
        self._home, self._broker, self._context, self._order = home, broker, context, order
        self._sent_at: list[float] = []
        self._deaths = 0
        self._revoked = False
        self.ready()

    def revoke(self) -> None:
        self._revoked = True

    def ready(self) -> bool:
        with suppress(Busy), self._home.lock(self._order.lock, wait=False):
            history = self._history()
            if history.has_ended or self._revoked:
                return True
            self._follow_up(history)
        return False

    def get(self) -> list[str]:
        history = self._history()
        if not history.has_ended:
            raise TaskRevokedError
        return [dg.serialize_value(event) for event in (*self._result(history), *history.events)]

    def _follow_up(self, history: History) -> None:
        """The step has not ended, and nobody is at work on it."""
        begun, declined = history.named(WORKER), history.named(DECLINED)
        died = len(begun) > self._deaths
        self._deaths = len(begun)
        if self._deaths >= MOST_DEATHS:
            self._fail(f"Its workers died, one after another: {', '.join(begun)}.")
            return
        if died:
            self._warn(f"{begun[-1]} died while working on {self._order.step}, which starts again.")
        try:
            if declined:
                why = f"{declined[-1]} has another version, other folders or other settings."
            elif not self._broker.workers() or len(self._sent_at) >= _MOST_SENDINGS:
                why = "No worker answers. `aftercast cluster worker` starts one."
            else:
                if died or not self._sent_at or self._has_gone_astray():
                    self._broker.send(vars(self._order))
                    self._sent_at.append(time.monotonic())
                return
        except BrokerDown as error:
            why = str(error)
        self._warn(f"{why} This machine does the work instead.")
        self._do_it_here()

    def _has_gone_astray(self) -> bool:
        return time.monotonic() - self._sent_at[-1] > RESEND_SECONDS and not self._broker.queued()

    def _do_it_here(self) -> None:
        with _computing_here:
            steps.sign(self._order, self._context.instance, WORKER, socket.gethostname())
            steps.carry_out(self._order, self._context.job.get_definition(), self._context.instance)

    def _history(self) -> History:
        return History.of(self._order, self._context.instance)

    def _result(self, history: History) -> list[dg.DagsterEvent]:
        """The step's last materialization, which holds what it has to tell the user."""
        found = dg.AssetRecordsFilter(
            dg.AssetKey(self._order.step),
            after_storage_id=history.records[0].storage_id,
            before_storage_id=history.records[-1].storage_id,
        )
        records = self._context.instance.fetch_materializations(found, limit=1).records
        own = [record for record in records if record.run_id == self._order.run_id]
        return [record.event_log_entry.get_dagster_event() for record in own]

    def _warn(self, text: str) -> None:
        dg.DagsterEvent.engine_event(self._context, text, EngineEventData({WARNINGS: text}))

    def _fail(self, cause: str) -> None:
        failure = StepFailureData(None, UserFailureData("workers died", cause))  # type: ignore[no-untyped-call]
        dg.DagsterEvent.step_failure_event(self._context, failure, cause)
