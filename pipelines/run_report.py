"""What a run tells whoever started it: its progress, and then its outcome."""

from collections.abc import Callable
from dataclasses import dataclass, field

from aftercast.errors import AftercastError
from pipelines.planner import Plan

# Told the name of each asset as it starts, how many are finished, and how many there are.
Listener = Callable[[str, int, int], None]


@dataclass
class RunReport:
    plans: list[Plan] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # One line for each asset that failed. The others, unless downstream of it, still ran.
    failures: list[str] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failures:
            raise AftercastError("\n".join(self.failures))
