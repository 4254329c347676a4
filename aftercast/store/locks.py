"""Named locks that the operating system releases when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from aftercast.errors import AftercastError

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Busy(AftercastError):
    """Another process holds the lock."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Another Aftercast process is using {name}. Try again later.")


class Locks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._locks: dict[str, BaseFileLock] = {}

    @contextmanager
    def hold(self, name: str, wait: bool = True) -> Iterator[None]:
        """Hold a lock, which a thread may take twice. Without `wait`, a held one raises `Busy`."""
        from filelock import FileLock, Timeout

        self._folder.mkdir(exist_ok=True)
        file = self._folder / f"{name}.lock"
        lock = self._locks.get(name) or self._locks.setdefault(name, FileLock(file))
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            raise Busy(name) from None
        try:
            yield
        finally:
            lock.release()
