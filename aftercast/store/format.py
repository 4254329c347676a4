"""The store's format version: making a new ledger, migrating an old one, refusing a newer one."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import sqlalchemy as sa

from aftercast.errors import AftercastError
from aftercast.store.ledger import Ledger
from aftercast.store.tables import metadata
from aftercast.store.tables.core import store_format

# Alembic's revision for format N is named N.
FORMAT_VERSION = 1


def stored_version(conn: sa.Connection) -> int:
    """The ledger's format, or 0 for an empty database."""
    if not sa.inspect(conn).has_table(store_format.name):
        return 0
    return int(conn.execute(sa.select(store_format.c.version)).scalar_one())


def prepare(ledger: Ledger, lock: Callable[[], AbstractContextManager[object]]) -> None:
    """Brings the ledger to the current format. One from a later release is left untouched."""
    if _checked_version(ledger) == FORMAT_VERSION:
        return
    with lock():
        version = _checked_version(ledger)
        ledger.use_write_ahead_log()
        with ledger.write() as conn:
            if stored_version(conn) == 0:
                _create(conn)
            elif version < FORMAT_VERSION:
                migrate(conn, version)


def migrate(conn: sa.Connection, version: int) -> None:
    """Runs the migrations after `version`, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": conn})
    location = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", location.replace("%", "%%"))
    if version:
        command.stamp(config, str(version))
    command.upgrade(config, "head")
    conn.execute(store_format.delete())
    conn.execute(store_format.insert().values(version=FORMAT_VERSION))


def _create(conn: sa.Connection) -> None:
    # Quicker than importing Alembic; a test holds the two to the same schema.
    metadata.create_all(conn)
    conn.execute(store_format.insert().values(version=FORMAT_VERSION))


def _checked_version(ledger: Ledger) -> int:
    with ledger.read() as conn:
        version = stored_version(conn)
    if version > FORMAT_VERSION:
        raise AftercastError(
            f"This home has format {version}, and this Aftercast reads up to {FORMAT_VERSION}. "
            "Nothing was changed: upgrade Aftercast to open it."
        )
    return version
