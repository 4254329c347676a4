"""Keeping a home and a Postgres database paired: the same random id is in both.

With the wrong ledger, a home would look empty and sweep away its own warehouse.
"""

import secrets
from pathlib import Path

import sqlalchemy as sa

from aftercast.errors import AftercastError
from aftercast.store.ledger import Ledger

ID_FILE = "home-id"
SCHEMA = "aftercast"


def home_id(folder: Path) -> str:
    file = folder / ID_FILE
    return file.read_text().strip() if file.exists() else ""


def give_home_id(folder: Path) -> str:
    if not home_id(folder):
        (folder / ID_FILE).write_text(secrets.token_hex(8))
    return home_id(folder)


def owner(conn: sa.Connection) -> str | None:
    """Read the id of the home that the database belongs to, or None if it is free."""
    query = sa.text(
        "SELECT coalesce(obj_description(oid, 'pg_namespace'), '?') FROM pg_namespace "
        "WHERE nspname = :schema"
    )
    found: str | None = conn.scalar(query, {"schema": SCHEMA})
    return found


def check_usable(conn: sa.Connection, id: str) -> None:
    if owner(conn) not in (None, id):
        raise AftercastError("That Postgres database belongs to another home. Name another.")
    if conn.scalar(sa.text("SHOW server_encoding")) != "UTF8":
        raise AftercastError("That Postgres database is not in UTF-8. Use `createdb -E UTF8`.")
    if not conn.scalar(sa.text("SELECT has_database_privilege(current_database(), 'CREATE')")):
        raise AftercastError("That Postgres user may not create schemas. Make it the owner.")


def claim(conn: sa.Connection, id: str) -> None:
    """Give the home an empty schema for its ledger."""
    check_usable(conn, id)
    conn.exec_driver_sql(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE")
    conn.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")
    conn.execute(sa.text(f"COMMENT ON SCHEMA {SCHEMA} IS :id"), {"id": id})


def pair(ledger: Ledger, folder: Path, sqlite_file: Path, warehouse: Path) -> None:
    """Let a home use its own database, and a new home take a free one."""
    with ledger.read() as conn:
        if owner(conn) == home_id(folder):
            return
    with ledger.write() as conn:
        if owner(conn) == home_id(folder):
            return
        check_usable(conn, home_id(folder))
        if sqlite_file.exists():
            raise AftercastError(
                "This home's ledger is not in Postgres yet. Run `aftercast cluster move`."
            )
        if warehouse.exists():
            raise AftercastError(
                "That Postgres database does not hold this home's ledger. Check `storage.postgres`."
            )
        claim(conn, give_home_id(folder))
