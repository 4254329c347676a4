"""Tables in JSON and JSON Lines, in the shapes that programs and people write them."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.delimited import Scorer
from aftercast.intake.fields import Field
from aftercast.intake.grid import Grid, from_records
from aftercast.parsing import limits
from aftercast.parsing.documents import parse_json

_START = re.compile(r'\s*(?:(?://[^\n]*+|/\*(?s:.*?)\*/)\s*+)*+(?:\{\s*["}/]|\[\s*[\[{\]/])')
_OBJECT_LINE = re.compile(r"^\{.*\}[ \t]*\n\s*^\{", re.MULTILINE)


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def read_json(
    text: str,
    origin: str,
    fields: Sequence[Field],
    score: Scorer,
    by_line: bool,
    usual: Collection[str] = (),
) -> Grid:
    limits.check(origin, text.count(","), limits.CELLS, "cells")
    limits.check(origin, text.count("{") + text.count("[") - 1, limits.ROWS, "objects and lists")
    if not text.lstrip().startswith("[") and (by_line or _OBJECT_LINE.search(text)):
        return _read_lines(text, origin)
    document = parse_json(text, origin)
    if isinstance(document, dict):
        document = next((document[name] for name in usual if name in document), document)
    return from_document(document, origin, fields, score, "JSON")


def _read_lines(text: str, origin: str) -> Grid:
    limits.check(origin, text.count("\n"), limits.ROWS, "rows")
    records, broken = [], {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("//"):
            try:
                records.append((number, parse_json(line.rstrip().removesuffix(","), "it")))
            except InputError as error:
                broken[number] = str(error).rstrip(".")
    grid = from_records(origin, records, "line", ["JSON Lines"])
    grid.broken.update(broken)
    return grid


def from_document(
    document: Any, origin: str, fields: Sequence[Field], score: Scorer, syntax: str
) -> Grid:
    items = _unwrap(document, origin, fields, score) if isinstance(document, dict) else document
    if not isinstance(items, list):
        raise InputError(f"{origin} holds no list of records.")
    if items and all(isinstance(item, list) for item in items):
        limits.check_shape(origin, len(items), max(map(len, items)))
        return Grid(origin, items, list(range(1, len(items) + 1)), "record", [syntax])
    return from_records(origin, enumerate(items, 1), "record", [syntax])


def _unwrap(document: dict[str, Any], origin: str, fields: Sequence[Field], score: Scorer) -> Any:
    """Find the records in an object: itself, its columns, its one list, or its members."""
    columns, data = document.get("columns"), document.get("data")
    if isinstance(columns, list) and isinstance(data, list):
        index = document.get("index")
        labelled = isinstance(index, list) and len(index) == len(data)
        if not labelled or not all(isinstance(row, list) for row in data):
            return [columns, *data]
        return [["", *columns], *([document["index"][at], *row] for at, row in enumerate(data))]
    members = list(document.values())
    named = score([list(document)])
    if named >= 2:
        return _from_columns(document) or [document]
    lists = {
        key: member
        for key, member in document.items()
        if isinstance(member, list) and any(isinstance(item, dict) for item in member[:10])
    }
    if len(lists) > 1:
        raise InputError(f"{origin} holds several lists ({', '.join(list(lists)[:5])}). Keep one.")
    if lists:
        return next(iter(lists.values()))
    if members == [[]]:
        return []
    if named or len(fields) < 2 or {"content", "episode_body"} & set(document):
        return [document]
    key, value = fields[0].name, fields[1].name
    return [
        {key: name, **(member if isinstance(member, dict) else {value: member})}
        for name, member in document.items()
    ]


def _from_columns(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Turn an object of columns, each a list or keyed by row as pandas writes, into records.

    The rows' labels make a nameless first column, as they do in pandas' CSV.
    """
    records: dict[object, dict[str, Any]] = {}
    for name, column in document.items():
        if not isinstance(column, list | dict):
            return []
        for label, cell in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(label, {"": label})[name] = cell
    return list(records.values())
