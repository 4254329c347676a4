"""Whether each feed answered when it was last asked, and the pauses that feeds have asked for."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from aftercast.clock import real_now
from aftercast.store.ledger import upsert
from aftercast.store.tables.core import feed_health, feed_pauses


@dataclass(frozen=True)
class Pause:
    feed: str
    until: datetime
    real_until: datetime
    problem: str

    def holds_until(self, pinned: datetime | None) -> datetime | None:
        """Give its end, if that is still to come. A pinned clock can end it sooner, never later."""
        if real_now() >= self.real_until or (pinned and pinned >= self.until):
            return None
        return self.until if pinned else self.real_until


def report_feed(
    conn: sa.Connection,
    feed: str,
    now: datetime,
    problem: str | None,
    symbols: int | None = None,
    unanswered: int | None = None,
) -> None:
    """Record an answer, or an outage. An outage that goes on keeps the time it began."""
    began = conn.scalar(sa.select(feed_health.c.down_since).where(feed_health.c.feed == feed))
    state = {"down_since": None if problem is None else began or now, "problem": problem}
    counts = {"symbols": symbols, "unanswered": unanswered}
    upsert(conn, feed_health, feed=feed, checked_at=now, **state, **counts)


def unanswered_text(symbols: int | None, unanswered: int | None) -> str:
    """Say how many of a feed's symbols went unanswered, or nothing if none did."""
    if not unanswered:
        return ""
    return (
        f"{unanswered:,} of {symbols:,} {'symbol' if symbols == 1 else 'symbols'} went unanswered."
    )


def record_pause(
    conn: sa.Connection, feed: str, now: datetime, length: timedelta, problem: str
) -> None:
    upsert(conn, feed_pauses, **vars(Pause(feed, now + length, real_now() + length, problem)))


def read_pauses(conn: sa.Connection) -> dict[str, Pause]:
    return {row["feed"]: Pause(**row) for row in conn.execute(feed_pauses.select()).mappings()}
