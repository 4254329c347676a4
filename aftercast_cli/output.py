"""Printing. Data goes to stdout; progress and warnings go to stderr. Text is never markup."""

import csv
import json
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from aftercast.wording import shortened

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.store.schema import Table

WIDEST_CELL = 40
# In a narrow terminal, a column is not squeezed below this.
_NARROWEST = 8
# Control characters, with which text could move a terminal's cursor or retitle its window.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?%?")
# An amount to the cent or a percentage, already written out.
_WRITTEN = re.compile(r"[-+−]?[\d,]+(\.\d\d|(\.\d)?%)")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def say(*lines: str, flush: bool = False) -> None:
    for text in lines:
        print(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), flush=flush)


def warn(*lines: str) -> None:
    for text in lines:
        print(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), file=sys.stderr)


def emit(
    data: "Sequence[Mapping[str, Any]] | pd.DataFrame",
    output: Format,
    table: "Table | None" = None,
    columns: Sequence[str] | Mapping[str, str] | None = None,
    empty: str = "Nothing to show.",
) -> None:
    """Print rows. JSON and CSV have every field; the table has `columns`, or {field: heading}."""
    from aftercast.plain import plain, plain_rows

    if isinstance(data, Sequence):
        rows = [plain(row) for row in data]
        names = list(dict.fromkeys(name for row in rows for name in row))
        names = names or (table.names if table else list(columns or ()))
    else:
        rows, names = plain_rows(data, table), [str(name) for name in data.columns]
    if output is Format.JSON:
        lines = (json.dumps({name: row.get(name) for name in names}) for row in rows)
        print("[" + ",\n ".join(lines) + "]")
    elif output is Format.CSV:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(_csv_cell, names))
        writer.writerows([_csv_cell(row.get(name)) for name in names] for row in rows)
    elif rows:
        headings = columns if isinstance(columns, Mapping) else {n: n for n in columns or names}
        say(text_table(rows, headings))
    else:
        warn(empty)


def emit_object(data: Mapping[str, Any]) -> None:
    """Print one JSON object."""
    from aftercast.plain import plain

    print(json.dumps(plain(data), indent=2))


def text_table(rows: Sequence[Mapping[str, Any]], headings: Mapping[str, str]) -> str:
    """Lay rows out in columns, of which only the last may be wider than `WIDEST_CELL`.

    Text wraps within its column in a terminal that is too narrow, and nowhere else.
    """
    from rich.cells import cell_len
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.table import Table as RichTable
    from rich.text import Text

    table = RichTable(box=None, pad_edge=False, show_header=False)
    columns, rules, widths, least = [], [], [], -2
    for position, (name, heading) in enumerate(headings.items(), 1):
        values, last = [row.get(name) for row in rows], position == len(headings)
        cells = [heading, *(_table_cell(name, value, whole=last) for value in values)]
        width = max(map(cell_len, cells))
        numeric = any(map(_is_figure, values))
        table.add_column(no_wrap=numeric, overflow="fold")
        columns.append([cell.rjust(width) for cell in cells] if numeric else cells)
        rules.append("─" * (width if numeric or not last else len(heading)))
        widths.append(width)
        least += (width if numeric else min(width, _NARROWEST)) + 2
    needed = sum(widths) + 2 * len(widths) - 2
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else needed
    if needed > room:
        if room - (needed - widths[-1]) >= 2 * _NARROWEST:
            # Wrapping the last column is enough, so ids and names stay whole.
            for column in table.columns[:-1]:
                column.no_wrap = True
        top, *body = ([Text(cell) for cell in row] for row in zip(*columns, strict=True))
        for row in (top, [Text(rule, no_wrap=True, overflow="crop") for rule in rules], *body):
            table.add_row(*row)
    else:
        # Where nothing wraps, each column can be one tall cell, which Rich draws much faster.
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        tall = ([top, rule, *body] for (top, *body), rule in zip(columns, rules, strict=True))
        table.add_row(*(Segments(map(Segment, cells), new_lines=True) for cells in tall))
    drawn = "".join(part.text for part in Console(width=max(room, least)).render(table))
    return "\n".join(line.rstrip() for line in drawn.splitlines())


def _is_figure(value: Any) -> bool:
    return type(value) in (int, float) or (type(value) is str and bool(_WRITTEN.fullmatch(value)))


def _table_cell(name: str, value: Any, whole: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        if name.endswith("_pct"):
            return f"{value:+.1f}%"
        return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.7g}"
    return shortened(str(value), sys.maxsize if whole else WIDEST_CELL)


def _csv_cell(value: Any) -> Any:
    """Prepare a value for CSV, with an apostrophe before text that would run as a formula."""
    if isinstance(value, list | dict):
        value = json.dumps(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
