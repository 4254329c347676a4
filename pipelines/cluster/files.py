"""The files of a home that is moving: copying them, switching its settings, tidying up."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import tomlkit

from aftercast.errors import AftercastError, DamageError
from aftercast.files import replace_file, sync_folder
from aftercast.parsing.text import read_text
from aftercast.settings.storage import StorageSettings
from aftercast.store.layout import INSTANCE_FOLDER, LEDGER_FILES, SETTINGS_FILE
from aftercast.store.ownership import ID_FILE, home_id
from resources.dagster_instance.local_storage import storage_folder

BACKUP_FILE = "before-move.zip"
_NOT_COPIED = {*LEDGER_FILES, BACKUP_FILE, ID_FILE, SETTINGS_FILE, INSTANCE_FOLDER, "locks"}


def check_destination(home: Path, shared: Path) -> None:
    if shared.resolve().is_relative_to(home.resolve()):
        raise AftercastError(f"{shared} is inside the home. Name a folder on the shared disk.")
    if not shared.parent.is_dir():
        raise AftercastError(f"There is no folder {shared.parent}. Is it mounted?")
    begun = home_id(home) and home_id(shared) == home_id(home)
    if shared.exists() and not begun and any(path.suffix != ".tmp" for path in shared.iterdir()):
        raise AftercastError(f"{shared} is not empty. Name a new folder.")


def copy_files(home: Path, shared: Path) -> int:
    """Copy and compare the home's files, over any earlier attempt. Return how many there are."""
    shared.mkdir(mode=0o700, exist_ok=True)
    replace_file(shared / ID_FILE, home_id(home).encode())
    (shared / SETTINGS_FILE).unlink(missing_ok=True)
    for left in list(_movable(shared)):
        (shared / left).unlink()
    names = list(_movable(home))
    for name in names:
        original, copy = home / name, shared / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if original.is_symlink():
            copy.symlink_to(original.resolve())
            continue
        # Made private first, since it may be `.env`.
        copy.touch(mode=0o600)
        shutil.copyfile(original, copy)
        with copy.open("rb+") as file:
            os.fsync(file.fileno())
        shutil.copystat(original, copy)
        if not filecmp.cmp(original, copy, shallow=False):
            raise DamageError(f"The copy {copy} differs from the original. Nothing was moved.")
    for folder in {shared.parent} | {shared / above for name in names for above in name.parents}:
        sync_folder(folder)
    return len(names)


def switch_settings(home: Path, shared: Path | None, storage: StorageSettings) -> None:
    """Write the new storage settings. The move takes effect with the write to the old home."""
    file = home / SETTINGS_FILE
    document = tomlkit.parse(read_text(file) if file.exists() else "")
    document["storage"] = storage.model_dump(exclude_none=True)
    replace_file((shared or home) / SETTINGS_FILE, tomlkit.dumps(document).encode())
    if shared:
        pointer = tomlkit.dumps({"storage": {"shared_folder": str(shared)}})
        note = "# This home has moved. Its settings and its .env are there too."
        replace_file(file, f"{note}\n{pointer}".encode())


def tidy(old: Path, new: Path) -> None:
    """Remove what the move has replaced. A file that differs from its copy stays."""
    if home_id(old) != home_id(new):
        return
    for file in LEDGER_FILES:
        (old / file).unlink(missing_ok=True)
    shutil.rmtree(storage_folder(old / INSTANCE_FOLDER), ignore_errors=True)
    if old.samefile(new):
        return
    for name in list(_movable(old)):
        with suppress(OSError):
            if filecmp.cmp(old / name, new / name, shallow=False):
                (old / name).unlink()
                os.removedirs((old / name).parent)
    for folder in (INSTANCE_FOLDER, "locks"):
        shutil.rmtree(old / folder, ignore_errors=True)
    (old / ID_FILE).unlink()


def _movable(folder: Path) -> Iterator[Path]:
    for top in sorted(folder.iterdir()):
        if top.name not in _NOT_COPIED:
            inside = () if top.is_symlink() else sorted(top.rglob("*"))
            for path in (top, *inside):
                if path.is_symlink() or path.is_file():
                    yield path.relative_to(folder)
