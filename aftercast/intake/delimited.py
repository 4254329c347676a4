"""CSV and its relatives: find the separator, and lose no row to a stray quote."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence

from aftercast.errors import InputError
from aftercast.intake.grid import Grid
from aftercast.parsing import limits

# How many of the wanted fields the best of some rows names.
Scorer = Callable[[Sequence[Sequence[object]]], int]

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_HINT = re.compile(r'"?sep=([,;|\t])"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE_LINES = 100


def read_delimited(text: str, origin: str, score: Scorer) -> Grid:
    limits.check(origin, text.count("\n") - 1, limits.ROWS, "rows")
    limits.check(origin, max(map(text.count, "\t;|,")), limits.CELLS, "cells")
    if hint := _HINT.match(text):
        text = text[hint.end() - 1 :]
    lines = text.split("\n")
    separator = hint[1] if hint else _find_separator(lines, score)
    limits.check(origin, text.count(separator), limits.CELLS, "cells")
    grid = Grid(origin, [], [], "line", [f"separated by {_SEPARATORS[separator]}"])
    grid.separator, grid.all_text = separator, True
    _split(lines, separator, grid)
    return grid


def _find_separator(lines: list[str], score: Scorer) -> str:
    """Choose the separator that reveals a header, or else the one that gives the most even rows."""
    sample = [line[:20_000] for line in lines[:_SAMPLE_LINES] if line.strip()]

    def merit(separator: str) -> tuple[int, int]:
        # Words in a cell that happen to name fields are no header.
        usable = [line for line in sample if separator != " " or not re.search("[\t;|,]", line)]
        rows = [_split_line(line, separator) for line in usable]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Prose is full of spaces: only a header can vouch for them.
        even = -1 if separator == " " else max(widths.values(), default=0)
        return score(rows), even

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=lambda separator: merits[separator])
    # A single column has no separator to find.
    return "," if merits[best] == merits[","] and not merits[best][1] else best


def _split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _split(lines: list[str], separator: str, grid: Grid) -> None:
    """Split lines into the grid strictly, so that an open quote cannot swallow later rows."""
    done = 0
    budget = 3 * len(lines) + 1_000
    while done < len(lines):
        start = done
        rest = (lines[at] + "\n" for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                grid.rows.append(row)
                grid.numbers.append(done + 1)
                done = start + reader.line_num
        except csv.Error:
            budget -= start + reader.line_num - done
            if budget < 0:
                raise InputError(
                    f"{grid.origin} has unclosed quotes throughout, as on line {done + 1}."
                ) from None
            _salvage(lines[done], done + 1, separator, grid)
            done += 1


def _salvage(line: str, number: int, separator: str, grid: Grid) -> None:
    limits.check_field(f"{grid.origin}, line {number},", len(line))
    if line.count('"') % 2:
        grid.broken[number] = "a quote is opened and not closed"
    else:
        grid.rows.append(_split_line(line, separator))
        grid.numbers.append(number)
