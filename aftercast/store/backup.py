"""A home as one zip file, consistent while runs are going and without its secrets."""

import hashlib
import json
import os
import re
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from aftercast.clock import format_time, real_now
from aftercast.errors import AftercastError, DamageError
from aftercast.files import locked, sync_folder
from aftercast.parsing.text import read_text
from aftercast.settings.model import Settings
from aftercast.store.copying import copy_ledger
from aftercast.store.format import migrate, stored_version
from aftercast.store.layout import (
    CHAINS_FOLDER,
    LEDGER_FILE,
    REPORTS_FOLDER,
    SETTINGS_FILE,
    VIEWS_FOLDER,
    WAREHOUSE_FOLDER,
    find_archive,
)
from aftercast.store.ledger import Ledger, sqlite_ledger

LABEL = "aftercast-backup.json"
_SCRATCH = ".aftercast-"
# A login or a query in a URL.
_IN_URLS = re.compile(r"""(://)(?:[^\s"']*@)?([^\s"'?]*)(?:\?[^\s"']*)?""")


@dataclass(frozen=True)
class LeftOut:
    # Warehouse files that were missing or damaged, and so left out.
    damaged: list[str]
    # Folders of views and chains that the home uses but does not hold.
    elsewhere: list[Path]


def write_backup(home: Path, settings: Settings, ledger: Ledger, target: Path) -> LeftOut:
    """Write a home to a new zip file, and return what was left out.

    It takes the home's parts, since before a migration the home itself cannot open its ledger.
    """
    if target.exists():
        raise AftercastError(f"{target} exists already. Name a new file.")
    if not target.parent.is_dir():
        raise AftercastError(f"There is no folder {target.parent}.")
    inside, elsewhere = _folders(home, settings)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=target.parent) as scratch:
        snapshot, draft = Path(scratch, LEDGER_FILE), Path(scratch, "backup.zip")
        version, damaged = _copy_ledger(ledger, snapshot), []
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(SETTINGS_FILE, _portable_settings(home / SETTINGS_FILE))
            archive.write(snapshot, LEDGER_FILE)
            # A run may replace these meanwhile, but a replaced file is kept for an hour.
            for name, checksum in listed_files(snapshot):
                path = home / WAREHOUSE_FOLDER / name
                content = path.read_bytes() if path.is_file() else b""
                if hashlib.sha256(content).hexdigest() == checksum:
                    archive.writestr(f"{WAREHOUSE_FOLDER}/{name}", content, zipfile.ZIP_STORED)
                else:
                    damaged.append(name)
            for path in _files_at_rest(inside):
                archive.write(path, path.relative_to(home).as_posix())
            label = {"format": version, "at": format_time(real_now()), "damaged": damaged}
            archive.writestr(LABEL, json.dumps(label))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
        sync_folder(target.parent)
    return LeftOut(damaged, elsewhere)


def listed_files(ledger_file: Path) -> list[tuple[str, str]]:
    """List the path and checksum of each warehouse file that a copied ledger names."""
    with closing(sqlite3.connect(ledger_file)) as copy:
        return copy.execute("SELECT path, sha256 FROM manifest").fetchall()


def is_whole(ledger_file: Path) -> bool:
    with closing(sqlite3.connect(ledger_file)) as copy:
        return bool(copy.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))


def _copy_ledger(ledger: Ledger, target: Path) -> int:
    """Copy one snapshot of the ledger to a SQLite file, and return its format."""
    with ledger.read() as conn:
        version = stored_version(conn)
        source = conn.connection.driver_connection
        if isinstance(source, sqlite3.Connection):
            _copy_pages(source, target)
        else:
            with closing(sqlite_ledger(target)) as copy:
                migrate(copy, to=version)
                with copy.write() as into:
                    copy_ledger(conn, into)
    return version


def _copy_pages(source: sqlite3.Connection, target: Path) -> None:
    try:
        with closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
        whole = is_whole(target)
    except sqlite3.OperationalError as error:
        raise AftercastError(f"The ledger could not be copied: {error}.") from None
    except sqlite3.DatabaseError:
        whole = False
    if not whole:
        raise DamageError("The ledger is damaged, so no backup was made. See `aftercast verify`.")


def _folders(home: Path, settings: Settings) -> tuple[list[Path], list[Path]]:
    """List the folders of views, chains and reports: those in the home, and those outside."""
    own = (home / name for name in (VIEWS_FOLDER, CHAINS_FOLDER, REPORTS_FOLDER))
    named = (*own, *find_archive(home, settings.attribution))
    folders = list(dict.fromkeys(Path(os.path.normpath(folder)) for folder in named))
    root = Path(os.path.normpath(home))
    inside = [folder for folder in folders if root in folder.parents]
    elsewhere = [folder for folder in folders if folder not in inside]
    return [home / folder.relative_to(root) for folder in inside], elsewhere


def _files_at_rest(folders: list[Path]) -> Iterator[Path]:
    """Yield the folders' files while holding their audit logs' locks, which keeps writers out."""
    with ExitStack() as held:
        for log in (folder / "audit.jsonl" for folder in folders):
            if log.is_file():
                held.enter_context(locked(log, held.enter_context(log.open("rb"))))
        found = {path: path.relative_to(top) for top in folders for path in top.rglob("*")}
        for path, within in sorted(found.items()):
            passing = path.suffix == ".tmp" or any(p.startswith(_SCRATCH) for p in within.parts)
            if path.is_file() and not (passing or path.is_symlink() or path.name == ".env"):
                yield path


def _portable_settings(path: Path) -> str:
    """Return the settings without `[storage]`, and without the logins and queries of URLs."""
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    document.pop("storage", None)
    return _IN_URLS.sub(r"\1\2", tomlkit.dumps(document))
