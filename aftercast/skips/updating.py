"""`skip import --update`: finding the stored skip that each row of a sheet is, and editing it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import chain
from typing import Any

import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.market.instruments import Directory
from aftercast.skips.arrivals import AddedSkips, Entry
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.editing import Edited, save_edit
from aftercast.skips.identity import Record, identity
from aftercast.skips.own_fields import field_name, read_own, write_own
from aftercast.skips.records import IS_LIVE, checked_entries, save_entries
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.store.tables.skips import skips

# What a row may share with the stored skip of its ticker and day that it is, surest first.
_LIKENESSES: tuple[Callable[[Record], Hashable], ...] = (
    identity,
    lambda record: (record["side"], record["price_at_skip"]),
    lambda record: (record["side"], label_key(record["reason"])),
    lambda record: (identity(record)[1], record["price_at_skip"], label_key(record["reason"])),
)


@dataclass
class UpdatedSkips(AddedSkips):
    edited: list[Edited] = field(default_factory=list)


def update_skips(
    home: Home,
    drafts: Sequence[SkipDraft],
    columns: Collection[str],
    origin: str,
    dry_run: bool = False,
) -> UpdatedSkips:
    """Edit the skips that these drafts are, and add the others, in one transaction.

    `columns` names the fields that the file has. The others stay as they are.
    """
    totals = UpdatedSkips()
    entries = checked_entries(home, drafts, totals)
    with home.lock(COUNTERFACTUALS.name), home.ledger.write() as conn:
        pairs, others = _pair(conn, entries, columns, totals)
        for entry, stored in pairs:
            try:
                record = _as_updated(stored, entry, columns)
                edited = save_edit(home, conn, stored, record, f"imported from {origin}")
            except InputError as error:
                totals.rejected.append((entry.draft.place, str(error)))
                continue
            if edited.changes:
                totals.edited.append(edited)
            else:
                totals.known.append(edited.skip_id)
        save_entries(home, conn, others, totals, origin, dry_run)
    return totals


def _pair(
    conn: sa.Connection, entries: Sequence[Entry], columns: Collection[str], totals: AddedSkips
) -> tuple[list[tuple[Entry, Record]], list[Entry]]:
    """Pair rows with stored skips, by id or else by likeness, and list the rows that are new."""
    rows = conn.execute(sa.select(skips, IS_LIVE.label("live"))).mappings().all()
    stored, directory = {row["skip_id"]: row for row in rows}, Directory(conn)
    by_id: dict[str, Entry] = {}
    days: dict[tuple[Hashable, date], list[Entry]] = defaultdict(list)
    for entry in entries:
        instrument_id = directory.lookup(entry.record["ticker"], entry.record["date"])
        named = stored.get((entry.draft.skip_id or "").upper())
        if named is None:
            days[instrument_id or entry.record["ticker"], entry.record["date"]].append(entry)
        elif cause := _misnamed(named, entry, instrument_id, by_id):
            totals.rejected.append((entry.draft.place, cause))
        else:
            by_id[named["skip_id"]] = entry
    free: dict[Hashable, list[Record]] = defaultdict(list)
    for row in rows:
        if row["live"] and row["skip_id"] not in by_id:
            free[row["instrument_id"], row["date"]].append(row)
    pairs: list[tuple[Entry, Record]] = [(entry, stored[id]) for id, entry in by_id.items()]
    for day, unpaired in days.items():
        pairs += _pair_alike(unpaired, free[day], columns)
    # The skips that came with this sheet, and that no row has turned out to be.
    imports = {row["import_id"] for _, row in pairs} - {None}
    missing = {
        (row["instrument_id"], row["price_at_skip"]): row
        for row in chain.from_iterable(free.values())
        if row["import_id"] in imports and row["price_at_skip"]
    }
    others = []
    for day, unpaired in days.items():
        for entry in unpaired:
            rivals = (row for row in free[day] if row["side"] == entry.record["side"])
            if rival := next(rivals, None) or missing.get((day[0], entry.record["price_at_skip"])):
                totals.rejected.append((entry.draft.place, _unclear(rival)))
            else:
                others.append(entry)
    return pairs, others


def _pair_alike(
    entries: list[Entry], stored: list[Record], columns: Collection[str]
) -> list[tuple[Entry, Record]]:
    """Take out of both lists the pairs that only fit each other. Of repeated rows, the first."""
    pairs = []
    for likeness in _LIKENESSES:
        for entry in list(entries):
            fits = [r for r in stored if likeness(_as_updated(r, entry, columns)) == likeness(r)]
            rivals = [
                other for other in entries if likeness(other.record) == likeness(entry.record)
            ]
            if len(fits) == 1 and (likeness is identity or len(rivals) == 1):
                pairs.append((entry, fits[0]))
                entries.remove(entry)
                stored.remove(fits[0])
    return pairs


def _misnamed(
    named: Record, entry: Entry, instrument_id: int | None, taken: Collection[str]
) -> str | None:
    skip_id, how = named["skip_id"], "For a new skip, leave skip_id empty."
    if not named["live"]:
        return f"{skip_id} was voided. {how}"
    if entry.record["ticker"] != named["ticker"] and instrument_id != named["instrument_id"]:
        return f"{skip_id} is a skip of {named['ticker']}, and a ticker cannot be edited. {how}"
    return f"An earlier row is {skip_id} too. {how}" if skip_id in taken else None


def _unclear(rival: Record) -> str:
    return (
        f"It could be {rival['skip_id']} or another setup. To edit that skip, give its id in a "
        "column skip_id; to add one, use `aftercast skip add`."
    )


def _as_updated(stored: Record, entry: Entry, columns: Collection[str]) -> dict[str, Any]:
    """Lay a row over a stored skip. A blank cell clears a label, but not a window or a side."""
    record, draft = dict(entry.record), entry.draft
    kept = [name for name in ("cluster_name", "setup_type", "setup_grade") if name not in columns]
    kept += [name for name in ("invalidation_window_days", "side") if not getattr(draft, name)]
    own, new = read_own(stored["other_fields"]), read_own(record["other_fields"])
    # A sheet that was imported with --basis or --price close need not be given it again.
    if record["price_basis"] == "quoted" and "price_basis" not in columns:
        if stored["price_basis"] == "adjusted":
            kept.append("price_basis")
        elif record["price_at_skip"] == own.get("quoted_price"):
            kept += ["price_basis", "price_at_skip"]
    record |= {name: stored[name] for name in kept}
    record["expiry"] = record["date"] + timedelta(days=record["invalidation_window_days"])
    untouched = {name: value for name, value in own.items() if field_name(name) not in columns}
    return record | {"other_fields": write_own(untouched | new)}
