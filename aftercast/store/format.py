"""The store's format version: making a new ledger, migrating an old one, refusing a newer one."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import sqlalchemy as sa

from aftercast.errors import AftercastError, DamageError
from aftercast.store.ledger import Ledger
from aftercast.store.tables import metadata
from aftercast.store.tables.core import store_format

# Alembic's revision for format N is named N.
FORMAT_VERSION = 5
MIGRATIONS = Path(__file__).with_name("migrations")


def stored_version(conn: sa.Connection) -> int:
    """Give the ledger's format, or 0 for an empty database."""
    if not sa.inspect(conn).has_table(store_format.name):
        return 0
    version = conn.scalar(sa.select(store_format.c.version))
    if not isinstance(version, int) or version < 1:
        raise DamageError("The ledger has lost its format version. Restore a backup.")
    return version


def prepare(
    ledger: Ledger,
    lock: Callable[[], AbstractContextManager[object]],
    before_change: Callable[[Ledger, int], None],
) -> None:
    """Bring the ledger to the current format. One from a later release is left untouched.

    `before_change` is told the format so far, and stops the change by raising.
    """
    if checked_version(ledger) == FORMAT_VERSION:
        return
    with lock():
        version = checked_version(ledger)
        if version == FORMAT_VERSION:
            return
        before_change(ledger, version)
        ledger.use_write_ahead_log()
        if version:
            migrate(ledger, to=FORMAT_VERSION)
        else:
            _create(ledger)


def migrate(ledger: Ledger, to: int) -> None:
    """Run the migrations from the ledger's format up to `to`, all or none."""
    from alembic import command
    from alembic.config import Config

    try:
        with ledger.write() as conn:
            if ledger.is_sqlite:
                # It alters a table by dropping it and renaming a copy, which foreign keys forbid.
                # They can only be turned off between transactions.
                for statement in ("COMMIT", "PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"):
                    conn.exec_driver_sql(statement)
            config = Config(attributes={"connection": conn})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.stamp(config, str(stored_version(conn) or "base"))
            command.upgrade(config, str(to))
            conn.exec_driver_sql("DROP TABLE alembic_version")
            if ledger.is_sqlite and conn.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise DamageError("The ledger has rows that refer to none, so it was not migrated.")
            conn.execute(store_format.delete())
            conn.execute(store_format.insert().values(version=to))
    finally:
        ledger.close()  # Later connections have foreign keys on again.


def _create(ledger: Ledger) -> None:
    """Create the tables without Alembic, which is slow to import. A test compares the two."""
    with ledger.write() as conn:
        if not stored_version(conn):
            metadata.create_all(conn)
            conn.execute(store_format.insert().values(version=FORMAT_VERSION))


def checked_version(ledger: Ledger) -> int:
    """Read the ledger's format, and refuse a later release's."""
    with ledger.read() as conn:
        version = stored_version(conn)
    if version > FORMAT_VERSION:
        raise AftercastError(
            f"This home has format {version}, and this Aftercast reads up to {FORMAT_VERSION}. "
            "Nothing was changed: upgrade Aftercast to open it."
        )
    return version
