"""Price series on their way into the store, from files or from a feed."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from aftercast.arrays import Days, Flags
from aftercast.clock import naive
from aftercast.engine.stages import BEGINNING, Update
from aftercast.home import Home
from aftercast.market import basis as bases
from aftercast.market import import_notes
from aftercast.market.calendars import as_days, counts_at, trading_days
from aftercast.market.columns import (
    Columns,
    by_instrument,
    columns_of,
    frame_of,
    overlaid,
    repeated,
    rows_of,
)
from aftercast.market.events import Event, insert_events, read_events, splits_of
from aftercast.market.instruments import describe, set_currencies
from aftercast.market.markets import can_split, currency_code, market_of
from aftercast.market.merging import Merge, Policy, merge_bars
from aftercast.market.payouts import DISTRIBUTION_SHARE, MISDATED_BARS
from aftercast.market.rejected import NOT_ABOVE_ZERO, insert_rejected, read_rejected
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.series import PriceSeries
from aftercast.store import changes
from aftercast.store.schema import Scope, Table
from aftercast.store.tables.market import former_name_imports, price_events
from aftercast.wording import counted


class BarBatch:
    """Gathers series for one table into one update. Hold that table's lock while it lives."""

    def __init__(self, home: Home, table: Table, ids: Sequence[int], start: date | None) -> None:
        self.home, self.table = home, table
        self.stamp = table.period_column or ""
        where: dict[str, Sequence[object]] = {"instrument_id": ids}
        if table is CRYPTO_BARS:
            where["source"] = ["file"]
        with home.ledger.read() as conn:
            self.instruments = describe(conn, ids)
            self.events, self._known_rejected = read_events(conn, ids), read_rejected(conn, ids)
            stored = home.warehouse.read(table, start, where=where, conn=conn)
        self._stored = by_instrument(stored)
        self._where, self._nothing = where, columns_of(table.empty().drop(columns="instrument_id"))
        self._rows: dict[int, Columns] = {}
        self._clears: list[Scope] = []
        self._changes: list[changes.Change] = []
        self._rejected: dict[tuple[int, date], str] = {}
        self._new_events: list[tuple[int, Event]] = []
        self._former_names: list[dict[str, object]] = []
        self._currencies: list[tuple[int, str, str]] = []

    def stored_bars(self, instrument_id: int) -> Columns:
        """Give the instrument's bars as they will be once the update is stored."""
        return overlaid(
            self._stored.get(instrument_id, self._nothing),
            self._rows.get(instrument_id, self._nothing),
            self.stamp,
        )

    def load_all(self, instrument_id: int) -> Columns:
        """Read one instrument's whole history, whatever the batch's start."""
        where = {**self._where, "instrument_id": [instrument_id]}
        self._stored.update(by_instrument(self.home.warehouse.read(self.table, where=where)))
        return self.stored_bars(instrument_id)

    def compare(
        self,
        instrument_id: int,
        series: PriceSeries,
        policy: Policy,
        finished_by: datetime,
        notes: list[str],
        restated: bool | None = None,
        saved_before: date = date.max,
    ) -> Merge:
        """Work out what storing the series would do. `restated` overrides what its bars suggest.

        Nothing is restated for a split that came after it was saved.
        """
        bars = bases.tidy(series.columns, self.stamp)
        stamps = bars[self.stamp]
        if lost := len(series.columns[self.stamp]) - len(stamps):
            notes.append(f"{counted(lost, 'row')} had no close, or repeated a stamp.")
        derived = "dividend" not in bars
        if series.hourly:
            bars["known_at"] = stamps + np.timedelta64(1, "h")
            finished = bars["known_at"] <= np.datetime64(naive(finished_by))
        else:
            bars = self._as_traded(instrument_id, series, bars, restated, saved_before, notes)
            bars["lists_splits"] = repeated("split" in series.columns, stamps)
            finished = _finished(series.symbol, as_days(stamps), finished_by)
        bars["source"] = repeated(series.source, stamps)
        if not finished.all():
            early = counted((~finished).sum(), "bar was", "bars were")
            notes.append(f"{early} not finished yet, and so left out.")
            bars = rows_of(bars, finished)
        return merge_bars(self.stored_bars(instrument_id), bars, self.stamp, policy, derived)

    def splits(self, instrument_id: int, series: PriceSeries) -> dict[date, float]:
        """List every split known, the series' own included."""
        return splits_of(self.events[instrument_id] + self.new_events(instrument_id, series))

    def accept(self, instrument_id: int, series: PriceSeries, merge: Merge) -> int:
        """Take a merge in, and return how many stored bars go for being on another basis."""
        gone, rows = self._drop_other_basis(instrument_id, series, merge), merge.rows
        earlier = self._rows.get(instrument_id, self._nothing)
        self._rows[instrument_id] = overlaid(earlier, rows, self.stamp)

        events = self.new_events(instrument_id, series)
        self.events[instrument_id] += events
        self._new_events += [(instrument_id, event) for event in events]
        known = self.instruments.get(instrument_id)
        if known and known.symbol != series.symbol and len(days := as_days(rows[self.stamp])):
            self._former_names.append(
                {"symbol": series.symbol, "first": days[0].item(), "last": days[-1].item()}
            )
        if series.currency:
            authority = "user" if series.source == "file" else "feed"
            self._currencies.append((instrument_id, currency_code(series.currency), authority))
        outdated = [event.outdates_from for event in events] + ([BEGINNING] if gone else [])
        outdated += self._note_rejected(instrument_id, series)
        outdated += as_days(rows[self.stamp][:1]).tolist()
        if not series.hourly:
            # A large dividend can show that a fall some days earlier was that payout.
            large = rows["dividend"] > DISTRIBUTION_SHARE / 2 * rows["close"]
            outdated += (as_days(rows["date"][large]) - 2 * MISDATED_BARS).tolist()
        if outdated:
            self._changes.append(changes.Change(self.table.name, instrument_id, min(outdated)))
        if outdated and series.hourly:
            # They stand in for the daily bars that a coin lacks.
            self._changes.append(changes.Change(PRICE_BARS.name, instrument_id, min(outdated)))
        return gone

    def drop_misdated(self, instrument_id: int, series: PriceSeries) -> int:
        """Drop stored bars of days without trading, in the series' span and not in the series.

        They are left over from a file that was dated a day early. Return how many there were.
        """
        stored, own = self.stored_bars(instrument_id), as_days(series.columns["date"])
        days, first, last = as_days(stored["date"]), own.min() - 1, own.max()
        stray = (days >= first) & (days <= last) & ~np.isin(days, own)
        if stray.any():
            stray &= ~np.isin(
                days, trading_days(market_of(series.symbol), first.item(), last.item())
            )
        if stray.any():
            where = {"instrument_id": [instrument_id], "date": days[stray].tolist()}
            self._clears.append(Scope(first.item(), last.item(), where))
            self._changes.append(changes.Change(self.table.name, instrument_id, first.item()))
            self._forget(instrument_id, stored["date"][stray])
        return int(stray.sum())

    def update(self) -> Update:
        """Make the update, and let go of the bars, which storing it needs the memory of."""
        rows = frame_of(self.table, self._rows)
        del self._rows, self._stored
        # Arrow would keep the memory that it parsed files into, where numpy cannot use it.
        pa.default_memory_pool().release_unused()
        return Update(rows, self._clears, changes=self._changes, ledger=self._write_ledger)

    def _drop_other_basis(self, instrument_id: int, series: PriceSeries, merge: Merge) -> int:
        if not (merge.replaced and (merge.other_basis_before or merge.other_basis_after)):
            return 0
        stored, stamps = self.stored_bars(instrument_id)[self.stamp], series.bars[self.stamp]
        gone, tick = np.zeros(len(stored), dtype=bool), timedelta(microseconds=1)
        where = {**self._where, "instrument_id": [instrument_id]}
        if merge.other_basis_before:
            gone |= stored < stamps.min()
            self._clears.append(Scope(end=stamps.min().to_pydatetime() - tick, where=where))
        if merge.other_basis_after:
            gone |= stored > stamps.max()
            self._clears.append(Scope(start=stamps.max().to_pydatetime() + tick, where=where))
        self._forget(instrument_id, stored[gone])
        return int(gone.sum())

    def _forget(self, instrument_id: int, stamps: Days) -> None:
        for held in (self._stored, self._rows):
            if bars := held.get(instrument_id):
                held[instrument_id] = rows_of(bars, ~np.isin(bars[self.stamp], stamps))

    def _note_rejected(self, instrument_id: int, series: PriceSeries) -> list[date]:
        """Keep the trading days whose rows were rejected and that have no bar. Return the new."""
        if series.hourly:
            return []
        negative = series.columns["date"][series.columns["close"] < 0]
        causes = dict.fromkeys(as_days(negative).tolist(), NOT_ABOVE_ZERO)
        causes |= series.rejected
        if not causes:
            return []
        sessions = trading_days(market_of(series.symbol), min(causes), max(causes))
        lacking = np.setdiff1d(sessions, as_days(self.stored_bars(instrument_id)["date"])).tolist()
        new = [d for d in lacking if d in causes and (instrument_id, d) not in self._known_rejected]
        self._rejected |= {(instrument_id, day): causes[day] for day in new}
        return new

    def _write_ledger(self, conn: sa.Connection) -> None:
        insert_rejected(conn, self._rejected)
        for instrument_id, event in self._new_events:
            conn.execute(
                price_events.delete()
                .filter_by(instrument_id=instrument_id, date=event.date, kind="split")
                .where(price_events.c.source != "user")
            )
            insert_events(self.home, conn, instrument_id, [event])
        for span in self._former_names:
            conn.execute(former_name_imports.insert().values(**span, **self.home.stamps()))
        for instrument_id in set_currencies(conn, self._currencies):
            changes.note(conn, self.table.name, instrument_id, BEGINNING)

    def new_events(self, instrument_id: int, series: PriceSeries) -> list[Event]:
        known = {(e.date, e.value) for e in self.events[instrument_id] if e.source != "user"}
        listed = {} if series.hourly else bases.listed_splits(series.columns)
        return [
            Event(day, "split", ratio, series.source)
            for day, ratio in listed.items()
            if (day, ratio) not in known
        ]

    def _as_traded(
        self,
        instrument_id: int,
        series: PriceSeries,
        bars: Columns,
        restated: bool | None,
        saved_before: date,
        notes: list[str],
    ) -> Columns:
        splits = self.splits(instrument_id, series)
        first = min(as_days(bars["date"][:1]).tolist(), default=date.max)
        later = {day: ratio for day, ratio in splits.items() if first < day < saved_before}
        undone = later if (series.restated if restated is None else restated) else {}
        if restated is None and undone and (shown := bases.splits_shown(bars, undone)):
            # Bars that step at one split were saved as traded, or before any later split.
            undone = {day: r for day, r in undone.items() if day < min(shown)}
            notes.append(f"The prices step at the split of {min(shown)}: taken as traded there.")
        if undone:
            notes.append(import_notes.restated_for(undone))
        elif can_split(series.symbol) and series.restated and not later and restated is not False:
            notes.append(import_notes.NO_SPLIT_KNOWN)
        return bases.as_traded(bars, splits, undone)


def _finished(symbol: str, days: Days, moment: datetime) -> Flags:
    # Building a calendar is slow, and only the last day or two can be in doubt.
    by = np.datetime64(naive(moment))
    finished: Flags = days < by - np.timedelta64(3, "D")
    if not finished.all():
        finished[~finished] = counts_at(market_of(symbol), days[~finished]) <= by
    return finished
