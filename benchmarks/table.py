"""The table's rows, judged against their targets and written as Markdown."""

import os
import platform
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from benchmarks.meter import Cost

HEADING = "| What | Against | Times | Ratio | Target | Met |\n|---|---|---|---|---|---|"
_GB = 1e9


@dataclass(frozen=True)
class Row:
    what: str
    against: str
    ours: Cost
    theirs: Cost
    # One of the two: how many times faster it must be, or how many times as long it may take.
    faster: float | None = None
    at_most: float | None = None
    under_gb: float | None = None

    def __str__(self) -> str:
        ratio = self.ours.seconds / self.theirs.seconds
        if self.faster:
            shown, target = f"{_figure(1 / ratio)}× faster", f"{self.faster:g}× faster"
            met = 1 / ratio >= self.faster
        else:
            shown, target = f"{_figure(ratio)}×", f"at most {self.at_most:g}×"
            met = ratio <= self.at_most
        if self.under_gb:
            shown += f", {self.ours.peak_bytes / _GB:.2f} GB"
            target += f", under {self.under_gb:g} GB"
            met = met and self.ours.peak_bytes < self.under_gb * _GB
        times = f"{_duration(self.ours.seconds)} against {_duration(self.theirs.seconds)}"
        cells = (self.what, self.against, times, shown, target, "yes" if met else "**no**")
        return f"| {' | '.join(cells)} |"


def machine() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            processor = named[1]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / _GB
    libraries = ", ".join(f"{name} {version(name)}" for name in ("dagster", "pandas", "numpy"))
    return (
        f"{os.cpu_count()} cores of {processor}, {memory:.0f} GB, {platform.system()}; "
        f"Python {platform.python_version()}, {libraries}"
    )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _duration(seconds: float) -> str:
    return f"{_figure(seconds)} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"
