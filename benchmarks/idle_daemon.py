"""An idle `aftercast up`, side by side with one that starts the stock `dagster dev`.

All of each side's processes count. Memory is PSS, so that shared libraries count only once.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import dagster as dg

from aftercast.clock import format_time
from benchmarks import homes
from benchmarks.end_to_end import Desk
from benchmarks.meter import environment
from benchmarks.workload import BACKFILLED, DESK
from pipelines.instance import open_instance

_OURS = ["-m", "aftercast_cli"]
_STOCK = [
    "-c",
    "import runpy, sys; from pipelines import instance, serving;"
    "workspace = str(instance.packaged_file('workspace.yaml'));"
    "serving._DAGSTER = [sys.executable, '-m', 'dagster', 'dev', '-w', workspace];"
    "runpy.run_module('aftercast_cli', run_name='__main__')",
]
_SENSORS = ("catch_up", "ui_upkeep", "inbox", "deliver_alerts")
# They tick every 20 seconds, and Dagster looks every 5 for those that are due.
_LONGEST_TICK_GAP = 25
_LONGEST_SETTLING = 1200


@dataclass(frozen=True)
class Usage:
    processes: int
    megabytes: float
    percent_of_a_core: float


def idle_memory(desk: Desk) -> str:
    return _row(desk, "memory (PSS)", "megabytes", "{:.0f} MB", 2 / 3)


def idle_cpu(desk: Desk) -> str:
    return _row(desk, "share of a core", "percent_of_a_core", "{:.2f}%", 1 / 2)


def _row(desk: Desk, what: str, field: str, form: str, at_most: float) -> str:
    what, target = f"`up`, idle: {what}", f"at most {at_most:.2g}×"
    if sys.platform != "linux":
        return f"| {what} | `dagster dev` | measured on Linux only | | {target} | |"
    sides = _measure(desk.graded, 180 if desk.size == DESK else 50)
    ours, stock = (getattr(side, field) for side in sides)
    cells = (
        f"{what}, {sides[0].processes} processes",
        f"`up` with `dagster dev`, {sides[1].processes} processes",
        f"{form.format(ours)} against {form.format(stock)}",
        f"{ours / stock:.2f}×",
        target,
        "yes" if ours / stock <= at_most else "**no**",
    )
    return f"| {' | '.join(cells)} |"


@cache
def _measure(graded: Path, seconds: int) -> list[Usage]:
    with _up(graded, "up", _OURS) as ours, _up(graded, "stock up", _STOCK) as stock:
        for home in (ours, stock):
            _settle(home)
        began, before = time.time(), [_cpu_seconds(home) for home in (ours, stock)]
        time.sleep(seconds)
        usages = [
            Usage(
                len(_processes(home)),
                sum(map(_pss_bytes, _processes(home))) / 1e6,
                100 * (_cpu_seconds(home) - earlier) / (time.time() - began),
            )
            for home, earlier in zip((ours, stock), before, strict=True)
        ]
        for home in (ours, stock):
            _assert_ticking(home, began, seconds)
    return usages


@contextmanager
def _up(graded: Path, name: str, program: list[str]) -> Iterator[Path]:
    home = shutil.copytree(graded, graded.with_name(name))
    words = ["--offline", "--now", format_time(BACKFILLED), "up", "--port", "0"]
    with subprocess.Popen(
        [sys.executable, *program, *words],
        env=environment() | {"AFTERCAST_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            assert process.stdout.readline(), f"`{name}` did not start."
            yield home
        finally:
            process.terminate()
            process.communicate()


def _settle(folder: Path) -> None:
    """Wait until `ui_upkeep` has filled in the partitions, and its runs have ended."""
    deadline = time.monotonic() + _LONGEST_SETTLING
    with homes.opened(folder, BACKFILLED) as home, open_instance(home) as instance:
        while not (
            any(t.skip_reason == "Nothing has changed." for t in _ticks(instance, "ui_upkeep")[:1])
            and all(run.is_finished for run in instance.get_runs())
        ):
            assert time.monotonic() < deadline, f"`{folder.name}` never came to rest."
            time.sleep(2)


def _assert_ticking(folder: Path, began: float, seconds: int) -> None:
    """Check that each sensor kept its pace, and that none failed or found work."""
    with homes.opened(folder, BACKFILLED) as home, open_instance(home) as instance:
        for sensor in _SENSORS:
            ticks = [t.status.value for t in _ticks(instance, sensor) if t.timestamp > began]
            assert len(ticks) >= seconds // _LONGEST_TICK_GAP - 1, (folder.name, sensor, ticks)
            assert set(ticks) <= {"SKIPPED", "STARTED"}, (folder.name, sensor, ticks)


def _ticks(instance: dg.DagsterInstance, sensor: str) -> list:
    """List a sensor's ticks, newest first."""
    states = (each for each in instance.all_instigator_state() if each.instigator_name == sensor)
    return [t for s in states for t in instance.get_ticks(s.instigator_origin_id, s.selector_id)]


def _processes(home: Path) -> list[Path]:
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"AFTERCAST_HOME={home}\0".encode() in file.read_bytes():
                found.append(file.parent)
    return found


def _cpu_seconds(home: Path) -> float:
    """Add up user and system time, with that of children which have ended."""
    stats = ((each / "stat").read_text().rpartition(")")[2].split() for each in _processes(home))
    return sum(int(ticks) for fields in stats for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def _pss_bytes(process: Path) -> int:
    return 1024 * int(re.search(r"^Pss: +(\d+)", (process / "smaps_rollup").read_text(), re.M)[1])
