"""Writing CSV that is safe to open in a spreadsheet or to print, a column at a time."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from aftercast.plain import plain
from aftercast.wording import visible

if TYPE_CHECKING:
    import pyarrow as pa

_FORMULA = re.compile(r"\s*[=+\-@]|\t")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?%?")
_NEEDS_QUOTES = re.compile(r'[",\n]')
# Text without these, which is nearly all, is written as it is.
_ORDINARY = re.compile(r"(?:\w[ !#-+\--~]*)?", re.ASCII)
_LINES_AT_ONCE = 10_000


def csv_text(columns: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Write columns of cells under their names, some lines at a time."""
    yield ",".join(map(cell, columns)) + "\n"
    # A lone empty cell is quoted, or its row would be a blank line.
    lines = (",".join(row) or '""' for row in zip(*columns.values(), strict=True))
    while some := list(islice(lines, _LINES_AT_ONCE)):
        yield "\n".join(some) + "\n"


def cell(value: Any) -> str:
    """Write one value, with an apostrophe before text that would run as a formula."""
    value = plain(value)
    if not isinstance(value, str | list | dict):
        return "" if value is None else str(value)
    text = visible(value) if isinstance(value, str) else json.dumps(value)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def cells(values: Sequence[Any]) -> list[str]:
    """Write a column. Most repeat a few values, so each is written once."""
    kinds = set(map(type, values))
    if kinds == {str} and all(map(_ORDINARY.fullmatch, set(values))):
        return list(values)
    write: Callable[[Any], str] = (
        cell if kinds & {list, tuple, dict} else lru_cache(None, True)(cell)
    )
    return list(map(write, values))


def arrow_cells(column: "pa.ChunkedArray[Any]") -> list[str]:
    """Write a column of Arrow's as `cells` would, but faster."""
    import numpy as np
    import pyarrow as pa

    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return cells(column.to_pylist())
    encoded = column.combine_chunks().dictionary_encode()
    distinct = encoded.dictionary.to_pylist()
    is_number = pa.types.is_floating(encoded.dictionary.type)
    if is_number and np.isfinite(encoded.dictionary.to_numpy()).all():
        written = list(map(repr, distinct))
    else:
        written = cells(distinct)
    places = encoded.indices.cast(pa.int64()).fill_null(len(written)).to_numpy()
    found: list[str] = np.array([*written, ""], object)[places].tolist()
    return found
