"""The ledger: transactions on SQLite or Postgres. What is in it is each domain's business."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import sqlalchemy as sa

from aftercast.errors import AftercastError, DamageError

T = TypeVar("T")

BUSY_SECONDS = 600
# Any fixed number will do: it names the Postgres lock that makes writers take turns.
WRITE_TURN = 0x41F7CA57


class Ledger:
    def __init__(self, url: str | sa.URL) -> None:
        self.url = sa.make_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            self._engine = sa.create_engine(
                self.url, hide_parameters=True, connect_args={"timeout": BUSY_SECONDS}
            )
            sa.event.listen(self._engine, "connect", _prepare_sqlite)
        else:
            self._engine = sa.create_engine(self.url, hide_parameters=True, pool_pre_ping=True)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """One consistent snapshot. It never waits for a writer."""
        with self._transaction(
            "BEGIN", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
        ) as conn:
            yield conn

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """All or nothing. Writers take turns, so reading and then writing inside one is safe."""
        with self._transaction(
            "BEGIN IMMEDIATE", f"SELECT pg_advisory_xact_lock({WRITE_TURN})"
        ) as conn:
            yield conn

    def use_write_ahead_log(self) -> None:
        """Lets readers and a writer work at once. The file remembers it."""
        if self.is_sqlite:
            with self._transaction("PRAGMA journal_mode=WAL", ""):
                pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, sqlite: str, postgres: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as conn:
                conn.exec_driver_sql(sqlite if self.is_sqlite else postgres).close()
                yield conn
        except sa.exc.DatabaseError as error:
            if isinstance(error, sa.exc.OperationalError) or type(error) is sa.exc.DatabaseError:
                raise self._explain(error) from None
            raise

    def _explain(self, error: sa.exc.DatabaseError) -> AftercastError:
        place = self.url.database if self.is_sqlite else self.url.render_as_string()
        cause = str(error.orig).strip().splitlines()[0]
        if "malformed" in cause or "not a database" in cause:
            return DamageError(
                f"The ledger {place} is damaged ({cause}). Bring back a backup with "
                "`aftercast restore FILE`."
            )
        return AftercastError(
            f"The ledger {place} cannot be used: {cause}. Check that it can be reached and "
            "written to, and that the disk has room, then try again."
        )


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    # The driver's own BEGIN comes too late to give a snapshot or to queue writers.
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA synchronous=FULL")


def batches(items: Sequence[T], size: int = 10_000) -> Iterator[Sequence[T]]:
    """Slices small enough for an `IN (...)` list or for one `executemany`."""
    for start in range(0, len(items), size):
        yield items[start : start + size]


def upsert(conn: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Sets the row with this primary key. For bookkeeping: records are only ever appended."""
    same_key = [column == values[column.name] for column in table.primary_key]
    if not conn.execute(table.update().where(*same_key).values(values)).rowcount:
        conn.execute(table.insert().values(values))
