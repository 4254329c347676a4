"""Timing functions and commands."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

AFTERCAST = str(Path(sysconfig.get_path("scripts")) / "aftercast")
_STOPWATCH = str(Path(__file__).with_name("stopwatch.py"))
# The user's own settings and secrets must not reach a run, and imports must be compiled.
_WITHHELD = ("AFTERCAST_", "DAGSTER_", "PARALLAX_", "TELEGRAM_", "PYTHONDONTWRITEBYTECODE")


def environment() -> dict[str, str]:
    return {name: text for name, text in os.environ.items() if not name.startswith(_WITHHELD)}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int = 0
    # What the function returned, or the command printed.
    result: Any = None


@dataclass(frozen=True)
class Meter:
    # CPU time rather than elapsed time, for a machine that is busy with other work.
    cpu: bool = False
    repeats: int = 3

    def best(self, *measurements: Callable[[], Cost], times: int = 1) -> list[Cost]:
        """The quickest of each. They take turns, so that a slow spell falls on all alike."""
        rounds = [[measure() for measure in measurements] for _ in range(times * self.repeats)]
        return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]

    def call(self, function: Callable[[], Any]) -> Cost:
        clock = time.process_time if self.cpu else time.perf_counter
        began = clock()
        result = function()
        return Cost(clock() - began, result=result)

    def command(self, *words: object, **variables: str) -> Cost:
        line = [sys.executable, "-I", "-S", _STOPWATCH, *map(str, words)]
        # Or the command's first fsync would pay for writing out the home that was just copied.
        os.sync()
        done = subprocess.run(line, env=environment() | variables, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        report = json.loads(done.stdout)
        return Cost(report["cpu" if self.cpu else "elapsed"], report["peak"], report["said"])
