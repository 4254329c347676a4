"""A home as one zip file, consistent while runs are going and without its secrets."""

import hashlib
import json
import os
import re
import sqlite3
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
import tomlkit

from aftercast.clock import format_time, real_now
from aftercast.errors import AftercastError, DamageError
from aftercast.intake.text import read_text
from aftercast.store.format import stored_version
from aftercast.store.ledger import Ledger

LABEL = "aftercast-backup.json"
SETTINGS, LEDGER, WAREHOUSE = "aftercast.toml", "ledger.sqlite", "warehouse"
# The audit log's folder comes first, so that every report that it names is there too.
FOLDERS = ("house-view", "reasoning-chains", "reports")


def write_backup(home_folder: Path, ledger: Ledger, warehouse_folder: Path, target: Path) -> None:
    """Works on any format up to the current one, as it also runs before a migration."""
    if target.exists():
        raise AftercastError(f"{target} exists already. Name a new file.")
    if not target.parent.is_dir():
        raise AftercastError(f"There is no folder {target.parent}.")
    with tempfile.TemporaryDirectory(prefix=".aftercast-", dir=target.parent) as scratch:
        snapshot, draft = Path(scratch, LEDGER), Path(scratch, "backup.zip")
        version = _copy_ledger(ledger, snapshot)
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(LABEL, json.dumps({"format": version, "at": format_time(real_now())}))
            archive.writestr(SETTINGS, _portable_settings(home_folder / SETTINGS))
            archive.write(snapshot, LEDGER)
            for name, content in _warehouse_files(snapshot, warehouse_folder):
                archive.writestr(f"{WAREHOUSE}/{name}", content, zipfile.ZIP_STORED)
            for path in _other_files(home_folder):
                archive.writestr(path.relative_to(home_folder).as_posix(), _read_whole(path))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)


def listed_files(ledger_file: Path) -> list[tuple[str, str]]:
    """The path and checksum of each warehouse file that a copied ledger names."""
    with closing(sqlite3.connect(ledger_file)) as copy:
        return copy.execute("SELECT path, sha256 FROM manifest").fetchall()


def _copy_ledger(ledger: Ledger, target: Path) -> int:
    with ledger.read() as conn:
        version = stored_version(conn)
        if ledger.is_sqlite:
            source = conn.connection.driver_connection
            assert isinstance(source, sqlite3.Connection)
            try:
                with closing(sqlite3.connect(target)) as copy:
                    source.backup(copy)
            except sqlite3.Error as error:
                raise AftercastError(f"The ledger could not be copied: {error}.") from None
        else:
            _copy_tables(conn, target)
    return version


def _copy_tables(source: sa.Connection, target: Path) -> None:
    raise NotImplementedError


def _warehouse_files(snapshot: Path, folder: Path) -> Iterator[tuple[str, bytes]]:
    """A run may replace these meanwhile, but a replaced file is kept for an hour."""
    for name, checksum in listed_files(snapshot):
        path = folder / name
        content = path.read_bytes() if path.exists() else b""
        if hashlib.sha256(content).hexdigest() != checksum:
            raise DamageError(
                f"{path} is missing or damaged. Run `aftercast verify --repair` first."
            )
        yield name, content


def _other_files(home_folder: Path) -> Iterator[Path]:
    for folder in FOLDERS:
        for path in sorted((home_folder / folder).rglob("*")):
            if path.is_file() and not path.is_symlink() and path.suffix != ".tmp":
                yield path


def _read_whole(path: Path) -> bytes:
    with path.open("rb") as file:
        if path.name == "audit.jsonl" and sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_SH)  # Waits for a row that is being appended.
        return file.read()


def _portable_settings(path: Path) -> str:
    """Without `[storage]`, as a restored home holds its own data, nor any password in a URL."""
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    document.pop("storage", None)
    return re.sub(r"(?<=://)[^/@\s\"']+@", "", tomlkit.dumps(document))
