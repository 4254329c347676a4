"""Taking price series into the store, from files or from a feed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Literal

import numpy as np
import pandas as pd
import sqlalchemy as sa

from aftercast.clock import naive, real_now
from aftercast.commit import commit
from aftercast.home import Home
from aftercast.market import basis as bases
from aftercast.market import import_notes
from aftercast.market.calendars import Days, as_days, counts_at
from aftercast.market.coverage import Coverage, read_coverage
from aftercast.market.events import Event, insert_events, read_events, splits_of
from aftercast.market.instruments import Directory, describe, set_currency
from aftercast.market.markets import UNKNOWN_CURRENCY, currency_code, market_of
from aftercast.market.merging import Merge, Policy, merge_bars
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.series import PriceSeries
from aftercast.market.suspects import Flags
from aftercast.stages import BEGINNING, Update
from aftercast.store import changes
from aftercast.store.ledger import upsert
from aftercast.store.schema import Scope, Table
from aftercast.store.tables.market import coverage, price_events

# How a file's prices are stated: restated for later splits, or as they traded.
Basis = Literal["adjusted", "as-traded"]


@dataclass
class ImportOutcome:
    symbol: str
    origin: str
    hourly: bool
    added: int = 0
    known: int = 0
    replaced: int = 0
    # Why nothing of this series was stored.
    refused: str | None = None
    # What was assumed, or left out.
    notes: list[str] = field(default_factory=list)


class Intake:
    """Gathers series for one table into one update. Hold that table's lock while it lives."""

    def __init__(self, home: Home, table: Table, ids: Sequence[int], start: date | None) -> None:
        self.home, self.table = home, table
        self.stamp = table.period_column or ""
        where: dict[str, Sequence[object]] = {"instrument_id": ids}
        if table is CRYPTO_BARS:
            where["source"] = ["file"]
        with home.ledger.read() as conn:
            self.events = read_events(conn, ids)
            stored = home.warehouse.read(table, start, where=where, conn=conn)
        self.stored = dict(iter(stored.groupby("instrument_id")))
        self._where, self._nothing = where, table.empty()
        self._rows: dict[int, pd.DataFrame] = {}
        self._clears: list[Scope] = []
        self._changes: list[changes.Change] = []
        self._series: list[tuple[int, PriceSeries, list[Event]]] = []

    def stored_bars(self, instrument_id: int) -> pd.DataFrame:
        return self.stored.get(instrument_id, self._nothing)

    def load_all(self, instrument_id: int) -> pd.DataFrame:
        """Reads one instrument's whole history, whatever the intake's start."""
        where = {**self._where, "instrument_id": [instrument_id]}
        self.stored[instrument_id] = self.home.warehouse.read(self.table, where=where)
        return self.stored[instrument_id]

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
        """What storing the series would do. `restated` overrides what its bars suggest.

        Nothing is restated for a split that came after it was saved.
        """
        bars = bases.tidy(series.bars, self.stamp)
        if len(bars) < len(series.bars):
            notes.append(f"{len(series.bars) - len(bars)} rows had no close, or repeated a stamp.")
        if series.hourly:
            bars["known_at"] = known_at = bars["time"] + pd.Timedelta(hours=1)
            finished = known_at.to_numpy() <= np.datetime64(naive(finished_by))
        else:
            bars = self._as_traded(instrument_id, series, bars, restated, saved_before, notes)
            finished = _finished(series.symbol, as_days(bars["date"]), finished_by)
        if not finished.all():
            notes.append(f"{(~finished).sum()} bars were not finished yet, and were left out.")
            bars = bars[finished]
        bars["source"] = series.source
        return merge_bars(self.stored_bars(instrument_id), bars, self.stamp, policy)

    def splits(self, instrument_id: int, series: PriceSeries) -> dict[date, float]:
        """Every split known, the series' own included."""
        return splits_of(self.events[instrument_id] + self.new_events(instrument_id, series))

    def accept(self, instrument_id: int, series: PriceSeries, merge: Merge) -> int:
        """Takes a merge in. Returns how many stored bars go for being on another basis."""
        stored, stamps = self.stored_bars(instrument_id), series.bars[self.stamp]
        gone = np.zeros(len(stored), dtype=bool)
        tick = timedelta(microseconds=1)
        where = {**self._where, "instrument_id": [instrument_id]}
        if merge.other_basis_before and merge.replaced:
            gone |= (stored[self.stamp] < stamps.min()).to_numpy()
            self._clears.append(Scope(end=stamps.min().to_pydatetime() - tick, where=where))
        if merge.other_basis_after and merge.replaced:
            gone |= (stored[self.stamp] > stamps.max()).to_numpy()
            self._clears.append(Scope(start=stamps.max().to_pydatetime() + tick, where=where))
        rows = merge.rows.assign(instrument_id=instrument_id)
        earlier = self._rows.get(instrument_id, self._nothing)
        if gone.any():
            earlier = earlier[~earlier[self.stamp].isin(stored.loc[gone, self.stamp])]
            stored = stored[~gone]
        self.stored[instrument_id] = self._overlaid(stored, rows)
        self._rows[instrument_id] = self._overlaid(earlier, rows)

        events = self.new_events(instrument_id, series)
        self.events[instrument_id] += events
        self._series.append((instrument_id, series, events))
        outdated = [event.date for event in events] + ([BEGINNING] if gone.any() else [])
        outdated += [rows[self.stamp].min().date()] if len(rows) else []
        if outdated:
            self._changes.append(changes.Change(self.table.name, instrument_id, min(outdated)))
        return int(gone.sum())

    def update(self) -> Update:
        parts = [rows for rows in self._rows.values() if len(rows)]
        rows = pd.concat(parts, ignore_index=True) if parts else self.table.empty()
        return Update(rows, self._clears, changes=self._changes, ledger=self._write_ledger)

    def _write_ledger(self, conn: sa.Connection) -> None:
        for instrument_id, series, events in self._series:
            for event in events:
                conn.execute(
                    price_events.delete()
                    .filter_by(instrument_id=instrument_id, date=event.date, kind="split")
                    .where(price_events.c.source != "user")
                )
            insert_events(self.home, conn, instrument_id, events)
            authority = "user" if series.source == "file" else "feed"
            if series.currency and set_currency(
                conn, instrument_id, currency_code(series.currency), authority
            ):
                changes.note(conn, self.table.name, instrument_id, BEGINNING)

    def _overlaid(self, under: pd.DataFrame, over: pd.DataFrame) -> pd.DataFrame:
        if under.empty or over.empty:
            return under if over.empty else over
        both = pd.concat([under, over]).drop_duplicates(self.stamp, keep="last")
        return both.sort_values(self.stamp, ignore_index=True)

    def new_events(self, instrument_id: int, series: PriceSeries) -> list[Event]:
        known = {(e.date, e.value) for e in self.events[instrument_id] if e.source != "user"}
        listed = {} if series.hourly else bases.listed_splits(series.bars)
        return [
            Event(day, "split", ratio, series.source)
            for day, ratio in listed.items()
            if (day, ratio) not in known
        ]

    def _as_traded(
        self,
        instrument_id: int,
        series: PriceSeries,
        bars: pd.DataFrame,
        restated: bool | None,
        saved_before: date,
        notes: list[str],
    ) -> pd.DataFrame:
        splits = self.splits(instrument_id, series)
        first = bars["date"].iloc[0].date() if len(bars) else date.max
        later = {day: ratio for day, ratio in splits.items() if first < day < saved_before}
        undone = later if (series.restated if restated is None else restated) else {}
        if restated is None and (shown := bases.splits_shown(bars, undone)):
            # Bars that step at one split were saved as traded, or before any later split.
            undone = {day: r for day, r in undone.items() if day < min(shown)}
            notes.append(f"The prices step at the split of {min(shown)}: taken as traded there.")
        can_split = market_of(series.symbol).name not in ("CRYPTO", "OTHER")
        if undone:
            notes.append(import_notes.restated_for(undone))
        elif can_split and series.restated and not later and restated is not False:
            notes.append(import_notes.NO_SPLIT_KNOWN)
        return bases.as_traded(bars, splits, undone)


