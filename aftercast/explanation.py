"""Where a number came from, in a form that a terminal, a chat or an agent can show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Explanation:
    """Values are plain: text, numbers, dates, aware times and None."""

    title: str
    # What the user entered.
    record: Mapping[str, Any]
    # The prices used, each with its source.
    bars: Sequence[Mapping[str, Any]]
    # Splits and distributions applied, a sentence each.
    adjustments: Sequence[str]
    # The arithmetic, a line a step.
    steps: Sequence[str]
    # The rule that decided, and what it gave.
    decision: str

    def rows(self) -> list[dict[str, Any]]:
        """Flatten it into rows, in reading order, each naming its `part`."""
        return [
            {"part": "title", "field": None, "value": self.title},
            *({"part": "record", "field": k, "value": value} for k, value in self.record.items()),
            *({"part": "bar", **bar} for bar in self.bars),
            *({"part": "adjustment", "value": text} for text in self.adjustments),
            *({"part": "step", "value": text} for text in self.steps),
            {"part": "decision", "value": self.decision},
        ]
