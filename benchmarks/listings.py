"""Listing the desk's skips: a terminal's first screen, and all of them as CSV."""

import csv
import io
import sys

from aftercast.clock import format_time
from aftercast.skips.records import count_skips
from aftercast_cli.limits import ON_A_TERMINAL
from benchmarks import homes
from benchmarks.end_to_end import Desk
from benchmarks.meter import AFTERCAST
from benchmarks.table import Row
from benchmarks.workload import BACKFILLED

_IMPORTS = "import dagster, pandas"
_ON_A_TERMINAL = (sys.executable, "-I", "-c", "import pty, sys; pty.spawn(sys.argv[1:])")


def listing(command: str, as_csv: bool, desk: Desk) -> Row:
    with homes.opened(desk.graded, BACKFILLED) as home:
        count = count_skips(home)
    words = (AFTERCAST, "--home", desk.graded, "--offline", "--now", format_time(BACKFILLED))
    words += (*command.split(), *("--format", "csv") * as_csv)
    ours, theirs = desk.meter.best(
        lambda: desk.meter.command(*_ON_A_TERMINAL * (not as_csv), *words, COLUMNS="200"),
        lambda: desk.meter.command(sys.executable, "-c", _IMPORTS),
    )
    if as_csv:
        is_right = (
            len({row["skip_id"] for row in csv.DictReader(io.StringIO(ours.result))}) == count
        )
    else:
        is_right = f"the newest {ON_A_TERMINAL} of {count:,}." in ours.result
    if not is_right:
        raise AssertionError(f"`{command}` did not account for all {count:,} skips.")
    what = f"`{command}` on {count:,} skips, {'as CSV' if as_csv else 'its first screen'}"
    return Row(what, f'`python -c "{_IMPORTS}"`', ours, theirs, at_most=2)
