"""Undoing a rename, in one transaction: each symbol gets its records, prices and results back."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import permutations
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.engine.stages import BEGINNING
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.events import read_events, splits_of
from aftercast.market.figures.schemas import COMPANY_FIGURES
from aftercast.market.instruments import Directory, new_instrument, set_currencies
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.symbols import normalise
from aftercast.market.undoing.owners import Owners, Row
from aftercast.market.undoing.snapshots import (
    WAREHOUSE_TABLES,
    RenameSnapshot,
    final_override_grades,
    linked_tables,
    rows_in,
)
from aftercast.store import changes
from aftercast.store.ledger import upsert
from aftercast.store.schema import Scope, Table
from aftercast.store.tables.breakers import override_grades
from aftercast.store.tables.hypotheses import hypothesis_instruments, hypothesis_sources
from aftercast.store.tables.market import (
    coverage,
    filers,
    former_name_imports,
    instruments,
    price_events,
    rejected_bars,
    renames,
    symbols,
)
from aftercast.store.tables.skips import (
    skip_rescores,
    skip_results,
    skip_voids,
    skips,
    unscored_skips,
)
from aftercast.wording import counted


def undo_rename(home: Home, old: str, new: str) -> str:
    """Undo the latest rename of `old` to `new`, and say what was done."""
    old, new = normalise(old, home.settings), normalise(new, home.settings)
    with ExitStack() as locks:
        for table in WAREHOUSE_TABLES:
            locks.enter_context(home.lock(table.name))
        with home.ledger.write() as conn:
            rename = _undoable(conn, old, new)
            owners = _owners(conn, rename)
        ids, files, bars = [owners.old, owners.new, *owners.heirs], [], Counter[int]()
        for table in WAREHOUSE_TABLES:
            where = {"instrument_id": ids}
            since = owners.stored_since(table, home.warehouse.read(table, where=where))
            rows = _with_those_since(table, owners.before.frame(table), since)
            files.append(home.warehouse.prepare(table, rows, [Scope(where=where)]))
            if table is PRICE_BARS:
                imported = since[since["source"] == "file"]
            bars.update(() if table is COMPANY_FIGURES else since["instrument_id"].tolist())
        with home.ledger.write() as conn:
            for each in files:
                each.publish(conn)
            entries = _restore_ledger(conn, owners, ids, new, bool(bars[owners.new]))
            reopened = _reopen_results(home, conn, owners, ids, rename)
            conn.execute(renames.update().filter_by(id=rename.id).values(undone_at=home.now()))
            changes.note(conn, changes.EVERYTHING, None, BEGINNING)
            doubts = list(_split_doubts(conn, imported, {owners.old: old, owners.new: new}))
    said = [f"{old} and {new} are apart again, each with the records and prices that it had."]
    for id, symbol in ((owners.old, old), (owners.new, new)):
        added = (bars[id], "bar", "bars"), (entries[id], "entry", "entries")
        if listed := [counted(*each) for each in added if each[0]]:
            said.append(f"Added since the rename, and now {symbol}'s: {' and '.join(listed)}.")
    if reopened:
        said.append(f"{counted(reopened, 'result')} made since will be graded again.")
    return " ".join([*said, *doubts, "`aftercast run` brings the results up to date."])


def _undoable(conn: sa.Connection, old: str, new: str) -> sa.Row[Any]:
    standing = renames.select().where(renames.c.undone_at.is_(None)).order_by(renames.c.id.desc())
    made = conn.execute(standing).all()
    rename = next((r for r in made if (r.old_symbol, r.new_symbol) == (old, new)), None)
    if rename is None:
        listed = ", ".join(f"{r.old_symbol} to {r.new_symbol}" for r in made[:5])
        latest = f" The latest: {listed}." if made else ""
        raise InputError(f"There is no rename of {old} to {new} to undo.{latest}")
    if rename.old_id is None:
        raise InputError(
            f"{old} was renamed to {new} by a release that kept nothing to undo it with. "
            "`aftercast restore` brings back a backup from before it."
        )
    touched = {old, new, rename.old_id, rename.new_id} - {None}
    for later in made[: made.index(rename)]:
        if touched & {later.old_symbol, later.new_symbol, later.old_id, later.new_id}:
            raise InputError(
                "A later rename builds on that one. Undo it first, with "
                f"`aftercast prices rename {later.old_symbol} {later.new_symbol} --undo`."
            )
    return rename


def _owners(conn: sa.Connection, rename: sa.Row[Any]) -> Owners:
    before, old = RenameSnapshot.read(conn, rename.id), rename.old_symbol
    named = sa.select(symbols.c.instrument_id).filter_by(symbol=old, until=None)
    # A symbol that was given up before this rename has a next owner in its own right.
    was_current = any(row["symbol"] == old and not row["until"] for row in before.rows(symbols))
    heirs = conn.scalars(named).all() if was_current else []
    spans = sa.select(*former_name_imports.c["first", "last"]).filter_by(symbol=old)
    spans = spans.where(former_name_imports.c.entered_at > rename.entered_at)
    chosen, used = hypothesis_sources.c, hypothesis_instruments.c
    sources = sa.select(chosen.source).where(
        chosen.hypothesis_id == used.hypothesis_id,
        chosen.symbol == used.symbol,
        used.instrument_id == rename.old_id,
        used.symbol != rename.new_symbol,
    )
    return Owners(
        before,
        rename.date,
        rename.old_id,
        rename.new_id or new_instrument(conn, rename.new_symbol),
        heirs,
        [(first, last) for first, last in conn.execute(spans)],
        conn.scalars(sources).all(),
        conn.scalar(sa.select(filers.c.cik).filter_by(instrument_id=rename.old_id)),
    )


def _with_those_since(table: Table, before: pd.DataFrame, since: pd.DataFrame) -> pd.DataFrame:
    """Join the rows. A feed's may have been read with the other's splits, so they replace none."""
    imported = since[since["source"] == "file"] if "source" in since else since
    rows = pd.concat([since, before, imported], ignore_index=True)
    return rows.drop_duplicates(list(table.key), keep="last")


def _split_doubts(
    conn: sa.Connection, imported: pd.DataFrame, sides: dict[int, str]
) -> Iterator[str]:
    """Warn of files that may have been taken as restated for a split of the other symbol."""
    events = read_events(conn, sides)
    for own, other in permutations(sides):
        first = imported.loc[imported["instrument_id"] == own, "date"].min()
        foreign = splits_of(events[other]).keys() - splits_of(events[own]).keys()
        if later := [day for day in foreign if first < pd.Timestamp(day)]:
            yield (
                f"The prices imported for {sides[own]} since may have been multiplied by "
                f"{sides[other]}'s split of {min(later)}: import them again with --replace."
            )


def _restore_ledger(
    conn: sa.Connection, owners: Owners, ids: list[int], new: str, new_got_bars: bool
) -> Counter[int]:
    """Give every row its owner. Count, by owner, the user's own entries that have no ticker."""
    before, entries = owners.before, Counter[int]()
    [renamed] = rows_in(conn, instruments, [owners.old])
    for row in before.rows(instruments):
        upsert(conn, instruments, **row)
    if new_got_bars and renamed not in before.rows(instruments):
        set_currencies(conn, [(owners.new, renamed["currency"], renamed["currency_source"])])
    _replace(conn, symbols, ids, before.rows(symbols))
    if not rows_in(conn, symbols, [owners.new]):
        conn.execute(symbols.insert().values(symbol=new, instrument_id=owners.new))
    # Bars that the new symbol was given are asked for again, now with its own splits alone.
    stale = owners.new if new_got_bars else None
    _replace(conn, coverage, ids, [r for r in before.rows(coverage) if r["instrument_id"] != stale])
    companies = {row["instrument_id"]: row for row in before.rows(filers)}
    for row in rows_in(conn, filers, [owners.old]):
        companies[owners.of_figures] = {**row, "instrument_id": owners.of_figures}
    _replace(conn, filers, ids, companies.values())

    directory = Directory(conn)
    for table in (t for t in linked_tables() if t not in (symbols, coverage, filers)):
        current, had = rows_in(conn, table, ids), before.rows(table)
        if table in (price_events, rejected_bars):
            # A vendor's later word replaces such a row, so their ids tell nothing.
            known = [_content(row) for row in had]
            since = [row for row in current if _content(row) not in known]
            since = [{**row, "instrument_id": owners.of_row(table, row)} for row in since]
            _replace(conn, table, ids, [*had, *since])
            entries.update(row["instrument_id"] for row in since if row.get("source") == "user")
            continue
        keys = table.primary_key.columns.keys()
        owned = {tuple(row[key] for key in keys): row["instrument_id"] for row in had}
        for row in current:
            owner = owned.get(tuple(row[key] for key in keys))
            if owner is None and (ticker := row.get("ticker") or row.get("symbol")):
                owner = directory.resolve(ticker, row.get("date"))
            elif owner is None:
                owner = owners.of_row(table, row)
                entries[owner] += "entered_at" in row and row.get("source") != "yahoo"
            if owner != row["instrument_id"]:
                this = table.update().filter_by(**{key: row[key] for key in keys})
                conn.execute(this.values(instrument_id=owner))
    return entries


