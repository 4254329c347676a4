"""Parquet files, as pandas, Polars and DuckDB write them."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from aftercast.errors import InputError
from aftercast.intake.grid import Grid
from aftercast.parsing import limits
from aftercast.parsing.text import InputFile


def read_parquet(content: InputFile) -> Grid:
    try:
        table = _load(content)
        columns = [_values(column) for column in table.columns]
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{content.name} is a damaged Parquet file: {cause}") from None
    rows: list[Sequence[object]] = list(_header(table.column_names))
    numbers = [0] * len(rows) + list(range(1, table.num_rows + 1))
    rows += zip(*columns, strict=True)
    return Grid(content.name, rows, numbers, "row", ["Parquet"])


def _load(content: InputFile) -> Any:
    layout = pq.read_metadata(pa.BufferReader(content.data))
    limits.check_shape(content.name, layout.num_rows, layout.num_columns)
    groups = [layout.row_group(at) for at in range(layout.num_row_groups)]
    unpacked = sum(group.total_byte_size for group in groups)
    limits.check_bytes(content.name, unpacked, when="once unpacked")
    values = sum(g.column(at).num_values for g in groups for at in range(g.num_columns))
    limits.check(content.name, values, limits.CELLS, "cells")
    # Text stays in its dictionary until measured: one long value can be repeated for nothing.
    file = pq.ParquetFile(pa.BufferReader(content.data), read_dictionary=layout.schema.names)
    table = file.read()
    chunks = (chunk for column in table.columns for chunk in column.chunks)
    limits.check_bytes(content.name, sum(map(_text_bytes, chunks)), when="once unpacked")
    return table


def _text_bytes(chunk: Any) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return 0
    lengths = pc.binary_length(chunk.dictionary.cast(pa.large_binary()))
    return int(pc.sum(lengths.take(chunk.indices)).as_py() or 0)


def _values(column: Any) -> list[object]:
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return list(column.to_pylist())


def _header(names: list[str]) -> list[list[str]]:
    """Make the header rows: two, where pandas stored names like "('Close', 'TSLA')"."""
    levels = [_levels(name) for name in names]
    if all(len(level) == 1 for level in levels):
        return [names]
    return [[level[0] for level in levels], [level[1] if level[1:] else "" for level in levels]]


def _levels(name: str) -> list[str]:
    if name.startswith("('") and len(name) < 200:
        with suppress(ValueError, SyntaxError, TypeError):
            return [str(level) for level in ast.literal_eval(name)]
    return [name]
