"""How many records of one kind a home has, and when they last changed."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa


class RecordCount(NamedTuple):
    # By a plural noun. The first is of the records themselves.
    counts: Mapping[str, int]
    changed_at: datetime | None


def count_rows(conn: sa.Connection, table: sa.Table, *where: sa.ColumnElement[bool]) -> int:
    return conn.scalar(sa.select(sa.func.count()).select_from(table).where(*where)) or 0


def last_recorded(conn: sa.Connection, tables: Iterable[sa.Table]) -> datetime | None:
    times = (conn.scalar(sa.select(sa.func.max(table.c.recorded_at))) for table in tables)
    return max(filter(None, times), default=None)
