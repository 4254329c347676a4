"""A grader's part of the weekly review: what it is asked, and what it answers."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aftercast.drilldown import Ref
from aftercast.engine.stages import Cadence
from aftercast.weeks import Week


@dataclass(frozen=True)
class WeekScope:
    """The week under review. The home that comes with it has its clock pinned to `end`."""

    week: Week
    # When the week ended, or now if it has not.
    end: dt.datetime
    # Records entered later are left out. This is how importing history brings no old digests.
    entered_by: dt.datetime
    # For the digest, which shows no listings: a grader may spare itself the work.
    short: bool = False
    # Whether to give each part's `context`. The report page has the longer record anyway.
    context: bool = True

    @property
    def start(self) -> dt.datetime:
        """Give the end of the week before. What happened at that very time belongs to that one."""
        return self.week.starts_after

    @property
    def last_day(self) -> dt.date:
        """Give the latest day that is done by `end`."""
        return Cadence.DAILY.last_done(self.end).date()


@dataclass(frozen=True)
class WeekItem:
    """One skip, breaker, event or the like. An unknown figure is None or NaN."""

    subject: str
    date: dt.date | None = None
    status: str | None = None
    move_pct: float | None = None
    excess_pct: float | None = None
    text: str | None = None
    # How a skip's plan went, in words, and its result in R.
    plan: str | None = None
    plan_r: float | None = None
    # What it opens onto in the report.
    opens: Ref | None = None


@dataclass(frozen=True)
class Listing:
    # Names its rows in JSON and CSV, so it is public.
    kind: str
    heading: str
    # The fields of its items to show, each with its column's heading.
    columns: Mapping[str, str]
    # The most notable first, since a long listing is cut short.
    items: Sequence[WeekItem]
    # Whether its figures may still change.
    provisional: bool = False


@dataclass(frozen=True)
class WeekPart:
    """What a grader says of a week. Without a summary or a warning, it is left out."""

    # The week in a few lines.
    summary: Sequence[str] = ()
    listings: Sequence[Listing] = ()
    # What could not be told, and why, so that it is not taken for a quiet week.
    warnings: Sequence[str] = ()
    # Lines to end with: the longer record that one week is to be read against.
    context: Sequence[str] = ()
    # Whether anything happened. That, or a warning, gives the week a digest.
    eventful: bool = False
