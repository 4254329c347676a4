"""Making a large read once for all the steps of a run that need it."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import TypeVar

from aftercast.home import Home
from aftercast.store import changes

T = TypeVar("T")


def shared(
    home: Home, name: str, topics: Collection[str], now: datetime, read: Callable[[], T]
) -> T:
    """Return what `read` gives, or gave earlier in this run if nothing has outdated that.

    It is outdated as a stage is: by a change to one of its `topics`, by other settings, or by the
    clock. Days and trading sessions end on whole minutes, so it stands for the rest of its minute.
    Callers must not alter it.
    """
    if home.run_reads is None:
        return read()
    given = (home.settings, now.replace(second=0, microsecond=0))
    with home.ledger.read() as conn:
        latest = changes.latest_id(conn)
        if name in home.run_reads:
            was_given, seen = home.run_reads[name][:2]
            if was_given != given or not changes.none_after(conn, seen, topics):
                del home.run_reads[name]
    if name not in home.run_reads:
        home.run_reads[name] = (given, latest, read())
    value: T = home.run_reads[name][2]
    return value
