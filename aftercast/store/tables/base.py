"""What every ledger table shares."""

from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from aftercast.clock import as_utc, naive

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


# The rows of one import share their stamps.
_as_utc = lru_cache(256)(as_utc)


class UtcTime(sa.TypeDecorator[datetime]):
    """Stored without a zone, as SQLite has none, and read back as aware UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else naive(value)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else _as_utc(value)


def stamp_columns() -> list[sa.Column[Any]]:
    """Make the columns for when a record was entered, by Aftercast's clock and the real one."""
    return [
        sa.Column("recorded_at", UtcTime, nullable=False),
        sa.Column("entered_at", UtcTime, nullable=False),
    ]


def instrument_column(name: str = "instrument_id", **options: Any) -> sa.Column[int]:
    """Make a link to an instrument. `prices rename` finds these by their foreign key."""
    return sa.Column(name, sa.Integer, sa.ForeignKey("instruments.id"), **options)
