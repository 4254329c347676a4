"""Unpacking a backup into a home that holds nothing yet. Nothing is written outside that home."""

import hashlib
import json
import os
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from aftercast.errors import AftercastError, InputError
from aftercast.integrity.backup import FOLDERS, LABEL, LEDGER, SETTINGS, WAREHOUSE, listed_files
from aftercast.settings.reader import read_settings
from aftercast.store.format import FORMAT_VERSION
from aftercast.store.locks import Busy, Locks

# While this folder exists, what lies beside it is from a restore that did not finish.
STAGING = ".restoring"
_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    sqlite3.Error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
)


def restore(backup: Path, folder: Path) -> None:
    """The backup is checked whole before anything moves into place, the ledger last of all."""
    try:
        with zipfile.ZipFile(backup) as archive:
            _check_contents(archive, backup)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            locks = Locks(folder / "locks")
            with locks.hold("format", wait=False), locks.hold("up", wait=False):
                _refuse_if_used(folder)
                _unpack(archive, folder)
    except Busy:
        raise AftercastError(f"{folder} is in use. Restore into a new --home.") from None
    except _UNREADABLE as error:
        raise InputError(f"{backup} is not a whole Aftercast backup ({error}).") from None


def _check_contents(archive: zipfile.ZipFile, backup: Path) -> None:
    with archive.open(LABEL) as label:
        version = json.loads(label.read(4096))["format"]
    if version > FORMAT_VERSION:
        raise InputError(f"{backup} has format {version}. Upgrade Aftercast to restore it.")
    for name in archive.namelist():
        top, *rest = name.split("/")
        expected = top in (WAREHOUSE, *FOLDERS) if rest else top in (LABEL, SETTINGS, LEDGER)
        if not expected or {"", ".", ".."} & set(rest) or "\\" in name:
            raise ValueError(f"it holds {name[:80]!r}")


def _refuse_if_used(folder: Path) -> None:
    unfinished = (folder / STAGING).exists()
    has_files = any((folder / name).exists() for name in (WAREHOUSE, *FOLDERS))
    elsewhere = read_settings(folder / SETTINGS).storage.model_fields_set
    if elsewhere or _has_records(folder / LEDGER) or (has_files and not unfinished):
        raise AftercastError(
            f"{folder} is in use, and is never overwritten. Move it aside, or name a new --home."
        )


def _has_records(ledger_file: Path) -> bool:
    """A ledger that cannot be read may hold some."""
    if not ledger_file.exists():
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(ledger_file)) as ledger:
        names = ledger.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        tables = [name.replace('"', '""') for (name,) in names if name != "store_format"]
        return any(ledger.execute(f'SELECT 1 FROM "{name}"').fetchone() for name in tables)
    return True


def _unpack(archive: zipfile.ZipFile, folder: Path) -> None:
    size = sum(member.file_size for member in archive.infolist())
    if size > shutil.disk_usage(folder).free:
        raise AftercastError(f"The backup needs {size // 2**20} MB, and {folder} lacks the room.")
    staging = folder / STAGING
    for name in (WAREHOUSE, *FOLDERS, STAGING):
        shutil.rmtree(folder / name, ignore_errors=True)
    try:
        for name in archive.namelist():
            (staging / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (staging / name).touch(mode=0o600)
            with archive.open(name) as packed, (staging / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
                file.flush()
                os.fsync(file.fileno())
        _check_unpacked(archive, staging)
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    for suffix in ("", "-wal", "-shm"):
        (folder / f"{LEDGER}{suffix}").unlink(missing_ok=True)
    for name in (WAREHOUSE, *FOLDERS, SETTINGS, LEDGER):
        if (staging / name).exists():
            (staging / name).replace(folder / name)
    shutil.rmtree(staging)


def _check_unpacked(archive: zipfile.ZipFile, staging: Path) -> None:
    with closing(sqlite3.connect(staging / LEDGER)) as ledger:
        if ledger.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise ValueError("its ledger is damaged")
        ledger.execute("PRAGMA journal_mode=WAL")
    for name, checksum in listed_files(staging / LEDGER):
        with archive.open(f"{WAREHOUSE}/{name}") as file:
            if hashlib.sha256(file.read()).hexdigest() != checksum:
                raise ValueError(f"{name} does not match its checksum")
