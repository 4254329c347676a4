"""Storing price series read from files: each is taken whole, or refused with the reason."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

import numpy as np
import sqlalchemy as sa

from aftercast.arrays import Days
from aftercast.clock import real_now
from aftercast.engine.commit import commit
from aftercast.home import Home
from aftercast.market import basis as bases
from aftercast.market import import_notes
from aftercast.market.batch import BarBatch
from aftercast.market.calendars import as_days
from aftercast.market.coverage import Coverage, read_coverage, write_coverage
from aftercast.market.instruments import Directory
from aftercast.market.markets import UNKNOWN_CURRENCY, currency_code
from aftercast.market.merging import Merge, Policy
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.series import Basis, PriceSeries
from aftercast.market.warnings import suspects_imported
from aftercast.store.changes import Change, note_all
from aftercast.store.schema import Table
from aftercast.wording import counted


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


def import_prices(
    home: Home,
    series_list: Iterable[PriceSeries],
    basis: Basis | None = None,
    replace: bool = False,
    dry_run: bool = False,
    suspects: list[str] | None = None,
) -> list[ImportOutcome]:
    """Store series read from files. Each is stored whole, or refused whole with the reason.

    Their symbols are in Yahoo's spelling already. A list given as `suspects` gets a note for each
    changed symbol that has a suspect step or bar. Series that the caller does not keep are freed
    before the files are written.
    """
    waiting = [(s, ImportOutcome(s.symbol, s.origin, s.hourly)) for s in series_list]
    outcomes = [outcome for _, outcome in waiting]
    policy: Policy = "replace" if replace else "keep"
    for table, hourly in ((PRICE_BARS, False), (CRYPTO_BARS, True)):
        own = [outcome for outcome in outcomes if outcome.hourly == hourly]
        if not own:
            continue
        with home.lock(table.name):
            pairs = [pair for pair in waiting if pair[0].hourly == hourly]
            batch, ids = _gather(home, table, pairs, basis, policy, dry_run)
            waiting, pairs = [pair for pair in waiting if pair[0].hourly != hourly], []
            if suspects is not None and not (hourly or dry_run):
                changed = {id for id, o in zip(ids, own, strict=True) if o.added or o.replaced}
                suspects += suspects_imported(home, batch, changed)
            if not dry_run:
                _store(home, batch, {id for id, o in zip(ids, own, strict=True) if not o.refused})
    return outcomes


def _gather(
    home: Home,
    table: Table,
    pairs: Sequence[tuple[PriceSeries, ImportOutcome]],
    basis: Basis | None,
    policy: Policy,
    dry_run: bool,
) -> tuple[BarBatch, list[int]]:
    """Take the series into a batch, fill in their outcomes, and give their instruments."""
    ids = _instrument_ids(home, [series for series, _ in pairs], dry_run)
    batch = BarBatch(home, table, ids, start=None)
    # The file was saved in real time, whatever the clock is pinned to.
    finished_by = max(real_now(), home.now())
    currencies = {known.id: known.currency for known in batch.instruments.values()}
    # Files that list splits go first, latest first: the others are restated for those too.
    work = sorted(
        zip(ids, pairs, strict=True), key=lambda job: _last_split(job[1][0]), reverse=True
    )
    for instrument_id, (series, outcome) in work:
        job = _Job(batch, instrument_id, series, outcome, policy, finished_by)
        job.take(basis, currencies.get(instrument_id))
        if series.currency and not outcome.refused:
            currencies[instrument_id] = currency_code(series.currency)
    return batch, ids


def _store(home: Home, batch: BarBatch, accepted: Collection[int]) -> None:
    with home.ledger.read() as conn:
        known = read_coverage(conn)
    covered = [
        _with_imported(known.get(id), id, days, home.now())
        for id in (accepted if batch.table is PRICE_BARS else ())
        if len(days := batch.stored_bars(id)["date"])
    ]
    update = batch.update()

    def note_coverage(conn: sa.Connection) -> None:
        write_coverage(conn, covered)
        # A coin's day without a daily bar is made of its hourly prices.
        hourly = [change for change in update.changes if change.topic == CRYPTO_BARS.name]
        note_all(conn, [Change(PRICE_BARS.name, each.subject, each.since) for each in hourly])

    commit(home, batch.table, update, note_coverage)


def _last_split(series: PriceSeries) -> date:
    return max(bases.listed_splits(series.columns), default=date.min)


@dataclass
class _Job:
    """One series on its way into a batch."""

    batch: BarBatch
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
        events = self.batch.new_events(self.instrument_id, self.series)
        if dropped := self.batch.accept(self.instrument_id, self.series, merge):
            gone = counted(dropped, "other stored bar was", "other stored bars were")
            outcome.notes.append(f"{gone} on the old basis, and went.")
        replacing_days = self.policy == "replace" and merge.replaced and not self.series.hourly
        if replacing_days and (
            dropped := self.batch.drop_misdated(self.instrument_id, self.series)
        ):
            gone = counted(dropped, "stored bar was of a day", "stored bars were of days")
            outcome.notes.append(f"{gone} without trading, and went.")
        outcome.added, outcome.known, outcome.replaced = merge.added, merge.known, merge.replaced
        # An overlap that agrees shows that the stored bars are as traded after all.
        if events and not merge.overlap:
            stored = self.batch.stored_bars(self.instrument_id)
            earlier = stored["date"] < np.nanmin(self.series.columns["date"])
            if count := int((earlier & (stored["source"] == "file")).sum()):
                outcome.notes.append(import_notes.stored_before_split(count, events[0].date))

    def _compare(
        self, restated: bool | None, saved_before: date = date.max
    ) -> tuple[Merge, list[str]]:
        notes: list[str] = []
        what = (self.instrument_id, self.series, self.policy, self.finished_by)
        return self.batch.compare(*what, notes, restated, saved_before), notes

    def _best_reading(self, basis: Basis | None) -> tuple[Merge, list[str]]:
        """Read the file as usual, unless stored bars show that it was saved between two splits."""
        restated = None if basis is None else basis == "adjusted"
        usual = self._compare(restated)
        if usual[0].disagreeing and restated is not False and not self.series.hourly:
            first, last = (day.date() for day in self.series.bars["date"].agg(["min", "max"]))
            later = [d for d in self.batch.splits(self.instrument_id, self.series) if d > first]
            for day in (day for day in later[1:] if day > last):
                reading = self._compare(restated, saved_before=day)
                if not reading[0].disagreeing:
                    return reading
        return usual

    def _objection(self, merge: Merge, stored_currency: str | None) -> str | None:
        if self.policy != "keep":
            return None
        if merge.disagreeing:
            fits = not self._compare(restated=False)[0].disagreeing
            return import_notes.conflict(merge, self.batch.stamp, fits)
        if len(merge.dividend_conflicts["dividend"]):
            return import_notes.dividend_conflict(merge)
        # Without an overlap, nothing shows whether the old bars or the new are mislabelled.
        stored = self.batch.stored_bars(self.instrument_id)
        beside_others = not merge.overlap and len(stored["close"])
        offered = currency_code(self.series.currency) if self.series.currency else None
        if beside_others and offered and stored_currency not in (None, offered, UNKNOWN_CURRENCY):
            return import_notes.other_currency(offered, str(stored_currency))
        return None


def _instrument_ids(home: Home, series_list: Sequence[PriceSeries], dry_run: bool) -> list[int]:
    with home.ledger.write() as conn:
        directory, ids = Directory(conn), []
        for series in series_list:
            days = as_days(series.columns[series.stamp])
            days = days[~np.isnat(days)]
            first, last = (days.min().item(), days.max().item()) if len(days) else (None, None)
            # A vendor files a whole history under the symbol that it had at its end.
            known = directory.lookup(series.symbol, last)
            ids.append(known or directory.resolve(series.symbol, first))
        if dry_run:
            conn.rollback()
    return ids


def _with_imported(
    known: Coverage | None, instrument_id: int, days: Days, now: datetime
) -> Coverage:
    """Extend the coverage by the latest unbroken run of stored bars."""
    stored = as_days(days)
    breaks = stored[1:][np.diff(stored) > np.timedelta64(14, "D")]
    first, through = (breaks[-1] if len(breaks) else stored[0]).item(), stored[-1].item()
    known = known or Coverage(instrument_id, None, None, "imported", None, now)
    return replace(
        known, first=first, through=through, state="imported", problem=None, waiting_since=None
    )
