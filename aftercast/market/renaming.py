"""A ticker's change of name: one instrument, with its records and bars, under both symbols."""

from datetime import date, timedelta

import pandas as pd
import sqlalchemy as sa

from aftercast.engine.commit import commit
from aftercast.engine.stages import BEGINNING, Update
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.columns import columns_of
from aftercast.market.figures.schemas import COMPANY_FIGURES
from aftercast.market.figures.storing import hand_over_figures
from aftercast.market.instruments import lookup, new_instrument, resolve
from aftercast.market.merging import merge_bars
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.symbols import normalise
from aftercast.market.undoing.snapshots import RenameSnapshot, linked_tables
from aftercast.store import changes
from aftercast.store.schema import Scope
from aftercast.store.tables.market import (
    coverage,
    filers,
    price_events,
    renames,
    symbols,
)
from aftercast.store.tables.skips import skips
from aftercast.store.tables.trades import fills

_LONGEST_PAUSE = pd.Timedelta(days=7)


def rename(home: Home, old: str, new: str, day: date | None = None) -> str:
    """Rename a symbol from `day` (by default, tomorrow), and say what was done."""
    old, new = normalise(old, home.settings), normalise(new, home.settings)
    if old == new:
        raise InputError(f"{old} and {new} are the same symbol.")
    dated, day = day is not None, day or home.now().date() + timedelta(days=1)
    with home.lock(PRICE_BARS.name), home.lock(COMPANY_FIGURES.name):
        with home.ledger.write() as conn:
            other = lookup(conn, new, day)
            unheard_of = other is None and lookup(conn, old) is None
            moved = resolve(conn, old, day - timedelta(days=1))
            if other == moved or lookup(conn, old) == other is not None:
                conn.rollback()
                return f"{old} is already known as {new}."
        if other and len(home.warehouse.read(CRYPTO_BARS, where={"instrument_id": [other]})):
            raise InputError(
                f"{new} has hourly prices of its own, which cannot be joined to {old}'s."
            )
        update, reused, next_owners = _bars_after(home, moved, other, day)
        if reused and not dated:
            raise InputError(
                f"The stored bars of {old} and {new} disagree, so {new} may have been another "
                "company's. Give the first day under the new name with --date."
            )

        before = RenameSnapshot.take(home, [moved] if other is None else [moved, other])
        if other is not None and not reused:
            hand_over_figures(home, other, moved)
        heir = None
        if len(next_owners):
            with home.ledger.write() as conn:
                heir = new_instrument(conn, old)
            update.rows = pd.concat([update.rows, next_owners.assign(instrument_id=heir)])

        def relink(conn: sa.Connection) -> None:
            if heir is not None:
                conn.execute(symbols.insert().values(symbol=old, instrument_id=heir))
                events = price_events.update().filter_by(instrument_id=moved)
                conn.execute(events.where(price_events.c.date >= day).values(instrument_id=heir))
            if other is not None:
                _release(conn, other, moved, new, day, reused)
            conn.execute(
                symbols.update().filter_by(symbol=old, instrument_id=moved).values(until=day)
            )
            if other is None or reused:
                conn.execute(symbols.insert().values(symbol=new, instrument_id=moved))
            _leave_later_records(conn, moved, old, day)
            # What the feed said of either symbol no longer tells what it has for the instrument.
            conn.execute(coverage.delete().filter_by(instrument_id=moved))
            conn.execute(filers.delete().filter_by(instrument_id=moved, name=None))
            sides = {"old_symbol": old, "new_symbol": new, "old_id": moved, "new_id": other}
            made = renames.insert().values(date=day, **sides, **home.stamps())
            before.store(conn, conn.execute(made.returning(renames.c.id)).scalar_one())
            changes.note(conn, changes.EVERYTHING, None, BEGINNING)

        commit(home, PRICE_BARS, update, relink)
    said = [f"{old} is {new} from {day}. Its records and prices follow it."]
    said += [f"Before {day}, {new} stays another company."] if reused else []
    said += [f"The bars stored for {old} from that day on stay {old}'s."] if heir else []
    said += ["Neither symbol has any yet: check their spelling."] if unheard_of else []
    return " ".join(said)


def _leave_later_records(conn: sa.Connection, moved: int, old: str, day: date) -> None:
    """File the skips and fills that use the old symbol from `day` on under its next owner."""
    for table in (skips, fills):
        later = sa.and_(table.c.ticker == old, table.c.date >= day, table.c.instrument_id == moved)
        if conn.scalar(sa.select(sa.exists().where(later))):
            conn.execute(table.update().where(later).values(instrument_id=resolve(conn, old, day)))


def _bars_after(
    home: Home, moved: int, other: int | None, day: date
) -> tuple[Update, bool, pd.DataFrame]:
    """Give the renamed instrument's bars, whether `other` was a different company before, and the
    bars of the old symbol's next owner.
    """
    ids = [moved] if other is None else [moved, other]
    bars = home.warehouse.read(PRICE_BARS, where={"instrument_id": ids})
    before, is_own = bars["date"] < pd.Timestamp(day), bars["instrument_id"] == moved
    own, taken = bars[is_own], bars[~is_own]
    earlier, later = own[before[is_own]], own[~before[is_own]]
    reused = _disagree(earlier, taken)
    if reused:
        taken = taken[~before[~is_own]]
    # A vendor files a whole history under one symbol, so bars that run on are one company's.
    runs_on = later["date"].min() - earlier["date"].max() <= _LONGEST_PAUSE
    if runs_on and not _disagree(later, taken):
        earlier, later = own, own[:0]
    rows = pd.concat([earlier, taken]).drop_duplicates("date", keep="last")
    clears = [Scope(start=day, where={"instrument_id": ids})]
    if other is not None and not reused:
        clears.append(Scope(where={"instrument_id": [other]}))
    return Update(rows.assign(instrument_id=moved), clears), reused, later


def _disagree(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    merge = merge_bars(columns_of(one), columns_of(other), "date", "keep")
    return merge.disagreeing > merge.overlap / 2


def _release(
    conn: sa.Connection, other: int, moved: int, symbol: str, day: date, reused: bool
) -> None:
    """Hand what was filed under the new symbol to the renamed instrument."""
    conn.execute(coverage.delete().filter_by(instrument_id=other))
    if reused:
        conn.execute(
            symbols.update().filter_by(symbol=symbol, instrument_id=other).values(until=day)
        )
    for table in linked_tables():
        rows = table.update().filter_by(instrument_id=other).values(instrument_id=moved)
        if not reused:
            conn.execute(rows)
        elif "date" in table.c:
            conn.execute(rows.where(table.c.date >= day))
