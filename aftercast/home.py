"""The home: one user's settings, secrets, ledger and warehouse, and the clock they are seen by."""

import io
import os
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import sqlalchemy as sa

from aftercast.clock import as_utc, parse_time, real_now
from aftercast.errors import AftercastError
from aftercast.settings.model import Settings
from aftercast.settings.reader import STARTER, read_settings
from aftercast.store.format import prepare
from aftercast.store.ledger import Ledger
from aftercast.store.locks import Locks

if TYPE_CHECKING:
    from aftercast.store.warehouse import Warehouse

SETTINGS_FILE = "aftercast.toml"
LEDGER_FILE = "ledger.sqlite"


def home_path(path: str | Path | None = None) -> Path:
    return Path(path or os.environ.get("AFTERCAST_HOME") or "~/.aftercast").expanduser().absolute()


@dataclass(frozen=True)
class Home:
    path: Path
    settings: Settings
    # The time that the clock is pinned to, if it is.
    pinned: datetime | None = None
    offline: bool = False

    @classmethod
    def open(
        cls,
        path: str | Path | None = None,
        now: str | datetime | None = None,
        offline: bool | None = None,
    ) -> Self:
        """Makes the home on first use. An argument left out is taken from the environment."""
        folder = home_path(path)
        now = now or os.environ.get("AFTERCAST_NOW") or None
        pinned = parse_time(now) if isinstance(now, str) else now and as_utc(now)
        if offline is None:
            offline = os.environ.get("AFTERCAST_OFFLINE", "").lower() in {"1", "true", "yes", "on"}
        if not folder.is_dir():
            _make(folder)
        return cls(folder, read_settings(folder / SETTINGS_FILE), pinned, offline)

    def now(self) -> datetime:
        return self.pinned or real_now()

    def stamps(self) -> dict[str, datetime]:
        """The values of `stamp_columns` for a record entered now."""
        entered = real_now()
        return {"recorded_at": self.pinned or entered, "entered_at": entered}

    def secret(self, name: str) -> str | None:
        """From the environment, else from the home's `.env`."""
        return (os.environ.get(name) or self._dotenv.get(name) or "").strip() or None

    def service_url(self, service: str) -> str | None:
        """Where the user sends a service's requests, if not to the service itself."""
        url = self.secret(f"AFTERCAST_{service.upper()}_URL") or vars(self.settings.urls)[service]
        return url.rstrip("/") if url else None

    def lock(self, name: str, wait: bool = True) -> AbstractContextManager[None]:
        """Excludes other processes and threads. Take it before a ledger write, never inside one."""
        return self._locks.hold(name, wait)

    @cached_property
    def ledger(self) -> Ledger:
        ledger = Ledger(sa.URL.create("sqlite", database=str(self.path / LEDGER_FILE)))
        prepare(ledger, lambda: self.lock("format"))
        return ledger

    @cached_property
    def warehouse(self) -> "Warehouse":
        from aftercast.store.warehouse import Warehouse

        return Warehouse(self.path / "warehouse", self.ledger)

    def close(self) -> None:
        if "ledger" in vars(self):
            self.ledger.close()

    @cached_property
    def _locks(self) -> Locks:
        return Locks(self.path / "locks")

    @cached_property
    def _dotenv(self) -> dict[str, str | None]:
        file = self.path / ".env"
        if not file.exists():
            return {}
        from dotenv import dotenv_values

        content = file.read_bytes()
        # Windows tools save text as UTF-16, or as UTF-8 with a byte-order mark.
        encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        text = io.StringIO(content.decode(encoding, errors="replace"))
        return dotenv_values(stream=text, interpolate=False)


def _make(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / SETTINGS_FILE).open("x") as file:
            file.write(STARTER)
    except OSError as error:
        raise AftercastError(
            f"The home {folder} cannot be made: {error.strerror}. Name another with --home."
        ) from None
