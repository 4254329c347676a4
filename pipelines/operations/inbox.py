"""The inbox: a folder whose files are imported as skips or fills, once whole, and moved aside."""

import hashlib
import os
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from aftercast.errors import InputError, UsageError
from aftercast.home import Home
from aftercast.store.locks import Busy
from aftercast.store.outbox import Alert, enqueue
from aftercast.trades.privacy import masked
from aftercast.trades.resolving import unresolved
from aftercast.wording import one_line, storable

IMPORTED, REJECTED = "imported", "rejected"

# What programs call a file while they are writing it, and what they leave lying around.
_DRAFT_STARTS = (".", "~")
_DRAFT_ENDS = (".tmp", ".part", ".partial", ".crdownload", "~", "thumbs.db", "desktop.ini")
# Half of one of these cannot be read. Half of any other could give a price that is cut short.
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ALL_OR_NOTHING = (".json", ".parquet", ".xml", ".ofx", ".qfx", *_WORKBOOKS)
# A file that looks cut off gets this many times as long to be finished.
_DOUBT = 6
_CAUSES_IN_ALERT = 3


def inbox_folder(home: Home) -> Path:
    return home.path / "inbox"


def waiting_files(home: Home) -> list[Path]:
    folder = inbox_folder(home)
    return sorted(
        file
        for file in (folder.iterdir() if folder.is_dir() else ())
        if file.is_file()
        and not file.name.startswith(_DRAFT_STARTS)
        and not file.name.lower().endswith(_DRAFT_ENDS)
    )


def shown_name(file: Path) -> str:
    """Give a file's name without the account number that a broker may have put in it."""
    return masked(storable(file.name))


def import_inbox(home: Home) -> list[str]:
    """Import every file that is whole, and return a sentence about each file."""
    if not waiting_files(home):
        return []
    told = []
    with suppress(Busy), home.lock("inbox", wait=False):
        for file in waiting_files(home):
            name = shown_name(file)
            try:
                said = _take(home, file) or f"{name}: left for later, as it may not be whole yet"
            except FileNotFoundError:
                # Its writer renamed or withdrew it.
                continue
            except OSError as error:
                said = f"{name}: left where it is ({error.strerror})"
            told.append(f"Inbox: {said}.")
    return told


def _take(home: Home, file: Path) -> str | None:
    """Import one file and move it aside. Say what became of it, or return None if it must wait."""
    shown = shown_name(file)
    before, quiet = file.stat(), home.settings.schedule.inbox_quiet_seconds
    unchanged_for = _seconds_unchanged(before)
    may_be_unfinished = unchanged_for < quiet * _DOUBT
    if unchanged_for < quiet or _is_open_for_writing(file):
        return None
    if may_be_unfinished and _stops_mid_line(file):
        return None
    try:
        shown, outcome, causes = _import(home, file)
    except (InputError, UsageError) as error:
        if may_be_unfinished:
            return None
        folder, outcome, causes = REJECTED, "could not be read", [masked(str(error))]
    else:
        folder = IMPORTED
    after = file.stat()
    # Importing is safe to repeat, so a file that grew meanwhile is simply read again later.
    if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
        return None
    target = _free_place(file.parent / folder, file)
    if causes:
        _report(home, target, shown, outcome, causes, version=before.st_ctime_ns)
    file.rename(target)
    return f"{shown}: {outcome}"


def _import(home: Home, file: Path) -> tuple[str, str, list[str]]:
    """Import a file as what it holds. Give its name to show, its counts, and what needs care."""
    from aftercast.skips.importing import import_skips
    from aftercast.trades.importing import import_file
    from aftercast.trades.recognising import holds_fills
    from pipelines.operations.trades import settle_listings

    if holds_fills(file):
        fills = import_file(home, file)
        told = settle_listings(home, fills.saved.unresolved)
        waiting = fills.saved.unresolved & {each.name for each in unresolved(home)}
        causes = [*map(str, fills.rejected), *fills.overlaps(), *(told if waiting else ())]
        return fills.origin, f"{fills.counts()} ({fills.broker})", causes
    skips = import_skips(home, file)
    counts = f"{skips.added} added, {skips.known} already known, {len(skips.rejected)} rejected"
    return storable(file.name), counts, list(map(str, skips.rejected))


def _report(
    home: Home, target: Path, shown: str, outcome: str, causes: list[str], version: int
) -> None:
    sentence = f"{shown}: {outcome}."
    note = target.with_name(f"{target.name[:200]}.note.txt")
    advice = "Correct the file and drop it in again: rows that are known are passed over."
    note.write_text("\n".join([sentence, *causes, advice, ""]), "utf-8", errors="replace")
    place = storable(str(note.relative_to(home.path)))
    where = place if "…" not in shown else f"a note beside it, in inbox/{target.parent.name}"
    lines = [f"📥 INBOX — {sentence}", *causes[:_CAUSES_IN_ALERT], f"The whole list is in {where}."]
    lines = list(map(one_line, lines))
    key = hashlib.sha256(f"{place} {version}".encode()).hexdigest()[:16]
    with home.ledger.write() as conn:
        enqueue(conn, [Alert(f"inbox:{key}", "inbox", storable("\n".join(lines)))], home.now())


def _seconds_unchanged(status: os.stat_result) -> float:
    # A copy can keep its source's modification time, but not its change time.
    now = time.time()
    return now - max(status.st_ctime, status.st_mtime if status.st_mtime <= now else 0)


def _stops_mid_line(file: Path) -> bool:
    if file.suffix.lower() in _ALL_OR_NOTHING:
        return False
    with suppress(OSError), file.open("rb") as content:
        content.seek(-2, os.SEEK_END)
        return not content.read().rstrip(b"\0").endswith((b"\n", b"\r"))
    return True


def _is_open_for_writing(file: Path) -> bool:
    """Tell whether a process is writing to the file. Only Linux shows it; elsewhere say no."""
    wanted = file.resolve()
    for handles in Path("/proc").glob("[0-9]*/fd"):
        with suppress(OSError):
            for handle in handles.iterdir():
                with suppress(OSError):
                    if handle.readlink() == wanted and handle.lstat().st_mode & 0o200:
                        return True
    return False


def _free_place(folder: Path, file: Path) -> Path:
    folder.mkdir(exist_ok=True)
    names = (f"{file.stem[:200]}-{n}{file.suffix}" if n > 1 else file.name for n in count(1))
    return next(folder / name for name in names if not (folder / name).exists())
