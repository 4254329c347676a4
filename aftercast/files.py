"""Writing files so that a kill, a full disk or a reader never meets half of one."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from aftercast.errors import AftercastError


def replace_file(path: Path, content: bytes, private: bool = False) -> None:
    """Write a file whole or not at all. It keeps its permissions, unless it is `private`."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with open(draft, "xb", opener=private_opener if private else None) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not private and path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_output(path: Path, content: bytes, make_folder: bool = False) -> None:
    """Write to a path that the user named, which may be a link or a device."""
    try:
        if path.exists() and not path.is_file():
            # Such as /dev/stdout, which must not be replaced.
            path.write_bytes(content)
            return
        target = path.resolve()
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, content)
    except OSError as error:
        raise AftercastError(f"{path} cannot be written: {error.strerror}.") from None


def write_private(path: Path, content: bytes) -> None:
    make_private_folder(path.parent)
    replace_file(path, content, private=True)


def make_private_folder(folder: Path) -> None:
    """Make a folder and its parents for their owner alone, which `mkdir` does not."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def sync_folder(folder: Path) -> None:
    """Sync a folder, so that a new name in it outlasts a power cut."""
    with suppress(PermissionError):  # Windows opens no folder, and a drop box cannot be read.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def locked(path: Path, file: BinaryIO) -> Iterator[None]:
    """Lock an open file as Parallax locks the audit log: shared, unless it is open to write."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path.with_suffix(".lock")):
            yield
    else:
        import fcntl

        # Closing the file releases it, also when the process is killed.
        fcntl.flock(file, fcntl.LOCK_EX if file.writable() else fcntl.LOCK_SH)
        yield
