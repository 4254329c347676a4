"""What the UI shows of an asset: its columns, a page for each partition, and the whole table."""

from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any

import dagster as dg
import numpy as np
import pandas as pd

from aftercast.charts.templating import as_markdown_image
from aftercast.engine.stages import Update
from aftercast.home import Home
from aftercast.store.schema import Table
from aftercast.wording import visible
from assets.display import PREVIEW_ROWS, Display, preview_records, preview_schema
from assets.tallies import Tallies, read_rows

# `run` reads these two back, to tell the user what happened.
SUMMARY, WARNINGS = "summary", "warnings"
ROWS, WHY_EMPTY = "dagster/partition_row_count", "why it is empty"
# The rows that one run previews of one table, newest partitions first. Each costs Dagster dearly.
MOST_PREVIEWED = 300

Metadata = dict[str, Any]


def of_table(table: Table) -> Metadata:
    columns = [
        dg.TableColumn(
            column.name,
            column.kind,
            column.description,
            dg.TableColumnConstraints(nullable=column.nullable),
        )
        for column in table.columns
    ]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def of_run(update: Update) -> Metadata:
    """Say what a run did, as opposed to what the table holds."""
    did = {"rows written": len(update.rows), "alerts raised": len(update.alerts), **update.metadata}
    said = {SUMMARY: update.summary, WARNINGS: "\n".join(update.warnings)}
    return {
        **{name: visible(text) for name, text in said.items() if text},
        **{title: _image(chart, title) for title, chart in update.charts.items()},
        **{
            f"this run: {name}": visible(figure) if isinstance(figure, str) else figure
            for name, figure in did.items()
        },
    }


def of_contents(
    home: Home, display: Display, tallies: Tallies, starts: Collection[int]
) -> tuple[Metadata, dict[int, Metadata]]:
    """Describe the whole table, and each of the partitions that have these starts."""
    held, now = tallies.by_start, home.now().timestamp()
    latest = _within(PREVIEW_ROWS, (start for start in held if start <= now), tallies)
    previewed = _within(MOST_PREVIEWED, (start for start in starts if start in held), tallies)
    records, schema = _first_rows(home, display, {*latest, *previewed}), preview_schema(display)

    whole: Metadata = {"dagster/row_count": sum(tally.rows for tally in held.values())}
    if newest := [row for start in latest for row in records.get(start, ())][:PREVIEW_ROWS]:
        whole["latest rows"] = dg.MetadataValue.table(newest, schema)
    if display.counted and held:
        counts = pd.DataFrame([tally.counts for tally in held.values()], list(held))
        whole["all rows"] = ", ".join(f"{n:,.0f} {name}" for name, n in counts.sum().items())
        if display.chart:
            counts = counts.set_axis(pd.to_datetime(counts.index, unit="s")).sort_index().fillna(0)
            whole["history"] = _image(display.chart(counts), "history")

    pages: dict[int, Metadata] = {}
    unfinished = now - display.stage.cadence.done_after.total_seconds()
    for start in starts:
        if not (tally := held.get(start)):
            early = "The day was not over when this ran. " * (start > unfinished)
            pages[start] = {ROWS: 0, WHY_EMPTY: early + display.if_empty}
            continue
        pages[start] = {ROWS: tally.rows, **tally.counts}
        if start in records:
            title = "preview" if tally.rows <= PREVIEW_ROWS else f"first {PREVIEW_ROWS} rows"
            pages[start][title] = dg.MetadataValue.table(records[start], schema)
        else:
            pages[start]["preview"] = "Materialize this partition alone to see its rows."
    return whole, pages


def _within(most_rows: int, starts: Iterable[int], tallies: Tallies) -> list[int]:
    """Take the newest partitions until their previews have so many rows."""
    taken = []
    for start in sorted(starts, reverse=True):
        if most_rows <= 0:
            break
        taken.append(start)
        most_rows -= min(tallies.by_start[start].rows, PREVIEW_ROWS)
    return taken


def _first_rows(
    home: Home, display: Display, starts: Collection[int]
) -> Mapping[int, list[dg.TableRecord]]:
    parts, owners = [], []
    length = display.stage.cadence.step - timedelta(microseconds=1)
    moments = [datetime.fromtimestamp(start, UTC) for start in sorted(starts)]
    for _, group in groupby(moments, lambda moment: moment.year):
        year = list(group)
        rows, of = read_rows(home, display, year[0], year[-1] + length)
        first = pd.Series(of).groupby(of).cumcount().to_numpy() < PREVIEW_ROWS
        first &= np.isin(of, list(starts))
        parts.append(rows[first])
        owners += of[first].tolist()
    records: dict[int, list[dg.TableRecord]] = {}
    shown = preview_records(home, display, pd.concat(parts)) if parts else []
    for start, record in zip(owners, shown, strict=True):
        records.setdefault(start, []).append(record)
    return records


def _image(chart: Any, title: str) -> dg.MarkdownMetadataValue:
    return dg.MetadataValue.md(as_markdown_image(chart, title))
