"""Rows laid out as aligned text that fits the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aftercast.wording import shortened

WIDEST_CELL = 40
# Text is not wrapped into a narrower column than this.
_NARROWEST = 16
_GAP, _INDENT = "  ", "    "


def text_table(rows: Sequence[Mapping[str, Any]], headings: Mapping[str, str]) -> str:
    """Aligned columns. Only the last may be wider than `WIDEST_CELL`.

    In a terminal that is too narrow, the last column wraps, or each row continues on further lines.
    """
    columns = [
        _column(heading, name, [row.get(name) for row in rows], last=position == len(headings))
        for position, (name, heading) in enumerate(headings.items(), 1)
    ]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    tiers = _tiers(columns, room)
    lines = []
    # The rule goes below all the headings.
    for at, shown in ((0, tiers), (1, tiers[:1]), *((n + 2, tiers) for n in range(len(rows)))):
        for tier in shown:
            start = "" if tier is tiers[0] else _INDENT
            start += "".join(column.cells[at] + _GAP for column in tier[:-1])
            lines += _finished(start, tier[-1], at, room)
    return "\n".join(lines)


@dataclass(frozen=True)
class _Column:
    # The heading, the rule below it, then a cell for each row, all padded to the width.
    cells: list[str]
    width: int
    numeric: bool


def _column(heading: str, name: str, values: Sequence[Any], last: bool) -> _Column:
    from rich.cells import cell_len

    cells = [_table_cell(name, value, whole=last) for value in values]
    width = max(map(cell_len, [heading, *cells]))
    numeric = any(type(value) in (int, float) for value in values)
    rule = "─" * (width if numeric or not last else len(heading))
    pads = [(cell, " " * (width - cell_len(cell))) for cell in [heading, rule, *cells]]
    return _Column([pad + cell if numeric else cell + pad for cell, pad in pads], width, numeric)


def _tiers(columns: Sequence[_Column], room: int) -> list[list[_Column]]:
    """The columns that share a line."""
    tiers: list[list[_Column]] = [[]]
    used = 0
    for column in columns:
        wraps = column is columns[-1] and not column.numeric
        if tiers[-1] and used + (min(column.width, _NARROWEST) if wraps else column.width) > room:
            tiers.append([])
            used = len(_INDENT)
        tiers[-1].append(column)
        used += column.width + len(_GAP)
    return tiers


def _finished(start: str, column: _Column, at: int, room: int) -> list[str]:
    """A line with its last cell, wrapped under itself if need be."""
    line = (start + column.cells[at]).rstrip()
    if len(line) <= room or room - len(start) < _NARROWEST:
        return [line]
    return textwrap.wrap(
        column.cells[at], room, initial_indent=start, subsequent_indent=" " * len(start)
    )


def _table_cell(name: str, value: Any, whole: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        if name.endswith("_pct"):
            return f"{value:+.1f}%"
        return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.7g}"
    return shortened(str(value), sys.maxsize if whole else WIDEST_CELL)
