"""Reading some rows of a table's Parquet files, and writing files so that this is quick."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from aftercast.store.periods import in_scope
from aftercast.store.schema import Scope, Table

# Files are in key order, so a read of a few instruments passes over most groups of this size.
ROWS_PER_GROUP = 65_536
_THREADS = min(pa.cpu_count(), 4)
# For less, starting threads takes longer than reading.
_BYTES_FOR_THREADS = 500_000


def encode(table: Table, rows: pa.Table) -> pa.Buffer:
    buffer = pa.BufferOutputStream()
    pq.write_table(
        rows,
        buffer,
        row_group_size=ROWS_PER_GROUP,
        compression="zstd",
        compression_level=1,
        # Prices seldom repeat: a dictionary of them doubles the file and slows reading it.
        use_dictionary=[column.name for column in table.columns if column.kind != "number"],
    )
    return buffer.getvalue()


def scan(table: Table, paths: Sequence[Path], scope: Scope, names: Sequence[str]) -> pa.Table:
    """Read those columns of the rows in the scope, in key order. `paths` are in order of period."""
    needed = {*names, *table.key, *scope.where, table.period_column}
    columns = [name for name in table.names if name in needed]
    if len(paths) == 1:
        return _scan_file(table, paths[0], scope, columns).select(names)
    # Arrow lets go of the interpreter, so files, and then columns, are worked on side by side.
    with ThreadPoolExecutor(_THREADS) as pool:
        large = sum(path.stat().st_size for path in paths) > _BYTES_FOR_THREADS
        each = pool.map if large else map
        rows = pa.concat_tables(each(lambda path: _scan_file(table, path, scope, columns), paths))
        # Each file is in key order and the sort is stable, so the periods need no sorting.
        keys = table.key[:-1] if table.key[-1] == table.period_column else table.key
        if not keys:
            return rows.select(names)
        order = pc.sort_indices(rows, [(name, "ascending") for name in keys])
        return pa.table(list(each(lambda name: rows[name].take(order), names)), names)


def _scan_file(table: Table, path: Path, scope: Scope, columns: list[str]) -> pa.Table:
    with pq.ParquetFile(path) as file:
        groups = list(range(file.num_row_groups))
        if len(groups) > 1 and (wanted := scope.where.get(table.key[0])) is not None:
            at = file.schema_arrow.get_field_index(table.key[0])
            groups = [g for g in groups if _may_hold(file.metadata.row_group(g).column(at), wanted)]
        rows = file.read_row_groups(groups, columns, use_threads=False)
    rows = with_columns(table, rows, columns)
    inside = in_scope(table, rows, scope)
    return rows if pc.all(inside).as_py() else rows.filter(inside)


def with_columns(table: Table, rows: pa.Table, names: Sequence[str]) -> pa.Table:
    """Select these columns. One that was added after the file was written is null in it."""
    for name in set(names) - set(rows.column_names):
        field = table.arrow_schema().field(name)
        rows = rows.append_column(field, pa.nulls(rows.num_rows, field.type))
    return rows.select(names)


def _may_hold(chunk: pq.ColumnChunkMetaData, wanted: Collection[Any]) -> bool:
    if not (chunk.statistics and chunk.statistics.has_min_max):
        return True
    least, most = chunk.statistics.min, chunk.statistics.max
    return any(least <= value <= most for value in wanted)