def _content(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in ("id", "instrument_id")}


def _replace(conn: sa.Connection, table: sa.Table, ids: list[int], rows: Collection[Row]) -> None:
    conn.execute(table.delete().where(table.c.instrument_id.in_(ids)))
    for row in rows:
        conn.execute(table.insert().values(instrument_id=row["instrument_id"], **_content(row)))


def _reopen_results(
    home: Home, conn: sa.Connection, owners: Owners, ids: list[int], rename: sa.Row[Any]
) -> int:
    """Set aside the final results that were made while the two were joined, and count them."""
    old, new = rename.old_symbol, rename.new_symbol
    [last] = owners.before.rows(skip_results)
    made = sa.select(*skip_results.c["id", "skip_id"]).join_from(skip_results, skips)
    made = made.where(
        skip_results.c.id > (last["id"] or 0),
        skips.c.instrument_id.in_(ids) | skip_results.c.benchmark.in_([old, new]),
        ~sa.exists().where(skip_rescores.c.result_id == skip_results.c.id),
        ~sa.exists().where(skip_voids.c.skip_id == skips.c.skip_id),
    )
    results, why = conn.execute(made).all(), f"the rename of {old} to {new} was undone"
    for result in results:
        conn.execute(skip_rescores.insert().values(result_id=result.id, why=why, **home.stamps()))
        conn.execute(unscored_skips.insert().values(skip_id=result.skip_id))
    earlier = owners.before.rows(override_grades)
    grades = [dict(row) for row in conn.execute(final_override_grades(ids)).mappings()]
    grades = [grade for grade in grades if grade not in earlier]
    for grade in grades:
        conn.execute(override_grades.delete().filter_by(**grade))
    return len(results) + len(grades)
