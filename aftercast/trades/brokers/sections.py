"""Finding brokers' tables in a file by their columns' names, and naming columns by field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from aftercast.intake.grid import Grid
from aftercast.intake.header import key, names_in
from aftercast.trades.brokers.common import FIAT
from aftercast.trades.brokers.layout import Layout, Rows

_FIGURE = re.compile(r"\s*[-+($]*\d")
_HEADER_CURRENCY = re.compile(rf"\((GB[Xp]|p|pence|{FIAT})\)$| ({FIAT})$|^({FIAT}) ")
_WIDEST_HEADER = 300
# Where a column marks each row as "Header" or "Data", the marks of rows that are neither.
_FRAMING = ("total", "subtotal", "notes", "bof", "eof", "boa", "eoa", "bos", "eos")


@dataclass
class Section:
    layout: Layout
    # Its header and its rows.
    grid: Grid
    # Its place among the file's rows, from its header on.
    start: int
    end: int


def find_columns(alternatives: str, keys: Sequence[str]) -> list[int]:
    """List the columns that have one of these names, the best first."""
    found = []
    for name in filter(None, alternatives.split("|")):
        wanted, is_start = key(name), name.endswith("*")
        found += [
            at for at, k in enumerate(keys) if (k[: len(wanted)] if is_start else k) == wanted
        ]
    return list(dict.fromkeys(found))


def find_sections(grid: Grid, layouts: Sequence[Layout]) -> list[Section]:
    """Cut out each table that a layout describes, with the first layout that fits its header."""
    starts: list[tuple[int, Layout | None]] = []
    for at, names in _rows_of_words(grid):
        keys = [key(name) for name in names]
        fitting = (each for each in layouts if _fits(each, keys, grid.rows[at + 1 : at + 3]))
        filled = [name for name in keys if name]
        layout = next(fitting, None) if len(filled) > 1 else None
        current = starts[-1][1] if starts else None
        is_heading = len(set(filled)) > 3 or "header" in keys or not any(grid.rows[at - 1])
        if layout or (current and current.sectioned and is_heading):
            starts.append((at, layout))
    ends = [at for at, _ in starts[1:]] + [len(grid.rows)]
    return [
        Section(layout, _part(grid, start, end), start, end)
        for (start, layout), end in zip(starts, ends, strict=False)
        if layout
    ]


def rows_outside(grid: Grid, sections: Sequence[Section]) -> int:
    """Count the rows with figures that are in none of the sections."""
    edges = [0, *(edge for each in sections for edge in (each.start, each.end)), len(grid.rows)]
    gaps = (grid.rows[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return sum(any(map(_FIGURE.match, names_in(row))) for gap in gaps for row in gap)


def _fits(layout: Layout, keys: list[str], below: Rows) -> bool:
    is_named = all(find_columns(names, keys) for names in layout.signature)
    return is_named and bool(re.search(layout.first_row, str(below)))


def _part(grid: Grid, start: int, end: int) -> Grid:
    rows, numbers = grid.rows[start:end], grid.numbers[start:end]
    if "header" in (marks := [name.lower() for name in names_in(rows[0][:2])]):
        at = marks.index("header")
        kept = [len(row) <= at or str(row[at]).lower() not in _FRAMING for row in rows]
        rows, numbers = list(compress(rows, kept)), list(compress(numbers, kept))
    return replace(grid, rows=rows, numbers=numbers, notes=[], broken={})


def _rows_of_words(grid: Grid) -> Iterator[tuple[int, list[str]]]:
    """Find the rows that could be a header or a title: those without a number or a date."""
    for at, row in enumerate(grid.rows[:1] if grid.keyed else grid.rows):
        for cell in row:
            if cell is not None and (not isinstance(cell, str) or _FIGURE.match(cell)):
                break
        else:
            if any(names := names_in(row[:_WIDEST_HEADER])):
                yield at, names


def currency_in(header: str) -> str | None:
    """Find the currency in a name such as "Stamp duty (GBP)" or "Total EUR"."""
    found = _HEADER_CURRENCY.search(header)
    return next(filter(None, found.groups())) if found else None


def name_nameless(names: list[str]) -> list[str]:
    """Call a nameless column "Currency (X)" after its neighbour, which is what brokers mean."""
    return [
        name or (f"Currency ({names[at - 1]})" if at and names[at - 1] else "")
        for at, name in enumerate(names)
    ]