def _finished(symbol: str, days: Days, moment: datetime) -> Flags:
    # Building a calendar is slow, and only the last day or two can be in doubt.
    by = np.datetime64(naive(moment))
    finished: Flags = days < by - np.timedelta64(3, "D")
    if not finished.all():
        finished[~finished] = counts_at(market_of(symbol), days[~finished]) <= by
    return finished


def import_prices(
    home: Home,
    series_list: Sequence[PriceSeries],
    basis: Basis | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> list[ImportOutcome]:
    """Stores series read from files. Each is stored whole, or refused whole with the reason.

    Their symbols are in Yahoo's spelling already.
    """
    outcomes = [ImportOutcome(s.symbol, s.origin, s.hourly) for s in series_list]
    for table, hourly in ((PRICE_BARS, False), (CRYPTO_BARS, True)):
        pairs = [(s, o) for s, o in zip(series_list, outcomes, strict=True) if s.hourly == hourly]
        if pairs:
            with home.lock(table.name):
                _import_into(home, table, pairs, basis, "replace" if replace else "keep", dry_run)
    return outcomes


def _import_into(
    home: Home,
    table: Table,
    pairs: Sequence[tuple[PriceSeries, ImportOutcome]],
    basis: Basis | None,
    policy: Policy,
    dry_run: bool,
) -> None:
    ids = _instrument_ids(home, [series for series, _ in pairs], dry_run)
    intake = Intake(home, table, ids, start=None)
    # The file was saved in real time, whatever the clock is pinned to.
    finished_by = max(real_now(), home.now())
    with home.ledger.read() as conn:
        currencies = {known.id: known.currency for known in describe(conn, ids).values()}
    # Files that list splits go first, latest first: the others are restated for those too.
    work = sorted(
        zip(ids, pairs, strict=True), key=lambda job: _last_split(job[1][0]), reverse=True
    )
    for instrument_id, (series, outcome) in work:
        job = _Job(intake, instrument_id, series, outcome, policy, finished_by)
        job.take(basis, currencies.get(instrument_id))
        if series.currency and not outcome.refused:
            currencies[instrument_id] = currency_code(series.currency)
    accepted = {instrument_id for instrument_id, (_, outcome) in work if not outcome.refused}
    if dry_run:
        return

    def note_coverage(conn: sa.Connection) -> None:
        known = read_coverage(conn)
        for instrument_id in accepted if table is PRICE_BARS else ():
            days = intake.stored_bars(instrument_id)["date"]
            if len(days):
                covered = _with_imported(known.get(instrument_id), instrument_id, days, home.now())
                upsert(conn, coverage, **vars(covered))

    commit(home, table, intake.update(), note_coverage)


def _last_split(series: PriceSeries) -> date:
    return max(bases.listed_splits(series.bars), default=date.min)


@dataclass
class _Job:
    """One series on its way into an intake."""

    intake: Intake
    instrument_id: int
    series: PriceSeries
    outcome: ImportOutcome
    policy: Policy
    finished_by: datetime

    def take(self, basis: Basis | None, stored_currency: str | None) -> None:
        outcome = self.outcome
        merge, notes = self._best_reading(basis)
        outcome.refused = self._objection(merge, stored_currency)
        if outcome.refused:
            return
        outcome.notes += notes
        events = self.intake.new_events(self.instrument_id, self.series)
        if dropped := self.intake.accept(self.instrument_id, self.series, merge):
            outcome.notes.append(f"{dropped} other stored bars were on the old basis, and went.")
        outcome.added, outcome.known, outcome.replaced = merge.added, merge.known, merge.replaced
        # An overlap that agrees shows that the stored bars are as traded after all.
        if events and not merge.overlap:
            stored = self.intake.stored_bars(self.instrument_id)
            earlier = stored["date"] < self.series.bars["date"].min()
            if count := int((earlier & (stored["source"] == "file")).sum()):
                outcome.notes.append(import_notes.stored_before_split(count, events[0].date))

    def _compare(
        self, restated: bool | None, saved_before: date = date.max
    ) -> tuple[Merge, list[str]]:
        notes: list[str] = []
        what = (self.instrument_id, self.series, self.policy, self.finished_by)
        return self.intake.compare(*what, notes, restated, saved_before), notes

    def _best_reading(self, basis: Basis | None) -> tuple[Merge, list[str]]:
        """The usual reading, unless stored bars show that the file was saved between two splits."""
        restated = None if basis is None else basis == "adjusted"
        usual = self._compare(restated)
        if len(usual[0].conflicts) and restated is not False and not self.series.hourly:
            first, last = (day.date() for day in self.series.bars["date"].agg(["min", "max"]))
            later = [d for d in self.intake.splits(self.instrument_id, self.series) if d > first]
            for day in (day for day in later[1:] if day > last):
                reading = self._compare(restated, saved_before=day)
                if not len(reading[0].conflicts):
                    return reading
        return usual

    def _objection(self, merge: Merge, stored_currency: str | None) -> str | None:
        if self.policy != "keep":
            return None
        if len(merge.conflicts):
            fits = not len(self._compare(restated=False)[0].conflicts)
            return import_notes.conflict(merge, self.intake.stamp, fits)
        # Without an overlap, nothing shows whether the old bars or the new are mislabelled.
        beside_others = not merge.overlap and len(self.intake.stored_bars(self.instrument_id))
        offered = currency_code(self.series.currency) if self.series.currency else None
        if beside_others and offered and stored_currency not in (None, offered, UNKNOWN_CURRENCY):
            return import_notes.other_currency(offered, str(stored_currency))
        return None


def _instrument_ids(home: Home, series_list: Sequence[PriceSeries], dry_run: bool) -> list[int]:
    with home.ledger.write() as conn:
        directory, ids = Directory(conn), []
        for series in series_list:
            stamps = series.bars["time" if series.hourly else "date"].dropna()
            first, last = (
                (stamps.min().date(), stamps.max().date()) if len(stamps) else (None, None)
            )
            # A vendor files a whole history under the symbol that it had at its end.
            known = directory.lookup(series.symbol, last)
            ids.append(known or directory.resolve(series.symbol, first))
        if dry_run:
            conn.rollback()
    return ids


def _with_imported(
    known: Coverage | None, instrument_id: int, days: "pd.Series[pd.Timestamp]", now: datetime
) -> Coverage:
    """Coverage with the latest unbroken run of stored bars taken in."""
    stored = as_days(days)
    breaks = stored[1:][np.diff(stored) > np.timedelta64(14, "D")]
    first, through = (breaks[-1] if len(breaks) else stored[0]).item(), stored[-1].item()
    known = known or Coverage(instrument_id, None, None, "imported", None, now)
    return replace(known, first=first, through=through, state="imported", problem=None)
