"""Finding brokers' tables in a file by their columns' names, and naming columns by field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from aftercast.intake.grid import Grid
from aftercast.intake.header import key, names_in
from aftercast.trades.brokers.layout import Layout

_FIGURE = re.compile(r"\s*[-+($]*\d")
_HEADER_CURRENCY = re.compile(r"\(([A-Z]{3})\)$| (EUR|GBP|USD|CHF|SEK|DKK|NOK|PLN|CZK|HUF)$")
_WIDEST_HEADER = 300


@dataclass
class Section:
    layout: Layout
    # Its header and its rows.
    grid: Grid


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
        fitting = (each for each in layouts if all(find_columns(s, keys) for s in each.signature))
        filled = [name for name in keys if name]
        layout = next(fitting, None) if len(filled) > 1 else None
        current = starts[-1][1] if starts else None
        is_heading = len(set(filled)) > 3 or "header" in keys or not any(grid.rows[at - 1])
        if layout or (current and current.sectioned and is_heading):
            starts.append((at, layout))
    ends = [at for at, _ in starts[1:]] + [len(grid.rows)]
    return [
        Section(layout, _part(grid, start, end))
        for (start, layout), end in zip(starts, ends, strict=False)
        if layout
    ]


def _part(grid: Grid, start: int, end: int) -> Grid:
    rows, numbers = grid.rows[start:end], grid.numbers[start:end]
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
    return found and (found[1] or found[2])


def name_nameless(names: list[str]) -> list[str]:
    """Call a nameless column "Currency (X)" after its neighbour, which is what brokers mean."""
    return [
        name or (f"Currency ({names[at - 1]})" if at and names[at - 1] else "")
        for at, name in enumerate(names)
    ]
