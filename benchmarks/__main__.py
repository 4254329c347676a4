"""Prints the table of docs/performance.md as Markdown, a row at a time."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import end_to_end, figures, in_memory, plans, prices, trades, workers, workload
from benchmarks.daily_backtests import daily_backtests
from benchmarks.end_to_end import Desk
from benchmarks.idle_daemon import idle_cpu, idle_memory
from benchmarks.listings import listing
from benchmarks.meter import Meter
from benchmarks.table import HEADING, Row, machine

ROWS: dict[str, Callable[[Desk], Row | str]] = {
    "scoring": lambda desk: in_memory.scoring(desk.size, desk.meter),
    "indicators": lambda desk: in_memory.indicators(desk.size, desk.meter),
    "backtests": lambda desk: in_memory.backtests(desk.size, desk.meter),
    "daily-backtests": lambda desk: daily_backtests(desk.size, desk.meter),
    "trades": trades.against_a_loop,
    "trades-tenfold": trades.tenfold,
    "backfill": end_to_end.backfill,
    "plans": plans.plans,
    "evening": end_to_end.evening,
    "figures": figures.backfill,
    "figures-evening": figures.evening,
    "backdated": end_to_end.backdated,
    "import": prices.history,
    "import-day": prices.one_more_day,
    "fetching": prices.fetching_evening,
    "idle": end_to_end.idle,
    "up-memory": idle_memory,
    "up-cpu": idle_cpu,
    "skip-add": end_to_end.skip_add,
    "help": end_to_end.help_text,
    "results-screen": partial(listing, "counterfactuals", False),
    "results-csv": partial(listing, "counterfactuals", True),
    "skips-screen": partial(listing, "skip list", False),
    "skips-csv": partial(listing, "skip list", True),
    "tenfold": end_to_end.tenfold,
    "workers": workers.two_against_one,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small workload, measured once")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument(
        "--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS)
    )
    options = parser.parse_args()
    size, repeats = (workload.QUICK, 1) if options.quick else (workload.DESK, 3)
    scale = "A small workload, which the targets are not for" if options.quick else "The desk"
    clock = "CPU time" if options.cpu else "elapsed time"
    print(f"{scale}, in {clock}. {machine()}.\n\n{HEADING}", flush=True)
    with tempfile.TemporaryDirectory(prefix="aftercast-bench-") as folder:
        desk = Desk(size, Meter(options.cpu, repeats), Path(folder))
        for name in options.rows:
            print(ROWS[name](desk), flush=True)


if __name__ == "__main__":
    main()
