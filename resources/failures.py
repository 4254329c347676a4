"""Which assets failed on their last run, and why."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.store.ledger import upsert
from aftercast.store.tables.outbox import failures
from resources.redaction import redact

_LONGEST_CAUSE = 500


@dataclass(frozen=True)
class Failure:
    asset: str
    failed_at: datetime
    cause: str


def read_failures(conn: sa.Connection) -> dict[str, Failure]:
    return {row["asset"]: Failure(**row) for row in conn.execute(failures.select()).mappings()}


def in_one_line(cause: str) -> str:
    return " ".join(redact(cause).split())[:_LONGEST_CAUSE]


@contextmanager
def tracking_failure(home: Home, asset: str) -> Iterator[None]:
    """Record an error that passes through, and forget the last one if none does."""
    try:
        yield
    except Exception as error:
        kind = "" if isinstance(error, AftercastError) else f"{type(error).__name__}: "
        # The ledger itself may be what failed.
        with suppress(AftercastError), home.ledger.write() as conn:
            cause = in_one_line(f"{kind}{error}")
            upsert(conn, failures, asset=asset, failed_at=home.now(), cause=cause)
        raise
    with home.ledger.write() as conn:
        conn.execute(failures.delete().where(failures.c.asset == asset))
