"""How far each stage has got, and so what it still owes. Reads the ledger only."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from aftercast.clock import as_utc
from aftercast.engine.stages import Cadence, Stage, Update, Work
from aftercast.home import Home
from aftercast.store import changes
from aftercast.store.ledger import upsert
from aftercast.store.tables.core import progress


@dataclass(frozen=True)
class Progress:
    stage: str
    # The unbroken run of partitions that are done.
    first: datetime
    through: datetime
    ran_at: datetime
    # As of the last current run.
    change_id: int | None = None
    fingerprint: str | None = None
    wake_at: datetime | None = None
    waiting: str | None = None


@dataclass(frozen=True)
class Snapshot:
    """A stage's inputs at one moment, against what it has already seen."""

    stage: Stage
    progress: Progress | None
    change_id: int
    fingerprint: str
    unseen: list[changes.Change]

    @property
    def everything_outdated(self) -> bool:
        return (
            self.progress is None
            or self.progress.fingerprint != self.fingerprint
            or any(change.topic == changes.EVERYTHING for change in self.unseen)
        )

    def work(self, start: datetime, end: datetime, now: datetime) -> Work:
        """Give the work for partitions `start` through `end`."""
        cadence = self.stage.cadence
        if end < cadence.last_done(now):
            return Work(now, start, end, current=False)
        latest = cadence.partition_of(now)
        if self.progress:
            start = min(start, self.progress.through + cadence.step)
        return Work(now, min(start, latest), latest, True, self.everything_outdated, self.unseen)

    def record(self, conn: sa.Connection, start: datetime, work: Work, update: Update) -> None:
        """Mark partitions as done from `start`, the first one that the run was launched for."""
        cadence = self.stage.cadence
        done = min(work.end, cadence.last_done(work.now))
        before = self.progress or Progress(self.stage.name, start, done, work.now)
        after = replace(before, ran_at=work.now)
        if start <= before.through + cadence.step and done >= before.first - cadence.step:
            after = replace(after, first=min(start, before.first), through=max(done, after.through))
        if work.current:
            after = replace(
                after,
                # Under a clock that stepped back, later days have not seen these changes.
                through=min(after.through, done),
                change_id=self.change_id,
                fingerprint=self.fingerprint,
                wake_at=update.wake_at,
                waiting=update.waiting,
            )
        elif update.waiting:
            after = replace(after, waiting=update.waiting)
        upsert(conn, progress, **vars(after))


def first_partition(home: Home, cadence: Cadence) -> datetime:
    starts = home.settings.partitions
    start = starts.daily_start if cadence is Cadence.DAILY else starts.six_hourly_start
    # A clock pinned to before the first partition still needs one to run in.
    return as_utc(min(start, home.now().date() - timedelta(days=2)))


def read_progress(conn: sa.Connection) -> dict[str, Progress]:
    return {row["stage"]: Progress(**row) for row in conn.execute(progress.select()).mappings()}


def start_over(conn: sa.Connection, stage_names: Collection[str]) -> None:
    """Make these stages compute everything when they next run, so no change is kept for them."""
    never_ran = progress.update().values(fingerprint=None, change_id=None)
    conn.execute(never_ran.where(progress.c.stage.in_(stage_names)))


def ran_after_now(home: Home, stage_name: str) -> bool:
    """Tell whether a stage last ran after `now`, so that its stored rows can show the future."""
    with home.ledger.read() as conn:
        done = read_progress(conn).get(stage_name)
    return done is not None and done.ran_at > home.now()


def is_up_to_date(home: Home, stage: Stage) -> bool:
    """Tell whether a stage's stored rows are what running it now would give."""
    snapshot, now = take_snapshot(home, stage), home.now()
    done = snapshot.progress
    if done is None or snapshot.everything_outdated or snapshot.unseen:
        return False
    is_awake = done.wake_at is not None and done.wake_at <= now
    return done.ran_at <= now and done.through >= stage.cadence.last_done(now) and not is_awake


def take_snapshot(home: Home, stage: Stage) -> Snapshot:
    fingerprint = hashlib.sha256(repr(stage.fingerprint(home)).encode()).hexdigest()
    with home.ledger.read() as conn:
        done = read_progress(conn).get(stage.name)
        seen = done.change_id if done else None
        unseen = [] if seen is None else changes.after(conn, seen, stage.reads)
        return Snapshot(stage, done, changes.latest_id(conn), fingerprint, unseen)
