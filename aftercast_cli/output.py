"""Printing. Data goes to stdout; progress and warnings go to stderr. Text is never markup."""

import json
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from itertools import chain
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from aftercast.gathering import MOST_LINES, gathered
from aftercast.wording import UNKNOWN, shortened, visible

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.store.schema import Table

WIDEST_CELL = 40
# In a narrow terminal, a column is not squeezed below this.
_NARROWEST = 8
# An amount to the cent or a percentage, already written out.
_WRITTEN = re.compile(r"[-+−]?[\d,]+(\.\d\d|(\.\d)?%)")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def say(*lines: str, flush: bool = False) -> None:
    for text in lines:
        print(visible(text), flush=flush)


def warn(*texts: str) -> None:
    """Print on stderr. A flood is gathered by kind, and kept whole in a temporary file."""
    lines = [line for text in texts for line in visible(text).split("\n")]
    if len(lines) > MOST_LINES:
        whole = "\n".join([*lines, ""]).encode(errors="replace")
        # With a full disk, the flood is all that there can be.
        with suppress(OSError):
            with NamedTemporaryFile(prefix="aftercast-", suffix=".txt", delete=False) as file:
                file.write(whole)
            lines = [*gathered(lines), f"All {len(lines):,} lines are in {file.name}"]
    for line in lines:
        print(line, file=sys.stderr)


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
        names = list(dict.fromkeys(chain.from_iterable(data)))
        names = names or (table.names if table else list(columns or ()))
    else:
        names = [str(name) for name in data.columns]
    if output is Format.CSV:
        _print_csv(data, names, table)
        return
    rows = [plain(row) for row in data] if isinstance(data, Sequence) else plain_rows(data, table)
    if output is Format.JSON:
        lines = (json.dumps({name: row.get(name) for name in names}) for row in rows)
        print("[" + ",\n ".join(lines) + "]")
    elif rows:
        headings = columns if isinstance(columns, Mapping) else {n: n for n in columns or names}
        say(text_table(rows, headings))
    else:
        warn(empty)


def _print_csv(
    data: "Sequence[Mapping[str, Any]] | pd.DataFrame", names: Sequence[str], table: "Table | None"
) -> None:
    from aftercast.plain import as_arrow
    from aftercast_cli.csv_output import arrow_cells, cells, csv_text

    if isinstance(data, Sequence):
        columns = [cells([row.get(name) for row in data]) for name in names]
    else:
        columns = list(map(arrow_cells, as_arrow(data, table).columns))
    sys.stdout.writelines(csv_text(dict(zip(names, columns, strict=True))))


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
    from rich.table import Table as RichTable
    from rich.text import Text

    table = RichTable(box=None, pad_edge=False, show_header=False)
    columns, rules, widths, least = [], [], [], -2
    for position, (name, heading) in enumerate(headings.items(), 1):
        values, last = [row.get(name) for row in rows], position == len(headings)
        cells = [heading, *(_table_cell(name, value, whole=last) for value in values)]
        width = max(map(cell_len, cells))
        numeric = _are_figures(values)
        table.add_column(no_wrap=numeric, overflow="fold")
        columns.append([cell.rjust(width) for cell in cells] if numeric else cells)
        rules.append("─" * (width if numeric or not last else len(heading)))
        widths.append(width)
        least += (width if numeric else min(width, _NARROWEST)) + 2
    needed = sum(widths) + 2 * len(widths) - 2
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else needed
    if needed <= room:
        # Rich is many times slower, and is needed only for wrapping.
        padded = (
            [cell + " " * (width - cell_len(cell)) for cell in (top, rule, *body)]
            for (top, *body), rule, width in zip(columns, rules, widths, strict=True)
        )
        return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))
    if room - (needed - widths[-1]) >= 2 * _NARROWEST:
        # Wrapping the last column is enough, so ids and names stay whole.
        for column in table.columns[:-1]:
            column.no_wrap = True
    top, *body = ([Text(cell) for cell in row] for row in zip(*columns, strict=True))
    for row in (top, [Text(rule, no_wrap=True, overflow="crop") for rule in rules], *body):
        table.add_row(*row)
    drawn = "".join(part.text for part in Console(width=max(room, least)).render(table))
    return "\n".join(line.rstrip() for line in drawn.splitlines())


def _are_figures(values: Sequence[Any]) -> bool:
    """Tell a column of figures from one of text, in which a reason such as "-5%" may stand."""
    if any(type(value) in (int, float) for value in values):
        return True
    texts = {value for value in values if type(value) is str} - {"", UNKNOWN}
    return 2 * sum(bool(_WRITTEN.fullmatch(text)) for text in texts) > len(texts)


def _table_cell(name: str, value: Any, whole: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        if name.endswith("_pct"):
            return f"{value:+.1f}%"
        return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.7g}"
    return shortened(str(value), sys.maxsize if whole else WIDEST_CELL)
