"""The library's side of an asset: what it is asked to do, and what it hands back.

A result is a function of the records, the prices and the date. So a stage may always compute
more than it was asked to; `Work` only tells it how little is enough.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from typing import TYPE_CHECKING, Any

from aftercast.clock import DAY_DONE_AFTER, as_utc
from aftercast.store.changes import Change
from aftercast.store.outbox import Alert
from aftercast.store.schema import Scope, Table

if TYPE_CHECKING:
    import pandas as pd
    import sqlalchemy as sa

    from aftercast.home import Home

# Earlier than any price or record, and still a date that pandas, Arrow and SQL all take.
BEGINNING = date(1900, 1, 1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Cadence(Enum):
    """How time is cut into partitions, each named by its start."""

    # A check is made at the start of its partition.
    SIX_HOURLY = (timedelta(hours=6), timedelta(0))
    # A day is done at 22:00 UTC, once every exchange has closed. Last, as it ends with the report.
    DAILY = (timedelta(days=1), DAY_DONE_AFTER)

    def __init__(self, step: timedelta, done_after: timedelta) -> None:
        self.step = step
        self.done_after = done_after

    def partition_of(self, moment: date) -> datetime:
        return _EPOCH + (as_utc(moment) - _EPOCH) // self.step * self.step

    def last_done(self, now: datetime) -> datetime:
        return self.partition_of(now - self.done_after)


@dataclass(frozen=True)
class Stage:
    table: Table
    cadence: Cadence
    # The records and tables that it reads, by their assets' names. A change to any outdates it.
    reads: tuple[str, ...]
    # The date or time of the first record it serves. None: no records, so it need not run.
    # The planner calls this and `fingerprint` every minute: keep them cheap, and pandas out.
    earliest: "Callable[[Home], date | None]"
    # What else its results depend on, such as settings. A different `repr` outdates them all.
    fingerprint: "Callable[[Home], object]" = lambda home: None
    # Tables that it reads as they stand, and that change too often to outdate it each time.
    samples: tuple[str, ...] = ()
    # Does some of its work beside it, on another worker. The stage does whatever that leaves.
    assist: "Callable[[Home], None] | None" = None
    # Whether there is such work yet.
    has_parts: "Callable[[Home], bool]" = lambda home: True

    @property
    def name(self) -> str:
        return self.table.name


@dataclass(frozen=True)
class Work:
    """One run of a stage.

    A run that reaches the present is `current`: besides its partitions it must redo whatever
    `changes` outdate, however old, because they are marked as seen afterwards. A backfill of
    the past is not current, and keeps to its partitions.
    """

    now: datetime
    # The starts of the first and the last partition. The last is never after `now`.
    start: datetime
    end: datetime
    current: bool
    # On a current run: no stored result can be trusted (a first run, new settings, a repair).
    everything: bool = False
    changes: Sequence[Change] = ()

    def since(self, topic: str, subjects: Collection[int] | None = None) -> date | None:
        """Give the earliest date that changes outdate for any of these subjects, if they do."""
        if self.everything:
            return BEGINNING
        return min(
            (
                change.since
                for change in self.changes
                if change.topic == topic
                and (subjects is None or change.subject is None or change.subject in subjects)
            ),
            default=None,
        )


@dataclass
class Update:
    """What a stage computed. All of it is committed in one transaction, or none."""

    # Rows to store. Each replaces the stored row with its key.
    rows: "pd.DataFrame"
    # Stored rows to remove first.
    clears: Sequence[Scope] = ()
    alerts: Sequence[Alert] = ()
    # What this outdates downstream. If none is about its own table, any new row outdates it all.
    changes: Sequence[Change] = ()
    # New rows for tables of the ledger that only this stage adds to. They are written first.
    appends: "Callable[[sa.Connection], None] | None" = None
    # Any other writes to the ledger.
    ledger: "Callable[[sa.Connection], None] | None" = None
    # Sentences for the user: what was done, and what needs a look.
    summary: str | None = None
    warnings: Sequence[str] = ()
    # Why work is left that trying again may finish. `run` always retries; sensors back off.
    waiting: str | None = None
    # When time alone may change a result, if that comes before the next partition is done.
    wake_at: datetime | None = None
    # For the UI: charts of `aftercast.charts` by their titles, and plain numbers or text.
    charts: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, float | str] = field(default_factory=dict)
