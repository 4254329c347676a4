"""Appending many rows to a Postgres table with COPY, which is several times faster than INSERT."""

import io

import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv

from aftercast.store.postgres import plain_values


def copy_rows(conn: sa.Connection, table: sa.Table, rows: pa.Table) -> None:
    for index, field in enumerate(rows.schema):
        if pa.types.is_binary(field.type):
            written = [
                None if one is None else rf"\x{one.hex()}" for one in rows[index].to_pylist()
            ]
            rows = rows.set_column(index, field.name, pa.array(written, pa.large_string()))
    content = io.BytesIO()
    # Arrow quotes all text and leaves a null empty, which is how Postgres tells them apart.
    csv.write_csv(rows, content, csv.WriteOptions(include_header=False))
    if b"\0" in content.getvalue():
        for row in rows.to_pylist():
            plain_values(row)  # It raises an error that shows the text.
    content.seek(0)
    quote = conn.dialect.identifier_preparer.quote
    names = ", ".join(map(quote, rows.column_names))
    statement = f"COPY {quote(table.name)} ({names}) FROM STDIN (FORMAT csv)"
    conn.exec_driver_sql(statement, execution_options={"copy_from": content})
