"""What is outstanding, as ranges of partitions. `run`, the schedules and the sensors share it.

It reads only the ledger and imports neither Dagster nor pandas, so finding nothing to do is quick.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from aftercast.clock import as_utc
from aftercast.engine.progress import Snapshot, first_partition, take_snapshot
from aftercast.engine.stages import Cadence, Stage
from aftercast.errors import UsageError
from aftercast.home import Home
from aftercast.registry import STAGES

WAITING = "results that are waiting"


@dataclass(frozen=True)
class Plan:
    """One run: these assets, for the partitions `start` through `end`."""

    cadence: Cadence
    assets: tuple[str, ...]
    start: datetime
    end: datetime
    reasons: tuple[str, ...] = ()
    # Differs whenever the records, prices or settings behind the plan do.
    inputs: str = ""

    @property
    def partition_count(self) -> int:
        return (self.end - self.start) // self.cadence.step + 1


def outstanding(home: Home, settle: Mapping[Cadence, timedelta] | None = None) -> list[Plan]:
    """Make a plan for each cadence that owes anything.

    What only the time of day makes due is left for as long as `settle` says, so that feeds can
    catch up with a close.
    """
    now, plans = home.now(), []
    for cadence in Cadence:
        owed: list[tuple[datetime, str]] = []
        stages = _active_stages(home, cadence)
        snapshots = [take_snapshot(home, stage) for stage in stages]
        settled = now - (settle or {}).get(cadence, timedelta(0))
        for snapshot, earliest in zip(snapshots, stages.values(), strict=True):
            first = max(cadence.partition_of(earliest), first_partition(home, cadence))
            owed += _owed(snapshot, first, now, settled)
        if owed:
            end = cadence.partition_of(now)
            start = max(min(end, *(since for since, _ in owed)), first_partition(home, cadence))
            reasons = tuple(dict.fromkeys(reason for _, reason in owed))
            inputs = " ".join(f"{each.change_id}:{each.fingerprint[:12]}" for each in snapshots)
            names = tuple(stage.name for stage in stages)
            plans.append(Plan(cadence, names, start, end, reasons, inputs))
    return plans


def backfill(home: Home, first_day: date, last_day: date) -> list[Plan]:
    """Plan those days, as far as they have come. The first partition takes in older ones."""
    if last_day < first_day:
        raise UsageError(f"--from {first_day} is after --to {last_day}.")
    if first_day > home.now().date():
        raise UsageError(f"{first_day} has not come yet.")
    plans, last_day = [], min(last_day, home.now().date())
    for cadence in Cadence:
        stages = _active_stages(home, cadence)
        names = tuple(stage.name for stage in stages)
        start = max(as_utc(first_day), first_partition(home, cadence))
        end = cadence.partition_of(min(as_utc(last_day) + timedelta(hours=23), home.now()))
        if names and (start <= end or min(map(as_utc, stages.values())).date() <= last_day):
            plans.append(Plan(cadence, names, start, max(start, end)))
    return plans


def _active_stages(home: Home, cadence: Cadence) -> dict[Stage, date]:
    """List the stages that have records to serve, each with its earliest."""
    firsts = ((stage, stage.earliest(home)) for stage in STAGES if stage.cadence is cadence)
    return {stage: earliest for stage, earliest in firsts if earliest is not None}


def _owed(
    snapshot: Snapshot, first: datetime, now: datetime, settled: datetime
) -> Iterator[tuple[datetime, str]]:
    """Say why the stage must run, each reason with the partition to start from."""
    cadence, done = snapshot.stage.cadence, snapshot.progress
    latest = cadence.partition_of(now)
    if done is None or (first < done.first and first <= latest):
        yield first, "records that have not been graded"
    if done is None:
        return
    resume = done.through + cadence.step
    if resume <= cadence.last_done(settled):
        yield resume, "days that have passed"
    # The latest partition takes in every change, however old the results that it outdates.
    if snapshot.everything_outdated or snapshot.unseen:
        yield resume, "new records, prices or settings"
    if done.wake_at and done.wake_at <= settled:
        yield resume, "a close or an expiry that has come"
    if done.waiting:
        yield resume, WAITING
