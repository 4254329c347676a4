"""A Celery worker that carries out steps, one at a time, in its own process."""

import os
import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext, suppress
from typing import Any

import dagster as dg
from celery.exceptions import SecurityWarning

from aftercast.errors import AftercastError
from aftercast.home import Home
from pipelines.build import build_defs
from pipelines.cluster import steps
from pipelines.cluster.broker import ASSISTING, SILENCE_SECONDS, TASK, Broker, BrokerDown
from pipelines.cluster.steps import DECLINED, WORKER, Order
from pipelines.instance import open_instance
from resources.dagster_instance.execution import execute_step

# Celery's objection to root is about pickled messages, and these are JSON.
warnings.filterwarnings("ignore", category=SecurityWarning)


class Worker:
    def __init__(self, home: Home, tell: Callable[[str], None]) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self._home, self._tell = home, tell
        # Opened first, since a new home has no id before, and the queue is named after it.
        home.ledger.close()
        self._broker = Broker(home)
        self._asset, self._announcing = "", threading.Lock()

    def serve(self) -> None:
        """Carry out steps until Ctrl-C or SIGTERM, which let the step in hand finish."""
        app = self._broker.celery()
        with open_instance(self._home) as instance, ThreadPoolExecutor(1) as aside, self._present():
            # On the main thread, Dagster would take the signals over and fail the step.
            def step(**order: Any) -> None:
                aside.submit(self._take, Order(**order), instance).result()

            def assist(**order: Any) -> None:
                aside.submit(self._take, Order(**order), instance, assisting=True).result()

            app.task(step, name=TASK)
            app.task(assist, name=ASSISTING)
            self._tell(f"Worker {self.name} is ready. Ctrl-C stops it.")
            options = {"without_mingle": True, "without_gossip": True, "without_heartbeat": True}
            # The solo pool takes no order that it cannot begin, and leaves no child if killed.
            app.Worker(pool="solo", concurrency=1, quiet=True, **options).start()

    def _take(self, order: Order, instance: dg.DagsterInstance, assisting: bool = False) -> None:
        try:
            # Opened afresh, so that changed settings are seen.
            home = Home.open(self._home.path, order.now, order.offline or self._home.offline)
            with closing(home), nullcontext() if assisting else home.lock(order.lock):
                if not steps.is_wanted(home, order, instance):
                    return
                if assisting:
                    self._assist(home, order)
                else:
                    self._work(home, order, instance)
        except AftercastError as error:
            self._tell(f"{order.step} was not done: {error}")
        finally:
            self._announce("")

    def _work(self, home: Home, order: Order, instance: dg.DagsterInstance) -> None:
        label = f"{order.step} of run {order.run_id[:8]}"
        if steps.fingerprint(home, order.step) != order.fingerprint:
            steps.acknowledge(order, instance, DECLINED, self.name)
            self._tell(f"Declined {label}: the version, folders or settings differ from the run's.")
            return
        run = instance.get_run_by_id(order.run_id)
        assert run is not None
        whole = build_defs(home).get_repository_def().get_job(run.job_name)
        job = whole.get_subset(
            asset_selection=run.asset_selection, asset_check_selection=run.asset_check_selection
        )
        steps.acknowledge(order, instance, WORKER, self.name)
        self._announce(order.step)
        self._tell(f"Began {label}.")
        execute_step(instance, order.run_id, order.step, order.known_state, job)
        self._tell(f"Ended {label}.")

    def _assist(self, home: Home, order: Order) -> None:
        """Do parts of a step that another worker answers for."""
        assist = steps.SPLIT[order.step].assist
        if assist and steps.fingerprint(home, order.step) == order.fingerprint:
            self._announce(f"{order.step} (assisting)")
            assist(home)

    def _announce(self, asset: str | None = None) -> None:
        with self._announcing, suppress(BrokerDown):
            self._asset = self._asset if asset is None else asset
            self._broker.announce(self.name, self._asset)

    @contextmanager
    def _present(self) -> Iterator[None]:
        self._broker.announce(self.name, self._asset)
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(SILENCE_SECONDS / 6):
                self._announce()

        heart = threading.Thread(target=beat, daemon=True)
        heart.start()
        try:
            yield
        finally:
            stop.set()
            heart.join()
            with suppress(BrokerDown):
                self._broker.withdraw(self.name)
