"""A value that changes on dates, as dated records define it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, TypeVar

from aftercast.clock import DAY

T = TypeVar("T")


@dataclass
class Timeline(Generic[T]):
    """The last word wins: a record replaces whatever earlier ones said from its date on."""

    steps: list[tuple[date, T]] = field(default_factory=list)

    def set(self, since: date, value: T) -> None:
        while self.steps and self.steps[-1][0] >= since:
            self.steps.pop()
        self.steps.append((since, value))

    @property
    def latest(self) -> T | None:
        return self.steps[-1][1] if self.steps else None

    def on(self, day: date) -> T | None:
        return next((value for since, value in reversed(self.steps) if since <= day), None)

    def spans(self) -> Iterator[tuple[date, date, T]]:
        """Each value with its first and last day. The latest lasts until `date.max`."""
        ends = [since - DAY for since, _ in self.steps[1:]]
        for (since, value), end in zip(self.steps, [*ends, date.max], strict=False):
            yield since, end, value
