"""Sorting arriving skips into the new, the known and the refused, and giving the new their ids."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from typing import Any, NamedTuple

import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.labels import label_key
from aftercast.market.instruments import Directory
from aftercast.skips.drafts import SkipDraft, check_plan
from aftercast.skips.identity import Record, differences, identity
from aftercast.skips.own_fields import PLAN
from aftercast.skips.plans.levels import could_be
from aftercast.store.ledger import batches
from aftercast.store.tables.skips import skip_edits, skip_voids, skips

HOW_TO_EDIT = "`aftercast skip edit` changes it, and so does `skip import --update`."

Day = tuple[int, date]


class Entry(NamedTuple):
    draft: SkipDraft
    # Its columns of the `skips` table.
    record: dict[str, Any]


@dataclass
class AddedSkips:
    # The new records, as rows of the `skips` table.
    added: list[dict[str, Any]] = field(default_factory=list)
    # The ids of those that were there already, exactly so.
    known: list[str] = field(default_factory=list)
    # (place, cause) of each draft that is malformed, or differs from a skip with its identity.
    rejected: list[tuple[str, str]] = field(default_factory=list)
    import_id: int | None = None


@dataclass
class _Journal:
    """What is stored for some days. A renamed stock's tickers count as one."""

    # The live skips of each instrument and day, and those that an edit moved to another day.
    live: dict[Day, list[Record]]
    moved: dict[Day, list[Record]]
    ids: set[str]

    def twin(self, day: Day, record: Record) -> Record | None:
        for row in self.live.get(day, ()):
            if identity(row) == identity(record):
                return row
        return None

    def add(self, day: Day, record: dict[str, Any]) -> None:
        skip_id = first = f"{record['ticker']}-{record['date']}"
        numbers = count(2)
        while skip_id in self.ids:
            skip_id = f"{first}-{next(numbers)}"
        record |= {"skip_id": skip_id, "instrument_id": day[0]}
        self.ids.add(skip_id)
        self.live[day].append(record)


def classify(conn: sa.Connection, entries: Sequence[Entry], totals: AddedSkips) -> None:
    """File each entry as added, known or rejected."""
    journal, directory = _read(conn, {entry.record["date"] for entry in entries}), Directory(conn)
    days = [(directory.resolve(r["ticker"], r["date"]), r["date"]) for _, r in entries]
    twins = (journal.twin(day, entry.record) for day, entry in zip(days, entries, strict=True))
    repeated = {twin["skip_id"] for twin in twins if twin}
    for day, entry in zip(days, entries, strict=True):
        try:
            if twin := journal.twin(day, entry.record):
                _check_same(twin, entry)
                totals.known.append(twin["skip_id"])
                continue
            if repeated:
                _check_not_edited(journal, day, entry.record, repeated)
            if not entry.draft.keeps_any_plan:
                check_plan(entry.record)
        except InputError as error:
            totals.rejected.append((entry.draft.place, str(error)))
        else:
            journal.add(day, entry.record)
            totals.added.append(entry.record)


def _read(conn: sa.Connection, dates: set[date]) -> _Journal:
    journal = _Journal(defaultdict(list), defaultdict(list), set())
    voided, edited = (
        sa.exists().where(table.c.skip_id == skips.c.skip_id).correlate(skips)
        for table in (skip_voids, skip_edits)
    )
    query = sa.select(skips, (~voided).label("live"), edited.label("edited"))
    for days in batches(sorted(dates)):
        for row in conn.execute(query.where(skips.c.date.in_(days))).mappings():
            journal.ids.add(row["skip_id"])
            if row["live"]:
                journal.live[row["instrument_id"], row["date"]].append(row)
    moved = query.add_columns(skip_edits.c.old_value).join_from(skips, skip_edits)
    moved = moved.where(skip_edits.c.field == "date")
    for row in conn.execute(moved).mappings():
        journal.ids.add(row["skip_id"])
        if row["live"]:
            was = date.fromisoformat(json.loads(row["old_value"]))
            journal.moved[row["instrument_id"], was].append(row)
    return journal


def _check_same(stored: Record, entry: Entry) -> None:
    changed = differences(stored, entry.record)
    differing = [
        name
        for name, (old, new) in changed.items()
        if name != "expiry"
        and not (name in ("reason", "setup_type") and label_key(old or "") == label_key(new or ""))
        # Alone, a stored 1,050 has two readings. Its file's other numbers have now settled which.
        and not (name in PLAN and new in could_be(name, old))
        # A setup type that was edited leaves the window that the old one gave.
        and not (
            name == "invalidation_window_days"
            and entry.draft.invalidation_window_days is None
            and stored.get("edited")
        )
    ]
    if differing:
        raise InputError(
            f"{stored['skip_id']} is already recorded, with another {', '.join(differing)}. "
            f"The first stands: {HOW_TO_EDIT}"
        )


def _check_not_edited(journal: _Journal, day: Day, record: Record, repeated: set[str]) -> None:
    """Refuse a row of a sheet that is imported again, if it is a stored skip that was altered.

    Taken for a second setup, it would count that skip twice.
    """
    for stored in (*journal.live.get(day, ()), *journal.moved.get(day, ())):
        is_missing = "live" in stored and stored["skip_id"] not in repeated
        if is_missing and stored["price_at_skip"] == record["price_at_skip"]:
            raise InputError(
                f"It looks like {stored['skip_id']} with another date, side or setup type. "
                f"{HOW_TO_EDIT} For a second setup, use `aftercast skip add`."
            )
