"""The weekly review: each grader's part, as it stood when the week ended."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import pandas as pd

from aftercast.clock import as_utc, naive, readable_time
from aftercast.engine.progress import take_snapshot
from aftercast.errors import AftercastError
from aftercast.grader import Grader
from aftercast.home import Home
from aftercast.registry import GRADERS
from aftercast.store.schema import Column, Table
from aftercast.store.tables.core import feed_health
from aftercast.weekly import WeekPart, WeekScope
from aftercast.weeks import Week

# A scheduled run has this long to happen before its absence counts.
_GRACE = timedelta(hours=2)
_LINES = {"warning": "warnings", "summary": "summary", "context": "context"}

WEEK_ROWS = Table(
    "week",
    "The weekly review, a row for each line or item.",
    (
        Column("week", "date", "The week's Friday."),
        Column("as_of", "time", "When the week ended, or now if it has not."),
        Column("grader", "text", "Null for a warning that concerns them all.", nullable=True),
        Column("kind", "text", "`warning`, `summary`, `context`, or the listing that it is in."),
        Column("subject", "text", "The skip, breaker, hypothesis or view.", nullable=True),
        Column("date", "date", "The day that it is about.", nullable=True),
        Column("status", "text", "Its class, status or result.", nullable=True),
        Column("move_pct", "number", "For a skip, from the trade's side.", nullable=True),
        Column("excess_pct", "number", "Against the benchmark, or neutral.", nullable=True),
        Column("provisional", "flag", "Whether its window is still open."),
        Column("text", "text", "The line, or the rest of the item in words.", nullable=True),
        Column("plan", "text", "How a skip's plan ended, or how it stands.", nullable=True),
        Column("plan_r", "number", "That plan's result in R.", nullable=True),
    ),
)


@dataclass(frozen=True)
class WeekReview:
    scope: WeekScope
    # Only the graders that have something to say.
    parts: Sequence[tuple[Grader, WeekPart]]
    # What puts every part in doubt.
    warnings: Sequence[str]

    @property
    def eventful(self) -> bool:
        """Tell whether anything happened, or may have: a week with a warning is not quiet."""
        return any(part.eventful or part.warnings for _, part in self.parts)

    def rows(self) -> pd.DataFrame:
        """Flatten it into `WEEK_ROWS`. Warnings and summaries lead, so a first page has them."""
        rows: list[dict[str, Any]] = [{"kind": "warning", "text": text} for text in self.warnings]
        for kind, field in _LINES.items():
            rows += [
                {"grader": grader.name, "kind": kind, "text": text}
                for grader, part in self.parts
                for text in getattr(part, field)
            ]
        rows += [
            {"grader": grader.name, "kind": each.kind, "provisional": each.provisional} | vars(item)
            for grader, part in self.parts
            for each in part.listings
            for item in each.items
        ]
        as_of = naive(self.scope.end)
        shared = {"week": self.scope.week.friday, "as_of": as_of, "provisional": False}
        return WEEK_ROWS.conform(pd.DataFrame([shared | row for row in rows]))


def review_week(home: Home, week: Week, digest: bool = False, context: bool = True) -> WeekReview:
    """Ask each grader about the week, under a clock that stops at its end.

    A `digest` knows only the records that had been entered by then.
    """
    home.ledger  # noqa: B018  A home that is refused whole is an error, not a part that failed.
    end = min(week.ends_at, home.now())
    scope, parts = WeekScope(week, end, end if digest else as_utc(date.max), digest, context), []
    with closing(replace(home, pinned=end)) as then:
        for grader in GRADERS:
            part = _part(then, grader, scope)
            if part.summary or part.warnings:
                parts.append((grader, part))
    return WeekReview(scope, parts, list(_outages(home, scope)))


def _part(home: Home, grader: Grader, scope: WeekScope) -> WeekPart:
    """Ask one grader. If it cannot be read, as with a damaged file, the others are still shown."""
    try:
        part = grader.week(home, scope)
    except AftercastError as error:
        return WeekPart(warnings=[f"This part could not be read: {error}"])
    return replace(part, warnings=[*_behind(home, grader, scope), *part.warnings])


def _behind(home: Home, grader: Grader, scope: WeekScope) -> Iterator[str]:
    """Warn if the grader has days, records or prices up to the week's end that no run has seen."""
    for stage in grader.stages:
        first = stage.earliest(home)
        if first is None or stage.cadence.partition_of(first) > scope.end:
            continue
        snapshot = take_snapshot(home, stage)
        done, expected = snapshot.progress, stage.cadence.last_done(scope.end - _GRACE)
        unseen = any(change.since <= scope.week.last for change in snapshot.unseen)
        if done is None or done.through < expected or unseen:
            yield "Some days, records or prices have not been through `aftercast run` yet."
            return


def _outages(home: Home, scope: WeekScope) -> Iterator[str]:
    """Name the feeds that are down, and have been since before the week ended."""
    if home.offline:
        return
    down = feed_health.select().where(feed_health.c.down_since <= scope.end).order_by("feed")
    with home.ledger.read() as conn:
        feeds = conn.execute(down).all()
    for feed in feeds:
        yield f"The feed {feed.feed} has been down since {readable_time(feed.down_since)}."
