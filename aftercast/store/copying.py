"""Copying tables from one database to another, SQLite or Postgres, and checking what arrived."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from aftercast.errors import DamageError
from aftercast.store.tables import metadata

_ROWS_AT_ONCE = 2000
_SQLITE_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def copy_ledger(source: sa.Connection, target: sa.Connection) -> int:
    """Copy a whole ledger inside the caller's transactions, and return the number of rows.

    A target without tables is given those of the current format. For a ledger of an older one,
    make its tables first.
    """
    if not sa.inspect(target).get_table_names():
        metadata.create_all(target)
    names = set(sa.inspect(source).get_table_names()) - {"alembic_version"}
    return copy_tables(source, target, names)


def copy_tables(source: sa.Connection, target: sa.Connection, names: Collection[str]) -> int:
    """Replace the target's rows with the source's, then read them back and compare."""
    originals, copies = _reflect(source, names), _reflect(target, names)
    for table in reversed(copies.sorted_tables):
        target.execute(table.delete())
    count = 0
    for table in copies.sorted_tables:
        original, sent = originals.tables[table.name], 0
        columns = original.c.keys()
        for rows in _rows(source, original, columns):
            _append(target, table, columns, rows)
            sent += _checksum(rows)
            count += len(rows)
        if sent != sum(map(_checksum, _rows(target, table, columns))):
            raise DamageError(f"The copy of the table {table.name} differs from the original.")
        if last := _last_id(source, original):
            _continue_ids(target, table, last)
    return count


def _append(
    conn: sa.Connection, table: sa.Table, columns: Sequence[str], rows: Sequence[Any]
) -> None:
    if conn.dialect.name == "sqlite":
        conn.execute(table.insert(), [dict(zip(columns, row, strict=True)) for row in rows])
        return
    import pyarrow as pa

    from aftercast.store.postgres_copy import copy_rows

    copy_rows(conn, table, pa.table(list(map(pa.array, zip(*rows, strict=True))), list(columns)))


def _reflect(conn: sa.Connection, names: Collection[str]) -> sa.MetaData:
    found = sa.MetaData()
    found.reflect(conn, only=list(names), resolve_fks=False)
    return found


def _rows(conn: sa.Connection, table: sa.Table, columns: Sequence[str]) -> Iterator[Sequence[Any]]:
    query = sa.select(*(table.c[name] for name in columns)).order_by(*table.primary_key)
    yield from conn.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).partitions()


def _checksum(rows: Sequence[Any]) -> int:
    """Sum the rows' hashes, so that their order does not matter. SQLite has no negative zero."""
    plain = ([value + 0.0 if isinstance(value, float) else value for value in row] for row in rows)
    return sum(int.from_bytes(hashlib.sha256(repr(row).encode()).digest()) for row in plain)


def _last_id(conn: sa.Connection, table: sa.Table) -> int:
    """Read the highest id ever given out, which the table itself may no longer hold."""
    column = table.autoincrement_column
    if column is None:
        return 0
    last = conn.scalar(sa.select(sa.func.max(column))) or 0
    if conn.dialect.name != "sqlite":
        counter = sa.select(sa.func.pg_sequence_last_value(_sequence(table)))
    elif _has_counters(conn):
        counter = sa.select(_SQLITE_COUNTERS.c.seq).where(_SQLITE_COUNTERS.c.name == table.name)
    else:
        return int(last)
    return int(max(last, conn.scalar(counter) or 0))


def _continue_ids(conn: sa.Connection, table: sa.Table, last: int) -> None:
    if table.autoincrement_column is None:
        return
    if conn.dialect.name != "sqlite":
        conn.execute(sa.select(sa.func.setval(_sequence(table), last)))
    elif _has_counters(conn):
        conn.execute(_SQLITE_COUNTERS.delete().where(_SQLITE_COUNTERS.c.name == table.name))
        conn.execute(_SQLITE_COUNTERS.insert().values(name=table.name, seq=last))


def _sequence(table: sa.Table) -> sa.ColumnElement[Any]:
    assert table.autoincrement_column is not None
    return sa.func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)


def _has_counters(conn: sa.Connection) -> bool:
    return sa.inspect(conn).has_table(_SQLITE_COUNTERS.name)
