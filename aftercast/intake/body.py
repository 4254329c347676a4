"""Telling a table's data from what people put around it: totals, units, footers and rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from aftercast.intake.cells import tidy, tidy_texts
from aftercast.intake.grid import Grid
from aftercast.intake.header import key, names_in
from aftercast.intake.numbers import CURRENCY
from aftercast.wording import counted

_TOTAL = re.compile(r"(?i:(?:grand |sub-? ?|portfolio )?totals?|totale|totaal|summe|gesamt)\b")
# In capitals these are tickers.
_SUMMARY = re.compile(r"(?:Sum|Average|Mean|Count|sum|average|mean|count):?")
_UNIT = re.compile(
    rf"[(\[][^)\]]*[)\]]|{CURRENCY}|[-%]|"
    r"(?i:days?|shares|units?|text|date|number|[dmy]+[-/.][dmy]+[-/.][dmy]+)"
)
_PROSE = re.compile(r"\W*[^\W\d][a-z]+:? \S+ \S")
_RULE = re.compile(r"[-=_:+ ]{3,}")


@dataclass
class Body:
    """The data rows, tidied and all as wide as the header."""

    rows: list[list[object]] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    rejected: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def take_body(grid: Grid, header: int, dated: Sequence[int], whole_rows: bool) -> Body:
    """Take the data rows from below the header. A row with a date in a `dated` column is data."""
    names = names_in(grid.rows[header])
    width = len(names)
    body = Body(rejected=dict(grid.broken))
    below = grid.rows[header + 1 :]
    rows = tidy_texts(below) if grid.all_text else [list(map(tidy, row)) for row in below]
    last_full = next((at for at in reversed(range(len(rows))) if _filled(rows[at]) > 1), -1)
    passed: dict[str, list[int]] = {}
    for at, (row, number) in enumerate(zip(rows, grid.numbers[header + 1 :], strict=True)):
        # Nearly every row is plainly data, and is spared the questions below.
        if dated and len(row) == width and _has_digit(row[dated[0]]):
            body.rows.append(row)
            body.numbers.append(number)
            continue
        if not _filled(row):
            continue
        is_data = grid.keyed or any(c < len(row) and _has_digit(row[c]) for c in dated)
        kind = None if is_data else _non_data_kind(row, names, not body.rows, at > last_full >= 0)
        if kind:
            passed.setdefault(kind, []).append(number)
        elif _filled(row[width:]) or (whole_rows and len(row) < _named_width(names)):
            hint = f" (put quotes around a value with {grid.separator!r} in it)"
            body.rejected[number] = (
                f"has {counted(len(row), 'cell')} where the header has {width}"
                + (hint if len(row) > width and grid.separator else "")
            )
        else:
            body.rows.append(row if len(row) == width else (row + [None] * width)[:width])
            body.numbers.append(number)
    for kind, numbers in passed.items():
        more = f" and {len(numbers) - 1} more" if numbers[1:] else ""
        body.notes.append(f"passed over {kind} on {grid.unit} {numbers[0]}{more}")
    return body


def _filled(row: list[object]) -> int:
    return len(row) - row.count(None)


def _named_width(names: list[str]) -> int:
    return next((at + 1 for at in reversed(range(len(names))) if names[at]), 0)


def _has_digit(cell: object) -> bool:
    return cell is not None and str(cell)[:1].isdigit()


def _non_data_kind(row: list[object], names: list[str], first: bool, last: bool) -> str | None:
    """Say what a row is if it is not data: totals, a rule, a header, units or a remark."""
    texts = [str(cell) for cell in row if cell is not None]
    if _TOTAL.fullmatch(texts[0].partition(" (")[0].rstrip(": ")) or _SUMMARY.fullmatch(texts[0]):
        return "totals"
    if all(_RULE.fullmatch(text) for text in texts):
        return "a ruled line"
    if key(texts[0]) == key(next(filter(None, names), "")) and list(map(key, texts)) == [
        key(name) for name in names if name
    ]:
        return "a repeated header"
    if first and (len(texts) > 1 or not texts[0].isalpha()) and all(map(_UNIT.fullmatch, texts)):
        return "units"
    is_comment = texts[0].startswith("# ")
    if is_comment or (last and len(names) > 1 and _PROSE.match(texts[0])):
        return "a remark"
    return None
