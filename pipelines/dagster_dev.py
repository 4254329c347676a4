"""Dagster's UI and daemon, as `aftercast up` and `make dev` start them.

Under `up` they end when their standard input does. That happens even if `up` is killed outright,
so nothing outlives it.
"""

import argparse
import asyncio
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress

import uvicorn

from aftercast.home import Home
from pipelines.activity import write_off_launched_runs
from pipelines.instance import open_instance, packaged_file
from pipelines.loopback import HOST, listen
from pipelines.serving import GRACE_SECONDS
from pipelines.ui_guard import refusing_foreigners
from resources.dagster_instance.services import Services, running_services


class _WebServer(uvicorn.Server):
    def __init__(self, services: Services) -> None:
        app = refusing_foreigners(services.ui)
        super().__init__(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
        self._services = services

    async def main_loop(self) -> None:
        """Wake once a second, where uvicorn does ten times, and see that the rest still runs."""
        while not await self.on_tick(0):
            await asyncio.sleep(1)
            try:
                await asyncio.to_thread(self._services.check)
            except Exception:
                # Ctrl-C reaches the code server too, which may be the first to end.
                if not self.should_exit:
                    raise


def serve(port: int, log_level: str) -> None:
    """Serve until interrupted."""
    with (
        listen(port, "DAGSTER_WEBSERVER_PORT") as listener,
        running_services(packaged_file("workspace.yaml"), log_level) as services,
        suppress(KeyboardInterrupt),
    ):
        print(f"Dagster's UI is at http://{HOST}:{listener.getsockname()[1]}", flush=True)
        _WebServer(services).run([listener])


def _serve_under_up(port: int, log_level: str) -> None:
    threading.Thread(target=_stop_at_end_of_input, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        # Makes Dagster's databases under the lock that a `run` started just now would also take.
        with closing(Home.open()) as home, open_instance(home) as instance:
            write_off_launched_runs(instance)
        serve(port, log_level)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        _end_everything()


def _stop_at_end_of_input(lifeline: int) -> None:
    os.read(lifeline, 1)
    signal.raise_signal(signal.SIGINT)
    time.sleep(GRACE_SECONDS)
    _end_everything()


def _end_everything() -> None:
    # Dagster lets runs outlive it. They are safe to kill, and are done again on the next start.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=os.environ.get("DAGSTER_WEBSERVER_PORT", 3000))
    parser.add_argument("--log-level", default="info")
    parser.add_argument("--under-up", action="store_true", help="end when standard input does")
    options = parser.parse_args()
    # A shell starts background jobs with interrupts ignored, and children inherit that.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    (_serve_under_up if options.under_up else serve)(options.port, options.log_level)
