"""How a table is shown in the UI. Users' text goes in table cells, never in Markdown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import dagster as dg
import pandas as pd

from aftercast.charts.shapes import Chart
from aftercast.engine.stages import Stage
from aftercast.home import Home
from aftercast.hypotheses.records import load_hypotheses
from aftercast.market.instruments import describe
from aftercast.store.schema import Table
from aftercast.wording import shortened

PREVIEW_ROWS = 10
_LONGEST_CELL = 200
_TIME_FORMATS = {"date": "%Y-%m-%d", "time": "%Y-%m-%d %H:%M"}
# The ids that a preview replaces, each with the heading of what stands in its place.
_NAMED = {"instrument_id": "ticker", "hypothesis_id": "hypothesis"}


@dataclass(frozen=True)
class Display:
    stage: Stage
    # The columns of a preview: whom a row is about, then its result.
    columns: tuple[str, ...]
    # Why a partition may have no rows.
    if_empty: str
    # The column whose values are counted in each partition.
    counted: str | None = None
    # Draws the whole history, from a row of those counts for each partition.
    chart: Callable[[pd.DataFrame], Chart] | None = None

    @property
    def table(self) -> Table:
        return self.stage.table


def preview_records(home: Home, display: Display, rows: pd.DataFrame) -> list[dg.TableRecord]:
    """Write rows as people read them: names for ids, dates as text, and numbers rounded."""
    cells: dict[str, list[Any]] = {}
    for name in display.columns:
        values, kind = rows[name], display.table.column(name).kind
        if name in _NAMED:
            values, kind = values.map(_names(home, name)), "text"
        elif kind in _TIME_FORMATS:
            values = values.dt.strftime(_TIME_FORMATS[kind])
        cells[_NAMED.get(name, name)] = [_cell(value, name, kind) for value in values.tolist()]
    return [
        dg.TableRecord(dict(zip(cells, row, strict=True)))
        for row in zip(*cells.values(), strict=True)
    ]


def preview_schema(display: Display) -> dg.TableSchema:
    """Name a preview's columns. What they mean is in the asset's own schema."""
    return dg.TableSchema(
        [
            dg.TableColumn(_NAMED[name], "text")
            if name in _NAMED
            else dg.TableColumn(name, display.table.column(name).kind)
            for name in display.columns
        ]
    )


def _cell(value: Any, name: str, kind: str) -> Any:
    if pd.isna(value):
        return None
    if kind == "number":
        # A coin's price can be a fraction of a cent.
        is_small = abs(value) < 1 and not name.endswith(("_pct", "_bps"))
        return float(f"{value:.4g}") if is_small else round(value, 2)
    return shortened(value, _LONGEST_CELL) if kind == "text" else value


def _names(home: Home, column: str) -> Mapping[int, str]:
    if column == "hypothesis_id":
        records = load_hypotheses(home, include_void=True)
        return {
            each.hypothesis_id: f"{', '.join(each.theory.symbols)} (#{each.hypothesis_id})"
            for each in records
        }
    with home.ledger.read() as conn:
        return {id: instrument.symbol for id, instrument in describe(conn).items()}
