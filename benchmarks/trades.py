"""Grading fills: the desk's against a pandas loop, and ten times as many against those.

`python -m benchmarks.trades HOME` grades a home's fills, and prints what that took.
"""

import json
import sys
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

from aftercast.home import Home
from aftercast.trades import grading
from aftercast.trades.journal import load_journal
from aftercast.trades.summary import summarise, valued_fills
from benchmarks import homes, workload
from benchmarks.meter import Cost
from benchmarks.table import Row
from benchmarks.workload import BACKFILLED, Size
from tests.trades import plain

if TYPE_CHECKING:
    from benchmarks.end_to_end import Desk

SAMPLED = "account 0"


def grade(home: Home) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Read the fills and their bars from the store, and work out all their results."""
    journal = load_journal(home, home.now())
    grading.positions(home, journal)
    summary = summarise(journal, valued_fills(home, journal), "account")
    return grading.decisions(home, journal), grading.round_trips(home, journal), summary


def against_a_loop(desk: "Desk") -> Row:
    size, fills = desk.size, workload.fills(desk.size)
    bars = {t: workload.daily_bars(size, n).iloc[:-1] for n, t in enumerate(size.tickers)}
    index = workload.index_bars(size).iloc[:-1].assign(dividend=0.0, split=1.0)
    # Accounts are graded apart, so the loop does one and its time is scaled up.
    sample = fills[fills["account"] == SAMPLED]
    loop = desk.meter.call(lambda: plain.grade(sample, bars, index))
    with homes.opened(_home(desk.entered, size, 1), BACKFILLED) as home:
        decisions, trips, summary = grade(home)
    own = (rows[rows["account"] == SAMPLED] for rows in (decisions, trips))
    plain.assert_same((*own, summary[summary["group"] == SAMPLED]), loop.result)
    theirs = Cost(loop.seconds * len(fills) / len(sample))
    what = f"Grading {len(fills):,} fills, from the store"
    against = f"a pandas loop in memory, extrapolated from {len(sample):,}"
    return Row(what, against, _timed(desk, 1), theirs, faster=50, under_gb=2)


def tenfold(desk: "Desk") -> Row:
    ours, theirs = _timed(desk, 10), _timed(desk, 1)
    assert_array_equal([ours.result["left_out"], theirs.result["left_out"]], 0)
    assert_allclose(ours.result["fills"], 10 * theirs.result["fills"])
    return Row("Grading ten times the fills", "the desk's fills", ours, theirs, at_most=12)


def _timed(desk: "Desk", times: int) -> Cost:
    """Grade in a process of its own, for its memory. The time leaves out its imports."""
    folder, meter = _home(desk.entered, desk.size, times), desk.meter

    def measure() -> Cost:
        whole = meter.command(sys.executable, "-m", "benchmarks.trades", folder)
        said = json.loads(whole.result)
        return Cost(said["cpu" if meter.cpu else "elapsed"], whole.peak_bytes, said)

    return meter.best(measure)[0]


@cache
def _home(entered: Path, size: Size, times: int) -> Path:
    """Give the desk's own home, or one with its prices and so many times the fills."""
    if times == 1:
        return entered
    folder = entered.with_name(f"trades-{times}")
    homes.enter_prices(folder, size)
    with homes.opened(folder, BACKFILLED) as home:
        homes.enter_fills(home, workload.fills(size, times))
    return folder


if __name__ == "__main__":
    with homes.opened(Path(sys.argv[1]), BACKFILLED) as opened:
        began = time.perf_counter(), time.process_time()
        total = grade(opened)[-1][["fills", "left_out"]].sum().to_dict()
        spent = {"elapsed": time.perf_counter() - began[0], "cpu": time.process_time() - began[1]}
    print(json.dumps(spent | total))
