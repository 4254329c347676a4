"""Trading days whose row a source had, but with prices that could not be taken.

Such a day did have a close, so the day before must not stand in for it, as it may for a day on
which nothing traded.
"""

from collections.abc import Collection, Mapping
from datetime import date

import sqlalchemy as sa

from aftercast.store.tables.market import rejected_bars

NOT_ABOVE_ZERO = "close is not above zero"


def read_rejected(conn: sa.Connection, ids: Collection[int]) -> dict[tuple[int, date], str]:
    """Read the cause for each instrument and day. A bar stored since then takes precedence."""
    wanted, rows = set(ids), conn.execute(rejected_bars.select().order_by(rejected_bars.c.id))
    return {(row.instrument_id, row.date): row.cause for row in rows if row.instrument_id in wanted}


def insert_rejected(conn: sa.Connection, causes: Mapping[tuple[int, date], str]) -> None:
    rows = [{"instrument_id": id, "date": day, "cause": causes[id, day]} for id, day in causes]
    if rows:
        conn.execute(rejected_bars.insert(), rows)
