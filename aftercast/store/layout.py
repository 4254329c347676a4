"""Where a home keeps each of its parts."""

import os
from pathlib import Path

from aftercast.errors import InputError
from aftercast.settings.attribution import AttributionSettings

SETTINGS_FILE = "aftercast.toml"
LEDGER_FILE = "ledger.sqlite"
# With those that SQLite keeps beside it.
LEDGER_FILES = tuple(LEDGER_FILE + suffix for suffix in ("", "-wal", "-shm"))
WAREHOUSE_FOLDER = "warehouse"
INSTANCE_FOLDER = "dagster"
BACKUPS_FOLDER = "backups"
VIEWS_FOLDER, CHAINS_FOLDER, REPORTS_FOLDER = "house-view", "reasoning-chains", "reports"


def find_archive(
    home: Path,
    rules: AttributionSettings,
    view_dir: Path | None = None,
    chains_dir: Path | None = None,
) -> tuple[Path, Path]:
    """Find the folder of views and the folder of chains.

    Each is the one given, else Parallax's variable, the setting, Parallax's default or the home's.
    """

    def choose(given: Path | None, variable: str, setting: str | None, usual: str) -> Path | None:
        if given:
            if not given.expanduser().is_dir():
                raise InputError(f"There is no folder {given}.")
            return given.expanduser().absolute()
        if rules.use_parallax and os.environ.get(variable):
            return Path(os.environ[variable]).expanduser().absolute()
        if setting:
            return home / Path(setting).expanduser()
        parallax = Path.home() / ".parallax" / usual
        return parallax if rules.use_parallax and parallax.is_dir() else None

    views = choose(view_dir, "PARALLAX_HOUSE_VIEW_DIR", rules.view_dir, "active-house-view")
    chains = choose(
        chains_dir, "PARALLAX_REASONING_CHAINS_DIR", rules.chains_dir, "reasoning-chains"
    )
    return views or home / VIEWS_FOLDER, chains or home / CHAINS_FOLDER
