"""Unpacking a backup into a home that holds nothing yet. Nothing is written outside that home."""

import hashlib
import json
import os
import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath

from aftercast import daemon
from aftercast.errors import AftercastError, InputError
from aftercast.files import sync_folder
from aftercast.settings.reader import STARTER
from aftercast.store.backup import LABEL, is_whole, listed_files
from aftercast.store.format import FORMAT_VERSION
from aftercast.store.layout import (
    INSTANCE_FOLDER,
    LEDGER_FILE,
    LEDGER_FILES,
    SETTINGS_FILE,
    WAREHOUSE_FOLDER,
)
from aftercast.store.locks import Busy, Locks

# While this folder exists, what lies beside it is from a restore that did not finish.
STAGING = ".restoring"
# What a home may have without holding any record. No backup has these.
_KEPT = {".env", "locks", INSTANCE_FOLDER, "cache", "inbox", "lost+found", ".DS_Store"}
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


def restore(backup: Path, folder: Path) -> list[str]:
    """Unpack a backup, and return the warehouse files that were damaged before it was made.

    The backup is checked whole before anything moves into place, the ledger last of all.
    """
    try:
        with zipfile.ZipFile(backup) as archive:
            damaged = _read_label(archive, backup)
            _refuse_if_used(folder)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            locks = Locks(folder / "locks")
            with locks.hold("format", wait=False), locks.hold(daemon.LOCK, wait=False):
                _refuse_if_used(folder)
                _unpack(archive, folder / STAGING, damaged)
                _move_in(folder / STAGING, folder)
    except Busy:
        raise AftercastError(f"{folder} is in use. Restore into a new --home.") from None
    except _UNREADABLE as error:
        raise InputError(f"{backup} is not a whole Aftercast backup ({error}).") from None
    return damaged


def _read_label(archive: zipfile.ZipFile, backup: Path) -> list[str]:
    with archive.open(LABEL) as file:
        label = json.loads(file.read(2**20))
    if label["format"] > FORMAT_VERSION:
        raise InputError(f"{backup} has format {label['format']}. Upgrade Aftercast to restore it.")
    for name in _members(archive):
        _check_name(name)
    return list(label["damaged"])


def _members(archive: zipfile.ZipFile) -> list[str]:
    return [member.filename for member in archive.infolist() if not member.is_dir()]


def _check_name(name: str) -> None:
    top, *rest = parts = name.split("/")
    in_folder = top.lower() not in {*_KEPT, STAGING, *LEDGER_FILES, SETTINGS_FILE}
    expected = in_folder if rest else top in (LABEL, SETTINGS_FILE, LEDGER_FILE)
    has_drive = any(PureWindowsPath(part).drive for part in parts)
    if not expected or {"", ".", ".."} & set(parts) or "\\" in name or has_drive:
        raise ValueError(f"it holds {name[:80]!r}")


def _refuse_if_used(folder: Path) -> None:
    """Refuse a folder that holds more than an empty ledger and untouched settings."""
    others = {entry.name for entry in folder.glob("*")} - _KEPT - set(LEDGER_FILES)
    if SETTINGS_FILE in others and (folder / SETTINGS_FILE).read_bytes() == STARTER.encode():
        others.remove(SETTINGS_FILE)
    if _has_records(folder / LEDGER_FILE) or (others and STAGING not in others):
        raise AftercastError(
            f"{folder} is in use, and is never overwritten. Move it aside, or name a new --home."
        )


def _has_records(ledger_file: Path) -> bool:
    """Tell whether a ledger holds any row. One that cannot be read is assumed to."""
    if not ledger_file.exists():
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(ledger_file)) as ledger:
        names = ledger.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        tables = [name.replace('"', '""') for (name,) in names if name != "store_format"]
        return any(ledger.execute(f'SELECT 1 FROM "{name}"').fetchone() for name in tables)
    return True


def _unpack(archive: zipfile.ZipFile, staging: Path, damaged: list[str]) -> None:
    resumed = staging.exists()
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(mode=0o700)
    try:
        size = sum(member.file_size for member in archive.infolist())
        if size > shutil.disk_usage(staging).free:
            raise AftercastError(
                f"The backup needs {size // 2**20} MB, and the disk lacks the room."
            )
        for name in _members(archive):
            (staging / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (staging / name).touch(mode=0o600)
            with archive.open(name) as packed, (staging / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
                file.flush()
                os.fsync(file.fileno())
        _check_unpacked(archive, staging, damaged)
    except BaseException:
        if not resumed:
            shutil.rmtree(staging, ignore_errors=True)
        raise


def _check_unpacked(archive: zipfile.ZipFile, staging: Path, damaged: list[str]) -> None:
    if not is_whole(staging / LEDGER_FILE):
        raise ValueError("its ledger is damaged")
    for name, checksum in listed_files(staging / LEDGER_FILE):
        # A repair renames the files that the manifest names.
        _check_name(member := f"{WAREHOUSE_FOLDER}/{name}")
        if name not in damaged and hashlib.sha256(archive.read(member)).hexdigest() != checksum:
            raise ValueError(f"{name} does not match its checksum")
    with closing(sqlite3.connect(staging / LEDGER_FILE)) as ledger:
        ledger.execute("PRAGMA journal_mode=WAL")


def _move_in(staging: Path, folder: Path) -> None:
    (staging / LABEL).unlink()
    # Dagster's history is of the ledger that was here before, and would show its partitions.
    shutil.rmtree(folder / INSTANCE_FOLDER, ignore_errors=True)
    for name in LEDGER_FILES:
        (folder / name).unlink(missing_ok=True)
    for entry in sorted(staging.iterdir(), key=lambda entry: entry.name == LEDGER_FILE):
        shutil.rmtree(folder / entry.name, ignore_errors=True)
        entry.replace(folder / entry.name)
    staging.rmdir()
    sync_folder(folder)
