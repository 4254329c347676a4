"""One symbol's bars as plain arrays, on their way into the store.

pandas charges for each call, however few the rows. Over hundreds of symbols that is most of an
import or a fetch, so frames are taken apart on the way in and made once on the way out.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Days, Flags, Rows
from aftercast.store.schema import Table

# Arrays of one length, by name. Text is held as objects, and a nullable flag as 1, 0 or NaN.
Columns = dict[str, NDArray[Any]]


def columns_of(frame: pd.DataFrame) -> Columns:
    return {str(name): _plain(column) for name, column in frame.items()}


def by_instrument(frame: pd.DataFrame) -> dict[int, Columns]:
    """Take a frame that is sorted by instrument apart, without copying its numbers."""
    columns = columns_of(frame)
    ids = columns.pop("instrument_id")
    edges = np.flatnonzero(np.diff(ids, prepend=-1, append=-1))
    return {int(ids[a]): rows_of(columns, slice(a, b)) for a, b in pairwise(edges)}


def frame_of(table: Table, parts: Mapping[int, Columns]) -> pd.DataFrame:
    """Put each instrument's columns together again, as rows of the table."""
    if not parts:
        return table.empty()
    sizes = [len(part["close"]) for part in parts.values()]
    columns: dict[str, Any] = {"instrument_id": np.repeat(np.array(list(parts), np.int64), sizes)}
    for column in table.columns[1:]:
        pieces = [part[column.name] for part in parts.values()]
        if column.kind == "text":
            columns[column.name] = _texts(np.concatenate(pieces))
        elif column.kind == "flag":
            values = np.concatenate(pieces, dtype=np.float32)
            columns[column.name] = pd.arrays.BooleanArray(values == 1, np.isnan(values))
        else:
            columns[column.name] = np.concatenate(pieces)
    return pd.DataFrame(columns, copy=False)


def rows_of(columns: Columns, selection: Any) -> Columns:
    """Select rows by a mask, a slice or their positions."""
    return {name: values[selection] for name, values in columns.items()}


def repeated(value: object, like: NDArray[Any]) -> NDArray[Any]:
    """Make a column of one value, which takes no memory."""
    return np.broadcast_to(np.array(value, object if isinstance(value, str) else float), len(like))


def overlaid(under: Columns, over: Columns, stamp: str) -> Columns:
    """Join two sets of bars that are each in order. Where both have a stamp, `over` stands."""
    if not len(under[stamp]) or not len(over[stamp]):
        return over if len(over[stamp]) else under
    both = {name: np.concatenate([under[name], over[name]]) for name in under}
    if under[stamp][-1] < over[stamp][0]:
        return both
    return rows_of(both, last_of_each(both[stamp], np.ones(len(both[stamp]), dtype=bool)))


def last_of_each(stamps: Days, among: Flags) -> Rows:
    """Find the position of the last row for each stamp, in the stamps' order."""
    rows = np.flatnonzero(among)
    if (stamps[1:] > stamps[:-1]).all():
        return rows
    return rows[::-1][np.unique(stamps[rows[::-1]], return_index=True)[1]]


def _texts(values: NDArray[Any]) -> Any:
    """Convert objects to pandas' text. They come in long runs, of which each is converted once."""
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return pd.array(values[starts], "str").take(starts.cumsum() - 1)


def _plain(column: "pd.Series[Any]") -> NDArray[Any]:
    if isinstance(column.dtype, pd.StringDtype):
        # By their codes, or each row would get a string of its own.
        codes, texts = pd.factorize(column)
        return np.asarray(texts, object)[codes]
    if isinstance(column.dtype, pd.BooleanDtype):
        return column.to_numpy(float)
    return np.asarray(column.values)
