"""Moving rows between the ledger and pandas."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from numpy.typing import NDArray

from aftercast.store.bulk import insert_columns
from aftercast.store.tables.base import UtcTime

ROWS_AT_ONCE = 20_000

_ARROW_TYPES: tuple[tuple[type, Any], ...] = (
    (UtcTime, pa.timestamp("us")),
    (sa.Date, pa.timestamp("us")),
    (sa.Boolean, pa.bool_()),
    (sa.Integer, pa.int64()),
    (sa.Float, pa.float64()),
    (sa.String, pa.string()),
)


def read_frame(conn: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> pd.DataFrame:
    """Read the query's rows, typed even when there are none. Dates and times are `datetime64[us]`.

    An integer column with a null in it comes back as floats.
    """
    schema = pa.schema(
        (column.name, next(arrow for sql, arrow in _ARROW_TYPES if isinstance(column.type, sql)))
        for column in query.selected_columns
    )
    result = conn.execute(query)
    parts = [schema.empty_table()]
    # Straight from the driver: Arrow converts whole columns far faster than SQLAlchemy does values.
    while rows := result.cursor.fetchmany(ROWS_AT_ONCE):
        columns = [pa.array(values) for values in zip(*rows, strict=True)]
        parts.append(pa.table(columns, names=schema.names).cast(schema))
    result.close()
    frame: pd.DataFrame = pa.concat_tables(parts).to_pandas(use_threads=len(parts) > 2)
    return frame


def is_among(texts: "pd.Series[str]", others: "pd.Series[str]") -> NDArray[np.bool_]:
    """Do as `Series.isin` does, which is many times slower when the others are many."""
    return np.asarray(pc.is_in(*(pa.array(each, pa.large_string()) for each in (texts, others))))


def insert_frame(conn: sa.Connection, table: sa.Table, frame: pd.DataFrame) -> None:
    """Append the frame's rows. Columns that the table lacks are ignored, and NaN is null."""
    names = [column.name for column in table.columns if column.name in frame]
    arrow = pa.Table.from_pandas(frame[names], preserve_index=False)
    for index, name in enumerate(names):
        if isinstance(table.c[name].type, sa.Date):
            arrow = arrow.set_column(index, name, arrow[name].cast(pa.date32()))
    for first in range(0, arrow.num_rows, ROWS_AT_ONCE):
        rows = arrow.slice(first, ROWS_AT_ONCE)
        if conn.dialect.name == "sqlite":
            insert_columns(conn, table, rows.to_pydict())
        else:
            from aftercast.store.postgres_copy import copy_rows

            copy_rows(conn, table, rows)
