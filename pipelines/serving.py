"""Keeping Dagster's UI and daemon running on a home: started, watched, restarted and stopped."""

import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from aftercast import daemon
from aftercast.clock import format_time
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.market.series import FeedDown
from aftercast.store.layout import INSTANCE_FOLDER
from aftercast.store.locks import Busy
from pipelines.dagster_dev import GRACE_SECONDS
from pipelines.instance import instance_folder, packaged_file
from pipelines.loopback import HOST, listen
from pipelines.operations.inbox import inbox_folder
from pipelines.report_server import serving_report
from resources.http import HttpClient

_DAGSTER = [sys.executable, "-m", "pipelines.dagster_dev", "dev"]
_START_SECONDS = 600
_SILENT_SECONDS = 300
_RESTART_PAUSE_SECONDS = 10
_LARGEST_LOG_BYTES = 10 * 2**20
_LOCATIONS = """{workspaceOrError {... on Workspace {locationEntries {
    locationOrLoadError {__typename ... on PythonError {message}}}}}}"""


def log_file(home: Home) -> Path:
    return home.path / INSTANCE_FOLDER / "up.log"


@dataclass
class Server:
    home: Home
    port: int
    # Set it, from a signal handler or another thread, to end `serve`.
    stop: threading.Event
    verbose: bool = False
    # None takes the one after `port`, or a free one if that is in use.
    report_port: int | None = None
    report_url: str = ""

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def serve(self, on_ready: Callable[[str], None], on_trouble: Callable[[str], None]) -> None:
        """Run until stopped. Only a first start that fails is an error: later ones are retried."""
        with self._alone(), self._report():
            # A store that cannot be opened is better said here than on every tick.
            self.home.ledger.close()
            inbox_folder(self.home).mkdir(exist_ok=True)
            started = False
            while not self.stop.is_set():
                with self._dagster() as process:
                    trouble = self._await_start(process)
                    if not trouble and not self.stop.is_set():
                        started = True
                        daemon.beat(self.home.path, self.url)
                        on_ready(self.url)
                        trouble = self._watch(process)
                if trouble and not started:
                    raise AftercastError(f"{trouble} Its log is {log_file(self.home)}.")
                if trouble:
                    on_trouble(f"{trouble} Starting it again; its log is {log_file(self.home)}.")
                    self.stop.wait(_RESTART_PAUSE_SECONDS)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with ExitStack() as held:
            # `status` holds the lock for an instant, to see whether anyone else does.
            for _ in range(5):
                with suppress(Busy):
                    held.enter_context(self.home.lock(daemon.LOCK, wait=False))
                    break
                self.stop.wait(0.1)
            else:
                url = daemon.read_daemon(self.home).url
                where = f", at {url}" if url else ""
                raise AftercastError(f"Aftercast is already up on this home{where}.")
            yield

    @contextmanager
    def _report(self) -> Iterator[None]:
        """Settle both ports, and serve the report, which outlives any restart of Dagster."""
        with listen(self.port, "--port") as probe:
            wanted = self.report_port
            if wanted is None:
                wanted = (self.port + 1) % 2**16 if self.port else 0
            self.port = probe.getsockname()[1]
            try:
                listener = listen(wanted, "--report-port")
            except AftercastError:
                if self.report_port is not None:
                    raise
                listener = listen(0, "--report-port")
        with serving_report(self.home, listener) as self.report_url:
            daemon.note_report_url(self.home.path, self.report_url)
            yield

    @contextmanager
    def _dagster(self) -> Iterator["subprocess.Popen[bytes]"]:
        folder, level = instance_folder(self.home), "info" if self.verbose else "warning"
        command = [*_DAGSTER, "--workspace", str(packaged_file("workspace.yaml"))]
        command += ["--host", HOST, "--port", str(self.port), "--log-level", level]
        with log_file(self.home).open("ab") as log:
            process = subprocess.Popen(
                command,
                # Python looks for modules in the working folder, and the user's may have `assets`.
                cwd=folder,
                env=self._environment(folder),
                stdin=subprocess.PIPE,
                stdout=sys.stderr if self.verbose else log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            _end(process)

    def _environment(self, folder: Path) -> dict[str, str]:
        return os.environ | {
            "DAGSTER_HOME": str(folder),
            "AFTERCAST_HOME": str(self.home.path),
            "AFTERCAST_NOW": format_time(self.home.pinned) if self.home.pinned else "",
            "AFTERCAST_OFFLINE": "1" if self.home.offline else "",
            daemon.URL_VARIABLE: self.url,
            daemon.REPORT_VARIABLE: self.report_url,
            daemon.START_VARIABLE: secrets.token_hex(8),
        }

    def _await_start(self, process: "subprocess.Popen[bytes]") -> str | None:
        """Wait until the UI serves the definitions, and return what went wrong, if anything."""
        with HttpClient("Dagster", self.url) as ui:
            for _ in range(2 * _START_SECONDS):
                if self.stop.wait(0.5):
                    return None
                if process.poll() is not None:
                    return "Dagster stopped while starting."
                with suppress(FeedDown, LookupError, TypeError):
                    answer = ui.send("POST", "graphql", json={"query": _LOCATIONS}).json()
                    location = answer["data"]["workspaceOrError"]["locationEntries"][0]
                    loaded = location["locationOrLoadError"]
                    if loaded["__typename"] != "PythonError":
                        return None
                    return f"Dagster cannot load Aftercast: {loaded['message'].splitlines()[0]}"
        return "Dagster did not start in time."

    def _watch(self, process: "subprocess.Popen[bytes]") -> str | None:
        """Watch Dagster until it is stopped, and return what went wrong, if anything."""
        patience = _SILENT_SECONDS + 2 * self.home.settings.schedule.check_seconds
        first = last = self._heartbeat()
        # Counted rather than timed, so that a laptop's sleep is no silence.
        silent_seconds = 0
        while not self.stop.wait(1):
            if process.poll() is not None:
                return "Dagster stopped."
            beat = self._heartbeat()
            silent_seconds, last = (silent_seconds + 1 if beat == last else 0), beat
            # Sensors that never spoke were turned off in the UI, which a restart cannot undo.
            if silent_seconds > patience and last != first:
                return "Dagster's sensors fell silent."
            with suppress(OSError):
                if log_file(self.home).stat().st_size > _LARGEST_LOG_BYTES:
                    os.truncate(log_file(self.home), 0)
        return None

    def _heartbeat(self) -> int | None:
        with suppress(OSError):
            return daemon.heartbeat_file(self.home.path).stat().st_mtime_ns
        return None


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ask Dagster to stop, by closing its input, then end whatever is left of it."""
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=GRACE_SECONDS + 2)
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
