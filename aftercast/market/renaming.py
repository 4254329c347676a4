"""A ticker's change of name: one instrument, with its records and bars, under both symbols."""

from datetime import date, timedelta

import pandas as pd
import sqlalchemy as sa

from aftercast.commit import commit
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.instruments import lookup, resolve
from aftercast.market.merging import merge_bars
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.symbols import normalise
from aftercast.stages import BEGINNING, Update
from aftercast.store import changes
from aftercast.store.schema import Scope
from aftercast.store.tables import metadata
from aftercast.store.tables.market import coverage, instruments, renames, symbols
from aftercast.store.tables.skips import skips


def rename(home: Home, old: str, new: str, day: date | None = None) -> str:
    """From `day` (by default, tomorrow) `old` is free for another company. Says what was done."""
    old, new = normalise(old, home.settings), normalise(new, home.settings)
    if old == new:
        raise InputError(f"{old} and {new} are the same symbol.")
    dated, day = day is not None, day or home.now().date() + timedelta(days=1)
    with home.lock(PRICE_BARS.name):
        with home.ledger.write() as conn:
            moved = resolve(conn, old, day - timedelta(days=1))
            other = lookup(conn, new, day)
            if other == moved or lookup(conn, old) == other is not None:
                conn.rollback()
                return f"{old} is already known as {new}."
        update, reused = _bars_after(home, moved, other, day)
        if reused and not dated:
            raise InputError(
                f"The stored bars of {old} and {new} disagree, so {new} may have been another "
                "company's. Give the first day under the new name with --date."
            )

        def relink(conn: sa.Connection) -> None:
            if other is not None:
                _release(conn, other, moved, new, day, reused)
            conn.execute(
                symbols.update().filter_by(symbol=old, instrument_id=moved).values(until=day)
            )
            if other is None or reused:
                conn.execute(symbols.insert().values(symbol=new, instrument_id=moved))
            later = sa.and_(skips.c.ticker == old, skips.c.date >= day)
            if conn.scalar(sa.select(sa.exists().where(later))):
                conn.execute(
                    skips.update().where(later).values(instrument_id=resolve(conn, old, day))
                )
            # What the feed said of either symbol no longer tells what it has for the instrument.
            conn.execute(coverage.delete().filter_by(instrument_id=moved))
            conn.execute(
                renames.insert().values(old_symbol=old, new_symbol=new, date=day, **home.stamps())
            )
            changes.note(conn, changes.EVERYTHING, None, BEGINNING)

        commit(home, PRICE_BARS, update, relink)
    earlier = f" Before {day}, {new} stays another company." if reused else ""
    return f"{old} is {new} from {day}. Its records and prices follow it.{earlier}"


def _bars_after(home: Home, moved: int, other: int | None, day: date) -> tuple[Update, bool]:
    """The bars of the renamed instrument, and whether `other` was a different company before."""
    ids = [moved] if other is None else [moved, other]
    bars = home.warehouse.read(PRICE_BARS, where={"instrument_id": ids})
    before, is_own = bars["date"] < pd.Timestamp(day), bars["instrument_id"] == moved
    own, taken = bars[is_own], bars[~is_own]
    merge = merge_bars(own[before[is_own]], taken[before[~is_own]], "date", "keep")
    reused = len(merge.conflicts) > merge.overlap / 2
    if reused:
        taken = taken[~before[~is_own]]
    # From that day on, the old symbol's bars may be its next owner's: the new symbol's stand.
    rows = pd.concat([own[before[is_own]], taken]).drop_duplicates("date", keep="last")
    clears = [Scope(start=day, where={"instrument_id": ids})]
    if other is not None and not reused:
        clears.append(Scope(where={"instrument_id": [other]}))
    return Update(rows.assign(instrument_id=moved), clears), reused


def _release(
    conn: sa.Connection, other: int, moved: int, symbol: str, day: date, reused: bool
) -> None:
    """Hands what was filed under the new symbol to the renamed instrument."""
    conn.execute(coverage.delete().filter_by(instrument_id=other))
    if reused:
        conn.execute(
            symbols.update().filter_by(symbol=symbol, instrument_id=other).values(until=day)
        )
    for table in metadata.sorted_tables:
        for link in (key.parent for key in table.foreign_keys if key.references(instruments)):
            rows = table.update().where(link == other).values({link.name: moved})
            if not reused:
                conn.execute(rows)
            elif "date" in table.c:
                conn.execute(rows.where(table.c.date >= day))
