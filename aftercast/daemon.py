"""Whether schedules and sensors are running on a home. They say so themselves, in a small file."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from aftercast.clock import real_now
from aftercast.files import replace_file
from aftercast.home import Home
from aftercast.store.layout import INSTANCE_FOLDER
from aftercast.store.locks import Busy

# Held by `aftercast up` for as long as it lives.
LOCK = "up"
# How `aftercast up` tells its sensors where the UI is.
URL_VARIABLE = "AFTERCAST_DAEMON_UI"
# How `aftercast up` tells the assets where it serves the report.
REPORT_VARIABLE = "AFTERCAST_DAEMON_REPORT"
# Differs each time that `aftercast up` starts Dagster.
START_VARIABLE = "AFTERCAST_DAEMON_START"
_REPORT_FILE = "report-url"
_SLACK = timedelta(minutes=2)


@dataclass(frozen=True)
class Daemon:
    alive: bool
    seen_at: datetime | None = None
    url: str | None = None


def heartbeat_file(home_folder: Path) -> Path:
    return home_folder / INSTANCE_FOLDER / "heartbeat"


def beat(home_folder: Path, url: str | None) -> None:
    file = heartbeat_file(home_folder)
    file.parent.mkdir(exist_ok=True)
    replace_file(file, json.dumps({"url": url}).encode())


def note_report_url(home_folder: Path, url: str) -> None:
    (home_folder / INSTANCE_FOLDER).mkdir(exist_ok=True)
    replace_file(home_folder / INSTANCE_FOLDER / _REPORT_FILE, url.encode())


def report_url(home: Home) -> str | None:
    """Give the address at which `aftercast up` is serving the report, if it is."""
    file = home.path / INSTANCE_FOLDER / _REPORT_FILE
    return file.read_text() if file.exists() and _is_up(home) else None


def read_daemon(home: Home) -> Daemon:
    file = heartbeat_file(home.path)
    try:
        seen_at = datetime.fromtimestamp(file.stat().st_mtime, UTC)
        url = json.loads(file.read_text())["url"]
    except (OSError, ValueError, LookupError, TypeError):
        return Daemon(alive=False)
    expected_within = 2 * timedelta(seconds=home.settings.schedule.check_seconds) + _SLACK
    # A plain `dagster dev` has no URL here and takes no lock, so only its silence tells.
    alive = real_now() - seen_at < expected_within and (url is None or _is_up(home))
    return Daemon(alive, seen_at, url if alive else None)


def _is_up(home: Home) -> bool:
    try:
        with home.lock(LOCK, wait=False):
            return False
    except Busy:
        return True
