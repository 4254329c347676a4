"""Single cells: blank or not, as text, and the marks left by a cell that could not be read."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

_PADDING = " \t\n\r\x00\xa0\u2007\u202f\u3000\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
_NO_VALUE = frozenset(
    ("", "-", "--", "–", "—", "n/a", "#n/a", "na", "<na>", "nan", "nat", "null", "none")
)
# How spreadsheets are told to leave text alone: '=1+1 and ="0700".
_GUARDED = re.compile(r"""'([=+\-@\t\r].*)|="([^"]*)\"""", re.DOTALL)


@dataclass(frozen=True)
class Unreadable:
    """The mark left in a column by a cell that cannot be read, and so rejects its row."""

    cause: str


class Undecided(Exception):
    """A column can be read in two ways. `cell` shows it, and the message names the flags."""

    def __init__(self, cell: str, message: str) -> None:
        super().__init__(message)
        self.cell = cell


def tidy(cell: object) -> object:
    """Strip a cell of padding and of a spreadsheet's formula guard. Return None if it is blank."""
    if not isinstance(cell, str):
        return None if isinstance(cell, float) and cell != cell else cell
    text = cell.strip(_PADDING)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if text.startswith(("'", "=")) and (guarded := _GUARDED.fullmatch(text)):
        text = (guarded[1] or guarded[2]).strip(_PADDING)
    return text or None


def tidy_texts(rows: Iterable[Sequence[Any]]) -> list[list[object]]:
    """Apply `tidy` to rows that are all text, without a call for each plain cell."""
    return [
        [
            c.strip(_PADDING) or None if c.isascii() and "'" not in c and "=" not in c else tidy(c)
            for c in row
        ]
        for row in rows
    ]


def means_nothing(text: str) -> bool:
    """Tell whether text is a usual way to leave out a number or a date. Not for tickers."""
    return text.casefold() in _NO_VALUE


def as_text(cell: object) -> str | Unreadable | None:
    """Turn a cell that a spreadsheet or JSON has given a type back into what was typed."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time.min and cell.tzinfo is None:
        return cell.date().isoformat()
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, list | dict):
        return Unreadable("holds several values where one is expected")
    return str(cell)
