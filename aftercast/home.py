"""The home: one user's settings, secrets, ledger and warehouse, and the clock they are seen by."""

import io
import os
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from aftercast.clock import as_utc, parse_time, real_now
from aftercast.errors import HOW_TO_RESTORE, AftercastError, DamageError, InputError
from aftercast.settings.model import Settings
from aftercast.settings.reader import STARTER, read_settings
from aftercast.settings.storage import POSTGRES_PASSWORD
from aftercast.store.format import checked_version, prepare
from aftercast.store.layout import BACKUPS_FOLDER, LEDGER_FILE, SETTINGS_FILE, WAREHOUSE_FOLDER
from aftercast.store.ledger import Ledger, sqlite_ledger
from aftercast.store.locks import Locks
from aftercast.store.ownership import ID_FILE, pair

if TYPE_CHECKING:
    from aftercast.store.postgres import PostgresLedger
    from aftercast.store.warehouse import Warehouse


def home_path(path: str | Path | None = None) -> Path:
    return Path(path or os.environ.get("AFTERCAST_HOME") or "~/.aftercast").expanduser().absolute()


@dataclass(frozen=True)
class Home:
    path: Path
    settings: Settings
    # The time that the clock is pinned to, if it is.
    pinned: datetime | None = None
    offline: bool = False
    # In a run, the large reads that its steps share through `engine.sharing`.
    run_reads: dict[str, Any] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def open(
        cls,
        path: str | Path | None = None,
        now: str | datetime | None = None,
        offline: bool | None = None,
    ) -> Self:
        """Open a home, making it on first use. An argument left out comes from the environment."""
        folder = home_path(path)
        now = now or os.environ.get("AFTERCAST_NOW") or None
        pinned = parse_time(now) if isinstance(now, str) else now and as_utc(now)
        if offline is None:
            offline = os.environ.get("AFTERCAST_OFFLINE", "").lower() in {"1", "true", "yes", "on"}
        if not folder.is_dir():
            _make(folder)
        settings = _settings_of(folder)
        if settings.storage.shared_folder:
            folder, settings = _shared(folder, settings)
        return cls(folder, settings, pinned, offline)

    def now(self) -> datetime:
        return self.pinned or real_now()

    def today(self) -> date:
        """Return today's date in the user's own time zone."""
        return self.now().astimezone(self.settings.zone).date()

    def stamps(self) -> dict[str, datetime]:
        """Return the values of `stamp_columns` for a record entered now."""
        entered = real_now()
        return {"recorded_at": self.pinned or entered, "entered_at": entered}

    def secret(self, name: str) -> str | None:
        """Look a secret up in the environment, and then in the home's `.env`."""
        return (os.environ.get(name) or self._dotenv.get(name) or "").strip() or None

    def service_url(self, service: str) -> str | None:
        """Return the URL that the user has set in place of a service's own, if any."""
        url = self.secret(f"AFTERCAST_{service.upper()}_URL") or vars(self.settings.urls)[service]
        return url.rstrip("/") if url else None

    def lock(self, name: str, wait: bool = True) -> AbstractContextManager[None]:
        """Hold a lock against other processes and threads. Never take it inside a ledger write."""
        # Whatever takes a lock means to write, which a home of another format must not allow.
        self.ledger  # noqa: B018
        return self._hold(name, wait)

    @cached_property
    def ledger(self) -> Ledger:
        ledger = self._postgres or self._sqlite()
        prepare(ledger, lambda: self._hold("format"), self._before_format_change)
        return ledger

    @cached_property
    def warehouse(self) -> "Warehouse":
        from aftercast.store.warehouse import Warehouse

        return Warehouse(self.path / WAREHOUSE_FOLDER, self.ledger)

    def close(self) -> None:
        if ledger := vars(self).get("ledger") or vars(self).get("_postgres"):
            ledger.close()

    def _hold(self, name: str, wait: bool = True) -> AbstractContextManager[None]:
        return (self._postgres or self._locks).hold(name, wait)

    def _sqlite(self) -> Ledger:
        file = self.path / LEDGER_FILE
        if not file.exists() and (self.path / ID_FILE).exists():
            raise AftercastError(
                f"This home's ledger is in Postgres: set `storage.postgres` in {SETTINGS_FILE}."
            )
        return sqlite_ledger(file)

    @cached_property
    def _postgres(self) -> "PostgresLedger | None":
        if not self.settings.storage.postgres:
            return None
        from aftercast.store.postgres import PostgresLedger

        ledger = PostgresLedger(self.settings.storage.postgres, self.secret(POSTGRES_PASSWORD))
        pair(ledger, self.path, self.path / LEDGER_FILE, self.path / WAREHOUSE_FOLDER)
        return ledger

    def _before_format_change(self, ledger: Ledger, version: int) -> None:
        """Back the home up before a migration. `version` is the ledger's format: 0 if it is new."""
        if version:
            from aftercast.store.backup import write_backup

            folder = self.path / BACKUPS_FOLDER
            folder.mkdir(mode=0o700, exist_ok=True)
            target = folder / f"format-{version}-{real_now():%Y%m%dT%H%M%S%fZ}.zip"
            write_backup(self.path, self.settings, ledger, target)
        elif any(self.path.glob(f"{WAREHOUSE_FOLDER}/*/*.parquet")):
            # A new ledger would show no records, and have these files swept away.
            raise DamageError(
                f"The ledger of {self.path} is missing or empty, though its warehouse has files. "
                f"{HOW_TO_RESTORE}"
            )

    @cached_property
    def _locks(self) -> Locks:
        return Locks(self.path / "locks")

    @cached_property
    def _dotenv(self) -> dict[str, str | None]:
        file = self.path / ".env"
        if not file.exists():
            return {}
        from dotenv import dotenv_values

        from aftercast.parsing.text import detect, load

        text, _ = detect(load(file))
        return dotenv_values(stream=io.StringIO(text), interpolate=False)


def _settings_of(folder: Path) -> Settings:
    try:
        return read_settings(folder / SETTINGS_FILE)
    except InputError:
        # Settings that are unknown here may be a later release's, which is the thing to say.
        if (file := folder / LEDGER_FILE).exists():
            with closing(sqlite_ledger(file)) as ledger:
                checked_version(ledger)
        raise


def _shared(folder: Path, settings: Settings) -> tuple[Path, Settings]:
    """Follow `storage.shared_folder` to the real home. Never make it: it may be unmounted."""
    shared = Path(settings.storage.shared_folder or folder)
    if not (shared / SETTINGS_FILE).exists():
        raise AftercastError(f"This home is in {shared}, which is not there. Is it mounted?")
    if len(settings.model_fields_set) + len(settings.storage.model_fields_set) > 2:
        raise AftercastError(
            f"{folder / SETTINGS_FILE} may hold only `storage.shared_folder`. "
            f"The other settings belong in {shared / SETTINGS_FILE}."
        )
    return shared, _settings_of(shared)


def _make(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / SETTINGS_FILE).open("x") as file:
            file.write(STARTER)
    except OSError as error:
        raise AftercastError(
            f"The home {folder} cannot be made: {error.strerror}. Name another with --home."
        ) from None
