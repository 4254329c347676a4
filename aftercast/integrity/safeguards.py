"""What happens before a home's ledger is made, or migrated."""

from aftercast.clock import real_now
from aftercast.errors import HOW_TO_RESTORE, DamageError
from aftercast.home import WAREHOUSE_FOLDER, Home
from aftercast.store.ledger import Ledger

BACKUPS_FOLDER = "backups"


def before_format_change(home: Home, ledger: Ledger, version: int) -> None:
    """`version` is the ledger's format so far: 0 if there is none."""
    if version:
        from aftercast.integrity.backup import write_backup

        folder = home.path / BACKUPS_FOLDER
        folder.mkdir(mode=0o700, exist_ok=True)
        write_backup(home, ledger, folder / f"format-{version}-{real_now():%Y%m%dT%H%M%S%fZ}.zip")
    elif any(home.path.glob(f"{WAREHOUSE_FOLDER}/*/*.parquet")):
        # A new ledger would show no records, and have these files swept away.
        raise DamageError(
            f"The ledger of {home.path} is missing or empty, though its warehouse has files. "
            f"{HOW_TO_RESTORE}"
        )
