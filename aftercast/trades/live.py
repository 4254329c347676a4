"""The fills that count. Importing this does not load pandas."""

from datetime import date

import sqlalchemy as sa

from aftercast.home import Home
from aftercast.store.tables.trades import fill_voids, fills

# The asset that stands for the records, and the topic under which their changes are noted.
TOPIC = "fills"
IS_LIVE = ~sa.exists().where(fill_voids.c.fill_id == fills.c.fill_id)


def first_date(home: Home) -> date | None:
    """Give the date of the first fill, voided or not, so that a void still clears its results."""
    with home.ledger.read() as conn:
        first: date | None = conn.scalar(sa.select(sa.func.min(fills.c.date)))
    return first
