"""Appending many rows to the ledger at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime


def insert_columns(
    conn: sa.Connection, table: sa.Table, columns: Mapping[str, Sequence[Any]]
) -> None:
    """Insert rows given as whole columns. SQLAlchemy's own defaults are not applied.

    On SQLite it goes straight to the driver: SQLAlchemy's work per value, mostly on dates that
    repeat, takes several times longer than the insert.
    """
    names = [column.name for column in table.columns if column.name in columns]
    if not len(columns[names[0]]):
        return
    if conn.dialect.name != "sqlite":
        rows = zip(*(columns[name] for name in names), strict=True)
        conn.execute(table.insert(), [dict(zip(names, row, strict=True)) for row in rows])
        return
    values = [_for_driver(conn.dialect, table.c[name], columns[name]) for name in names]
    marks = ", ".join("?" * len(names))
    quoted = ", ".join(map(conn.dialect.identifier_preparer.quote, names))
    statement = f"INSERT INTO {table.name} ({quoted}) VALUES ({marks})"
    conn.exec_driver_sql(statement, list(zip(*values, strict=True)))


def _for_driver(
    dialect: sa.Dialect, column: sa.ColumnElement[Any], values: Sequence[Any]
) -> Sequence[Any]:
    convert = column.type.dialect_impl(dialect).bind_processor(dialect)
    if convert is None or not isinstance(column.type, sa.Date | UtcTime):
        return values
    converted = {value: convert(value) for value in set(values)}
    return [converted[value] for value in values]
