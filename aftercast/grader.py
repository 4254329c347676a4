"""All that the rest of Aftercast knows of a grader. `registry` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from aftercast.engine.stages import Stage
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.section import Content, Hint
from aftercast.store.counting import RecordCount
from aftercast.store.schema import Table
from aftercast.weekly import WeekPart, WeekScope

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class View:
    """A table as users see it, the same in commands, in `sql` and in the Python API."""

    table: Table
    read: "Callable[[Home], pd.DataFrame]"


@dataclass(frozen=True)
class Difference:
    """A stored result that computing it again does not give."""

    table: str
    subject: str
    detail: str
    # True when the result fits the prices it was computed from, and those were revised since.
    revision: bool = False
    # The command that replaces it, if neither a run nor a repair would.
    fix: str | None = None


class Grader(ABC):
    """A grader's declaration.

    The planner reads the attributes every minute, so a grader's `grader.py` must load without
    pandas. Each method imports what it needs when it is called.
    """

    # Also the name of its template, and its anchor on the report page.
    name: str
    # Its heading on that page, and what stands there while it has nothing to show.
    title: str
    hint: Hint
    # The asset that stands for its records, and the topic under which their changes are noted.
    records: str
    # In the order they run.
    stages: Sequence[Stage]
    # The stored tables that `section` and `week` read.
    section_reads: Sequence[str]
    alert_kinds: Sequence[str] = ()

    @abstractmethod
    def views(self) -> Sequence[View]:
        """List its public tables."""

    @abstractmethod
    def section(self, home: Home) -> Content:
        """Read what its part of the report page shows."""

    @abstractmethod
    def count_records(self, home: Home) -> RecordCount:
        """Count its records, without the voided ones."""

    @abstractmethod
    def recompute(self, home: Home) -> Sequence[Difference]:
        """Find the stored results that the records and the prices do not give."""

    def look_ahead(self, home: Home, most_dates: int | None) -> Sequence[Difference]:
        """Find the stored results that prices cut off at their own date do not give.

        It is asked only of results that `recompute` agrees with. None means every date.
        """
        return ()

    def week(self, home: Home, scope: WeekScope) -> WeekPart:
        """Give its part of the weekly review and of Friday's digest, as of the home's clock."""
        return WeekPart()

    def price_needs(self, home: Home, now: datetime) -> Sequence[Need]:
        """List the daily prices that its records call for, warm-up included."""
        return ()
