"""Printing. Data goes to stdout; progress and warnings go to stderr. Text is never markup."""

import csv
import json
import re
import sys
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from aftercast_cli.layout import text_table

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.store.schema import Table

# Control characters, with which text could move a terminal's cursor or retitle its window.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?%?")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def say(text: str = "") -> None:
    print(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text))


def warn(text: str) -> None:
    print(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), file=sys.stderr)


def emit(
    data: "Sequence[Mapping[str, Any]] | pd.DataFrame",
    output: Format,
    table: "Table | None" = None,
    columns: Sequence[str] | Mapping[str, str] | None = None,
    empty: str = "Nothing to show.",
) -> None:
    """Prints rows. JSON and CSV have every field; the table has `columns`, or {field: heading}."""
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
    """Prints one JSON object."""
    from aftercast.plain import plain

    print(json.dumps(plain(data), indent=2))


def _csv_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list | dict):
        value = json.dumps(value)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
