"""Handing a run's steps to workers, and seeing each one through even if its worker dies.

Different assets write different tables, under different locks, so they compute at the same time.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import dagster as dg
from celery.exceptions import TaskRevokedError

from aftercast.home import Home
from aftercast.skips.stages import COUNTERFACTUAL_STAGE
from aftercast.store.locks import Busy
from assets.metadata import WARNINGS
from pipelines.cluster import steps
from pipelines.cluster.broker import ASSISTING, URGENT, USUAL, Broker, BrokerDown
from pipelines.cluster.steps import DECLINED, WORKER, History, Order
from resources.dagster_instance.execution import ReadyStep, delegating_executor, execute_step
from resources.store import Store

# A step that so many workers died of, say for lack of memory, is not given to another.
MOST_DEATHS = 3
# An order that has left the queue and is not begun within this time is sent again.
RESEND_SECONDS = 15
_MOST_SENDINGS = 6
# Skips far outnumber other records, so a large run ends no sooner than these, which go first.
_LONGEST_CHAIN = {
    COUNTERFACTUAL_STAGE.name,
    *COUNTERFACTUAL_STAGE.reads,
    *COUNTERFACTUAL_STAGE.samples,
}
# Runs side by side take turns at whatever this process must compute itself.
_computing_here = threading.Lock()


def workers_executor(store: Store) -> dg.ExecutorDefinition:
    @contextmanager
    def direct(run_id: str) -> Iterator[Callable[[ReadyStep], _Delegated]]:
        with store.open() as home, closing(Broker(home)) as broker:

            def hand_over(step: ReadyStep) -> _Delegated:
                fingerprint = steps.fingerprint(home, step.key)
                order = Order(
                    run_id, step.key, step.known_state, store.now, store.offline, fingerprint
                )
                return _Delegated(home, broker, step, order)

            with home.lock(steps.run_lock(run_id)):
                yield hand_over

    return delegating_executor("workers", direct)


class _Delegated:
    """A step that was handed over. Each poll sends it again, or does it here, if it must."""

    def __init__(self, home: Home, broker: Broker, step: ReadyStep, order: Order) -> None:
        self._home, self._broker, self._step, self._order = home, broker, step, order
        self._sent_at: list[float] = []
        self._priority = URGENT if order.step in _LONGEST_CHAIN else USUAL
        self._deaths = 0
        self._revoked = self._wants_help = False
        self.ready()

    def revoke(self) -> None:
        self._revoked = True

    def ready(self) -> bool:
        with suppress(Busy), self._home.lock(self._order.lock, wait=False):
            history = self._history()
            if history.has_ended or self._revoked:
                return True
            self._follow_up(history)
        with suppress(BrokerDown):
            self._ask_for_help()
        return False

    def get(self) -> list[str]:
        history = self._history()
        if not history.has_ended:
            raise TaskRevokedError
        return [dg.serialize_value(event) for event in (*self._result(history), *history.events)]

    def _follow_up(self, history: History) -> None:
        """Send, take over or fail a step that has not ended and that nobody is working on."""
        begun, declined = history.named(WORKER), history.named(DECLINED)
        died = len(begun) > self._deaths
        self._deaths = len(begun)
        if self._deaths >= MOST_DEATHS:
            cause = f"Its workers died, one after another: {', '.join(begun)}."
            self._step.fail("workers died", cause)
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
                    self._send()
                return
        except BrokerDown as error:
            why = str(error)
        self._warn(f"{why} This machine does the work instead.")
        self._do_it_here()

    def _send(self) -> None:
        self._broker.send(vars(self._order), priority=self._priority)
        self._sent_at.append(time.monotonic())
        self._wants_help = self._order.step in steps.SPLIT

    def _ask_for_help(self) -> None:
        """Ask every other worker to assist, once a step that was sent has parts to give."""
        if self._wants_help and steps.SPLIT[self._order.step].has_parts(self._home):
            self._wants_help = False
            for _ in range(len(self._broker.workers()) - 1):
                self._broker.send(vars(self._order), ASSISTING, self._priority)

    def _has_gone_astray(self) -> bool:
        return time.monotonic() - self._sent_at[-1] > RESEND_SECONDS and not self._broker.queued()

    def _do_it_here(self) -> None:
        step = self._step
        with _computing_here:
            steps.acknowledge(self._order, step.instance, WORKER, socket.gethostname())
            execute_step(step.instance, self._order.run_id, step.key, step.known_state, step.job)

    def _history(self) -> History:
        return History.of(self._order, self._step.instance)

    def _result(self, history: History) -> list[dg.DagsterEvent]:
        """Fetch the step's last materialization, which holds what it has to tell the user."""
        found = dg.AssetRecordsFilter(
            dg.AssetKey(self._order.step),
            after_storage_id=history.records[0].storage_id,
            before_storage_id=history.records[-1].storage_id,
        )
        records = self._step.instance.fetch_materializations(found, limit=1).records
        own = [record for record in records if record.run_id == self._order.run_id]
        return [record.event_log_entry.get_dagster_event() for record in own]

    def _warn(self, text: str) -> None:
        self._step.report(text, {WARNINGS: text})
