"""What each partition of a table holds, kept with Dagster's history.

Only the files that have changed since the last run are read, so an evening's cost does not grow
with the table. Comparing the two tells which partitions' pages are out of date, whoever wrote them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import dagster as dg
import numpy as np
import pandas as pd

from aftercast.clock import naive
from aftercast.home import Home
from aftercast.store.periods import WHOLE_TABLE
from assets.display import PREVIEW_ROWS, Display
from resources.dagster_instance.reporting import recall, remember


class Tally(NamedTuple):
    rows: int
    # By the values of the display's counted column.
    counts: dict[str, int]
    # Differs when the partition's first rows do.
    digest: int


@dataclass
class Tallies:
    """A table's tallies. A partition is named by its start, in seconds since 1970."""

    by_start: dict[int, Tally] = field(default_factory=dict)
    # Those that differ from the last run's, emptied ones included.
    changed: set[int] = field(default_factory=set)
    # For each file's period: its checksum, and its partitions' starts and tallies.
    files: dict[str, tuple[str, list[tuple[int, Tally]]]] = field(default_factory=dict)

    def save(self, instance: dg.DagsterInstance, display: Display) -> None:
        remember(instance, _key(display), self.files)


def take_tallies(home: Home, instance: dg.DagsterInstance, display: Display) -> Tallies:
    stored = {file.period: file.sha256 for file in home.warehouse.files(display.table)}
    if display.table.period_column is None:
        # Such a table holds only the present, so it belongs to the partition of now.
        stored = {period: f"{checksum} {home.now()}" for period, checksum in stored.items()}
    known = recall(instance, _key(display)) or {}
    before = {start: Tally(*tally) for _, pairs in known.values() for start, tally in pairs}
    files = {
        p: known[p] for p, checksum in stored.items() if p in known and known[p][0] == checksum
    }
    unread = [period for period in stored if period not in files]
    # A year at a time, which bounds the memory.
    for _, group in groupby(unread, lambda period: period[:4]):
        periods = list(group)
        fresh: dict[str, list[tuple[int, Tally]]] = {period: [] for period in periods}
        for start, tally in _tally(display, *read_rows(home, display, *_span(periods))):
            day = str(np.datetime64(start, "s"))
            period = WHOLE_TABLE if WHOLE_TABLE in fresh else day[: len(periods[0])]
            fresh.get(period, []).append((start, tally))
        files |= {period: (stored[period], pairs) for period, pairs in fresh.items()}
    now = {start: Tally(*tally) for _, pairs in files.values() for start, tally in pairs}
    changed = {start for start in {*before, *now} if before.get(start) != now.get(start)}
    return Tallies(now, changed if display.table.period_column else set(), files)


def read_rows(
    home: Home, display: Display, first: datetime | None, last: datetime | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Read the display's columns from `first` through `last`, and the partition of each row."""
    table, step = display.table, int(display.stage.cadence.step.total_seconds())
    names = dict.fromkeys(filter(None, [*display.columns, display.counted, table.period_column]))
    rows = home.warehouse.read(table, first, last, columns=list(names))
    times = rows[table.period_column] if table.period_column else [naive(home.now())] * len(rows)
    return rows, np.asarray(times, "datetime64[s]").view(np.int64) // step * step


def _tally(display: Display, rows: pd.DataFrame, starts: np.ndarray) -> Iterator[tuple[int, Tally]]:
    group, partitions = pd.factorize(starts)
    first = pd.Series(group).groupby(group).cumcount().to_numpy() < PREVIEW_ROWS
    digests = np.zeros(len(partitions), np.uint64)
    hashes = pd.util.hash_pandas_object(rows[first], index=False)
    np.add.at(digests, group[first], hashes.to_numpy())
    counts = {}
    if display.counted:
        for value in display.table.column(display.counted).choices:
            chosen = group[(rows[display.counted] == value).to_numpy()]
            counts[value] = np.bincount(chosen, minlength=len(partitions)).tolist()
    totals = zip(partitions.tolist(), np.bincount(group).tolist(), digests.tolist(), strict=True)
    for at, (start, total, digest) in enumerate(totals):
        yield start, Tally(total, {name: n[at] for name, n in counts.items() if n[at]}, digest)


def _span(periods: Sequence[str]) -> tuple[datetime | None, datetime | None]:
    if periods[0] == WHOLE_TABLE:
        return None, None
    end = (np.datetime64(periods[-1]) + 1).astype("datetime64[us]") - 1
    return np.datetime64(periods[0], "us").item(), end.item()


def _key(display: Display) -> str:
    return f"aftercast/tallies/{display.table.name}"
