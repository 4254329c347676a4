"""Whole commands, each in a new process, on homes that hold the workload."""

import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

import dagster as dg
import pandas as pd
from numpy.testing import assert_equal
from pandas.testing import assert_frame_equal

from aftercast.attribution.loading.inputs import every_subject
from aftercast.breakers.schemas import HOLDING_METRICS
from aftercast.clock import format_time
from aftercast.registry import STAGES
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skip
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.store.frames import is_among
from aftercast.store.schema import Table
from aftercast.trades.recompute import recompute
from benchmarks import homes, peers, workload
from benchmarks.in_memory import assert_same_scores
from benchmarks.meter import AFTERCAST, Cost, Meter
from benchmarks.table import Row
from benchmarks.workload import BACKFILLED, EVENING, Size
from pipelines import planner
from pipelines.instance import open_instance
from resources.dagster_instance.instance import STOCK_VARIABLE

# The stock event log is timed on one partition in so many.
SAMPLE = 20
_TABLES = {stage.name: stage.table for stage in STAGES if stage.table.columns}


@dataclass
class Desk:
    """One workload's homes, each made when it is first needed."""

    size: Size
    meter: Meter
    folder: Path
    # Two rows need it, and the first to measure it leaves it here.
    ordinary_evening: Cost | None = None
    variants: dict[str, "Desk"] = field(default_factory=dict)

    def command(self, home: Path, now: datetime, *words: object, **variables: str) -> Cost:
        options = ("--home", home, "--offline", "--now", format_time(now))
        return self.meter.command(AFTERCAST, *options, *words, **variables)

    def copy(self, source: Path, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return shutil.copytree(source, self.folder / name)

    @cached_property
    def entered(self) -> Path:
        homes.enter(self.folder / "entered", self.size)
        return self.folder / "entered"

    @cached_property
    def backfill(self) -> Cost:
        """The first run, on a copy. Its result is that home."""
        home = self.copy(self.entered, "graded")
        return replace(self.command(home, BACKFILLED, "run"), result=home)

    @property
    def graded(self) -> Path:
        return self.backfill.result

    @cached_property
    def next_day(self) -> Path:
        home = self.copy(self.graded, "next day")
        homes.import_next_day(home, self.size)
        return home

    def evening(self, name: str = "evening", *skips: SkipDraft) -> Cost:
        """The next evening's run, on a copy. Its result is that home."""
        folder = self.copy(self.next_day, name)
        with homes.opened(folder, EVENING) as home:
            # Copied chain files look new, and a home that stays in place does not parse them again.
            every_subject(home, EVENING, EVENING.date())
            for skip in skips:
                add_skip(home, skip)
        return replace(self.command(folder, EVENING, "run"), result=folder)

    @cached_property
    def tenfold(self) -> "Desk":
        return self.resized(self.size.tenfold(), "tenfold")

    def resized(self, size: Size, name: str) -> "Desk":
        return Desk(size, self.meter, self.folder / name)


def backfill(desk: Desk) -> Row:
    partitions = assert_green(desk.graded, desk.entered)
    # Records from before the first partition are graded all the same, so only bookkeeping shrinks.
    firsts, today = (desk.size.first_day, desk.size.first_coin_day), BACKFILLED.date()
    sample = desk.copy(desk.entered, "sample")
    homes.configure(sample, *(today - (today - first) // SAMPLE for first in firsts))
    fast, stock = desk.copy(sample, "fast"), desk.copy(sample, "stock")
    extra = desk.command(stock, BACKFILLED, "run", **{STOCK_VARIABLE: "1"}).seconds
    extra -= desk.command(fast, BACKFILLED, "run").seconds
    sampled = assert_green(fast, sample)
    assert_agree(stock, desk.graded)
    return Row(
        f"The whole backfill, {partitions:,} partitions green",
        f"the stock event log, extrapolated from {sampled:,}",
        desk.backfill,
        Cost(desk.backfill.seconds + extra * partitions / sampled),
        faster=10,
        under_gb=2,
    )


def evening(desk: Desk) -> Row:
    young = desk.resized(desk.size.last_tenth(), "young")
    ours, theirs = desk.meter.best(desk.evening, young.evening)
    desk.ordinary_evening = ours
    for home in (ours.result, theirs.result):
        today = _read(home, HOLDING_METRICS, start=EVENING.date())
        assert_equal(today["rsi"].count(), desk.size.holdings, "holdings with that day's RSI")
        with homes.opened(home, EVENING) as opened:
            assert_equal(recompute(opened), [], "trades' results against fresh ones")
    assert_agree(theirs.result, ours.result, [COUNTERFACTUALS])
    what = f"An evening run on {_years(desk.size.years)} of history"
    return Row(what, f"the same on {_years(young.size.years)}", ours, theirs, at_most=1.5)


def backdated(desk: Desk) -> Row:
    bars = workload.daily_bars(desk.size, 0).assign(instrument_id=0)
    taken = workload.skips(desk.size, 0, bars)["date"]
    late = bars[~bars["date"].isin(taken)].iloc[[(len(bars) - len(taken)) // 2]]
    late = late.assign(price=late["close"], expiry=late["date"] + timedelta(days=30), side="long")
    day, price = late["date"].item().date(), late["price"].item()
    skip = SkipDraft(desk.size.tickers[0], "entered late", price, day, 30)
    [ours] = desk.meter.best(lambda: desk.evening("backdated", skip))
    theirs = desk.ordinary_evening or desk.meter.best(desk.evening)[0]
    assert_agree(theirs.result, ours.result)
    results = _read(ours.result, COUNTERFACTUALS)
    result = results[results["skip_reason"] == skip.reason]
    assert_same_scores(result, peers.score_skips(late, bars))
    what = f"An evening run with a skip backdated by {_years(desk.size.years / 2)}"
    return Row(what, "an ordinary evening run", ours, theirs, at_most=2)


def idle(desk: Desk) -> Row:
    return _start_up(
        desk,
        "`run` with nothing to do",
        lambda: desk.command(desk.graded, BACKFILLED, "run"),
        "Nothing is outstanding.",
        at_most=2,
    )


def skip_add(desk: Desk) -> Row:
    home, tickers = desk.copy(desk.entered, "adding"), iter(desk.size.tickers)
    words = ("--price", 100, "--reason", "timed", "--date", EVENING.date())
    return _start_up(
        desk,
        "`skip add`",
        lambda: desk.command(home, EVENING, "skip", "add", next(tickers), *words),
        "Logged",
        at_most=0.6,
    )


def help_text(desk: Desk) -> Row:
    return _start_up(
        desk, "`--help`", lambda: desk.meter.command(AFTERCAST, "--help"), "Usage:", at_most=0.3
    )


def tenfold(desk: Desk) -> Row:
    wide = desk.tenfold
    assert_green(wide.graded, wide.entered)
    assert_agree(desk.graded, wide.graded)
    what = "The backfill of ten times the symbols and skips"
    return Row(what, "the desk's backfill", wide.backfill, desk.backfill, at_most=12, under_gb=4)


def _start_up(desk: Desk, what: str, command: Callable[[], Cost], says: str, at_most: float) -> Row:
    imports = "import dagster, pandas"
    ours, theirs = desk.meter.best(
        command, lambda: desk.meter.command(sys.executable, "-c", imports)
    )
    if says not in ours.result:
        raise AssertionError(f"{what} said {ours.result!r}, and not {says!r}.")
    return Row(what, f'`python -c "{imports}"`', ours, theirs, at_most=at_most)


def _years(count: float) -> str:
    return "one year" if count == 1 else f"{count:g} years"


def _read(folder: Path, table: Table, **selection: object) -> pd.DataFrame:
    with homes.opened(folder, EVENING) as home:
        return home.warehouse.read(table, **selection)


def assert_green(graded: Path, ungraded: Path) -> int:
    """Checks that Dagster shows every partition that was owed as materialized, and counts them."""
    with homes.opened(ungraded, BACKFILLED) as home:
        plans = planner.outstanding(home)
    owed = {name: plan.partition_count for plan in plans for name in plan.assets if name in _TABLES}
    with homes.opened(graded, BACKFILLED) as home, open_instance(home) as instance:
        green = {
            name: len(instance.get_materialized_partitions(dg.AssetKey(name))) for name in owed
        }
    assert_equal(green, owed)
    return sum(owed.values())


def assert_agree(smaller: Path, larger: Path, tables: Iterable[Table] = _TABLES.values()) -> None:
    """Checks that the larger home has the same rows for every subject of the smaller."""
    for table in tables:
        wanted, subject = _read(smaller, table), table.key[0]
        if subject == "skip_id":
            found = _read(larger, table)
            found = found[is_among(found[subject], wanted[subject])].reset_index(drop=True)
        else:
            found = _read(larger, table, where={subject: wanted[subject].unique().tolist()})
        if not found.equals(wanted):
            assert_frame_equal(found, wanted, check_exact=True, obj=table.name)


def assert_same(one: Path, other: Path) -> None:
    """Check that two homes' tables are the same, byte for byte, and have rows."""
    stored = []
    for folder in (one, other):
        with homes.opened(folder, BACKFILLED) as home:
            files = [file for table in _TABLES.values() for file in home.warehouse.files(table)]
        stored.append({f"{file.table_name} {file.period}": file.sha256 for file in files})
    if not stored[0] or stored[0] != stored[1]:
        raise AssertionError(f"These differ: {sorted(stored[0].items() ^ stored[1].items())}")
