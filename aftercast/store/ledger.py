"""The ledger: transactions on SQLite or Postgres. What is in it is each domain's business."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from aftercast.errors import HOW_TO_RESTORE, AftercastError, DamageError
from aftercast.store.engines import sqlite_engine

T = TypeVar("T")

BUSY_SECONDS = 600


class Ledger:
    """On SQLite. `PostgresLedger` changes what differs."""

    is_sqlite = True
    _BEGIN_READ, _BEGIN_WRITE, _BEGIN_APPEND = "BEGIN", "BEGIN IMMEDIATE", "BEGIN IMMEDIATE"

    def __init__(self, url: str | sa.URL) -> None:
        self.url = sa.make_url(url)
        self._engine = self._create_engine()

    def read(self) -> AbstractContextManager[sa.Connection]:
        """Open one consistent snapshot. It never waits for a writer."""
        return self._transaction(self._BEGIN_READ, writing=False)

    def write(self) -> AbstractContextManager[sa.Connection]:
        """Open a transaction.

        Writers take turns, so reading and then writing inside one is safe.
        """
        return self._transaction(self._BEGIN_WRITE, writing=True)

    def append(self) -> AbstractContextManager[sa.Connection]:
        """Open a transaction for many new rows, in tables to which the caller alone may add.

        On Postgres it keeps no other writer waiting. Call `take_turn` before any other write.
        """
        return self._transaction(self._BEGIN_APPEND, writing=True)

    def take_turn(self, conn: sa.Connection) -> None:
        """Make a transaction from `append` one like `write`'s. On SQLite it already is."""

    def use_write_ahead_log(self) -> None:
        """Let readers and a writer work at once. The file remembers it."""
        with self._transaction("PRAGMA journal_mode=WAL", writing=True):
            pass

    def close(self) -> None:
        self._engine.dispose()

    def _create_engine(self) -> sa.Engine:
        options = {"timeout": BUSY_SECONDS}
        engine = sqlite_engine(self.url, hide_parameters=True, connect_args=options)
        sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine

    def _connect(self, writing: bool) -> AbstractContextManager[sa.Connection]:
        return self._engine.connect()

    @contextmanager
    def _transaction(self, begin: str, writing: bool) -> Iterator[sa.Connection]:
        with self._explaining(), self._connect(writing) as conn, conn.begin():
            conn.exec_driver_sql(begin).close()
            yield conn

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            unusable = isinstance(error, sa.exc.OperationalError) or error.connection_invalidated
            if unusable or type(error) is sa.exc.DatabaseError:
                raise self._explain(str(error.orig).strip().splitlines()[0]) from None
            raise

    def _explain(self, cause: str) -> AftercastError:
        place = self.url.database
        if "malformed" in cause or "not a database" in cause:
            return DamageError(f"The ledger {place} is damaged ({cause}). {HOW_TO_RESTORE}")
        return AftercastError(
            f"The ledger {place} cannot be used: {cause}. Check that it can be reached and "
            "written to, and that the disk has room, then try again."
        )


def sqlite_ledger(file: Path) -> Ledger:
    return Ledger(sa.URL.create("sqlite", database=str(file)))


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    # The driver's own BEGIN comes too late to give a snapshot or to queue writers.
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA synchronous=FULL")


def batches(items: Sequence[T], size: int = 10_000) -> Iterator[Sequence[T]]:
    """Cut items into slices small enough for an `IN (...)` list or for one `executemany`."""
    for start in range(0, len(items), size):
        yield items[start : start + size]


def upsert(conn: sa.Connection, table: sa.Table, **values: Any) -> None:
    """Set the row with this primary key. For bookkeeping: records are only ever appended."""
    same_key = [column == values[column.name] for column in table.primary_key]
    if not conn.execute(table.update().where(*same_key).values(values)).rowcount:
        conn.execute(table.insert().values(values))
