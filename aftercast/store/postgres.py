"""The ledger on Postgres, made to behave as it does on SQLite, and locks that span machines."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.base import PGDDLCompiler

from aftercast.errors import AftercastError, InputError
from aftercast.extras import require_extra
from aftercast.settings.storage import POSTGRES_PASSWORD
from aftercast.store.ledger import Ledger
from aftercast.store.locks import Busy
from aftercast.store.ownership import SCHEMA

_POLL_SECONDS = 0.1
# Either end gives the other up after a minute's silence, which frees a dead machine's locks.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


def connection_url(setting: str, password: str | None, schema: str) -> sa.URL:
    """Give the URL of a session whose unqualified tables are those of `schema`."""
    require_extra("cluster", "A ledger on Postgres", "psycopg2")
    url = sa.make_url(setting).set(drivername="postgresql+psycopg2", password=password)
    server = {"search_path": schema, "TimeZone": "UTC", "extra_float_digits": 3}
    server |= {f"tcp_{name}": value for name, value in _KEEPALIVES.items()}
    options = [f"-c{name}={value}" for name, value in server.items()]
    client = {"connect_timeout": 20, "client_encoding": "utf8", **_KEEPALIVES}
    query = {name: str(value) for name, value in client.items()} | dict(url.query)
    query["options"] = " ".join([*url.normalized_query.get("options", ()), *options])
    return url.set(query=query)


def create_engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(
        url, hide_parameters=True, pool_pre_ping=True, pool_size=2, max_overflow=-1, **options
    )


@dataclass
class _Session:
    conn: sa.Connection
    locks: int = 0


class PostgresLedger(Ledger):
    """Locks belong to a session, and end with it. A thread that holds any also writes through that
    session, so once a lock is lost, nothing that it guarded can be committed.
    """

    is_sqlite = False
    _BEGIN_READ = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
    # Any fixed number will do: it names the lock that makes writers take turns.
    _BEGIN_WRITE = "SELECT pg_advisory_xact_lock(1106758231)"
    # So that, once it has its turn, it sees what earlier writers committed.
    _BEGIN_APPEND = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED"

    def __init__(self, setting: str, password: str | None) -> None:
        self._place = setting
        self._sessions: dict[int, _Session] = {}
        super().__init__(connection_url(setting, password, SCHEMA))

    @contextmanager
    def hold(self, name: str, wait: bool = True) -> Iterator[None]:
        """Hold a lock, which a thread may take twice. Without `wait`, a held one raises `Busy`."""
        key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        with self._session() as conn:
            # Asked again and again, because waiting inside the driver is deaf to Ctrl-C.
            while not self._ask(conn, sa.func.pg_try_advisory_lock(key)):
                if not wait:
                    raise Busy(name)
                time.sleep(_POLL_SECONDS)
            try:
                yield
            finally:
                with suppress(AftercastError):
                    self._ask(conn, sa.func.pg_advisory_unlock(key))

    def take_turn(self, conn: sa.Connection) -> None:
        conn.exec_driver_sql(self._BEGIN_WRITE).close()

    def use_write_ahead_log(self) -> None:
        """Do nothing: Postgres always uses one."""

    def _create_engine(self) -> sa.Engine:
        engine = create_engine(self.url)
        engine.dialect.ddl_compiler = _BytewiseText
        sa.event.listen(engine, "before_cursor_execute", _with_plain_values, retval=True)
        sa.event.listen(engine, "do_execute", _copy_if_asked)
        return engine

    def _connect(self, writing: bool) -> AbstractContextManager[sa.Connection]:
        session = self._sessions.get(threading.get_ident()) if writing else None
        return nullcontext(self._unbroken(session.conn)) if session else self._engine.connect()

    @contextmanager
    def _session(self) -> Iterator[sa.Connection]:
        thread = threading.get_ident()
        if thread not in self._sessions:
            with self._explaining():
                self._sessions[thread] = _Session(self._engine.connect())
        session = self._sessions[thread]
        session.locks += 1
        try:
            yield session.conn
        finally:
            session.locks -= 1
            if not session.locks:
                self._sessions.pop(thread).conn.close()

    def _ask(self, conn: sa.Connection, question: sa.ColumnElement[Any]) -> bool:
        inside = self._unbroken(conn).in_transaction()
        with self._explaining(), nullcontext() if inside else conn.begin():
            return bool(conn.scalar(sa.select(question)))

    def _unbroken(self, conn: sa.Connection) -> sa.Connection:
        """Refuse a connection that has broken. SQLAlchemy would reconnect without the locks."""
        if conn.invalidated:
            raise AftercastError(
                f"The connection to {self._place} was lost, and its locks with it. Try again."
            )
        return conn

    def _explain(self, cause: str) -> AftercastError:
        fix = f"Set {POSTGRES_PASSWORD}" if "password" in cause else "Check that it can be reached"
        return AftercastError(
            f"The ledger {self._place} cannot be used: {cause}. {fix}, then try again."
        )


class _BytewiseText(PGDDLCompiler):
    """Text sorts and compares by its bytes, whatever the server's language."""

    def get_column_specification(self, column: sa.Column[Any], **options: Any) -> str:
        specification: str = super().get_column_specification(column, **options)  # type: ignore[no-untyped-call]
        return specification.replace(" TEXT", ' TEXT COLLATE "C"', 1)


def _copy_if_asked(cursor: Any, statement: str, _: Any, context: Any) -> bool:
    """Feed a COPY from inside SQLAlchemy, so that its errors are told as any statement's are."""
    if content := context.execution_options.get("copy_from"):
        cursor.copy_expert(statement, content, 1 << 18)
    return bool(content)


def _with_plain_values(_: Any, __: Any, statement: str, values: Any, *___: Any) -> tuple[str, Any]:
    if isinstance(values, dict):
        return statement, plain_values(values)
    return statement, [plain_values(row) for row in values] if isinstance(values, list) else values


def plain_values(row: dict[str, Any]) -> dict[str, Any]:
    """Convert values as SQLite does: numpy's floats are floats, and NaN is null."""
    plain = dict(row)
    for name, value in row.items():
        if isinstance(value, float):
            plain[name] = float(value) if value == value else None
        elif isinstance(value, str) and "\0" in value:
            raise InputError(f"Postgres cannot store the NUL character in {value[:60]!r}.")
    return plain
