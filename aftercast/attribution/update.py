"""The `attribution_segments` stage: each view's series, carried on from its last sound day.

Views and chains are files that change without a command. So each row keeps a hash of what it was
built from, and the series is redone from the first row whose hash or prices are out of date.
"""

import hashlib
from bisect import bisect_right
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from aftercast.attribution.archive.folders import file_name
from aftercast.attribution.loading.inputs import Subject, every_subject
from aftercast.attribution.loading.instruments import ChainInstruments, read_instruments
from aftercast.attribution.loading.pricing import Priced, find_unanswered, price_chains
from aftercast.attribution.report.charts import path_chart
from aftercast.attribution.report.messages import explained
from aftercast.attribution.rules.records import Chain, Window
from aftercast.attribution.rules.series import CannotCarryOn, daily_rows
from aftercast.attribution.schemas import ATTRIBUTION_SEGMENTS, CUMULATIVE
from aftercast.clock import DAY
from aftercast.engine.progress import read_progress
from aftercast.engine.stages import BEGINNING, Cadence, Update, Work
from aftercast.home import Home
from aftercast.market.schemas import PRICE_BARS
from aftercast.store.changes import EVERYTHING
from aftercast.store.schema import Scope


@dataclass(frozen=True)
class ViewSeries:
    """One view's new rows, which replace whatever is stored from `start` on."""

    rows: pd.DataFrame
    start: date
    waiting: str | None = None
    # Whether its last days are held back until the next bar gives their exchange rate.
    unsettled: bool = False


def update_segments(home: Home, work: Work) -> Update:
    today = min(work.end, Cadence.DAILY.last_done(work.now)).date()
    subjects, warnings = every_subject(home, work.now, today)
    stored = home.warehouse.read(ATTRIBUTION_SEGMENTS)
    carry_on = work.current and _changes_are_complete(home, work)
    first, last = (BEGINNING, None) if work.current else (work.start.date(), work.end.date())

    new, clears, waiting, charts = [], [], [], {}
    for subject in subjects:
        view_id = subject.view.view_id
        old = stored[stored["view_id"] == view_id]
        series = view_series(home, subject, work.now, (old, work) if carry_on else None)
        start = max(series.start, first)
        rows = series.rows[series.rows["date"] >= pd.Timestamp(start)]
        kept = old[old["date"] < pd.Timestamp(start)]
        if len(kept) < len(old):
            clears.append(Scope(start, last, {"view_id": [view_id]}))
        if series.waiting:
            waiting.append(f"View {view_id} is waiting for {series.waiting}.")
        whole = pd.concat([kept, rows])
        warnings += _warnings(subject, whole)
        if len(rows):
            new.append(rows)
        later = old[old["date"] > pd.Timestamp(last or date.max)]
        if len(history := pd.concat([whole, later])):
            charts[f"Cumulative contributions: {file_name(view_id)}"] = path_chart(history)

    if gone := set(stored["view_id"]) - {subject.view.view_id for subject in subjects}:
        clears.append(Scope(first, last, {"view_id": sorted(gone)}))
    rows = pd.concat(new or [ATTRIBUTION_SEGMENTS.empty()], ignore_index=True)
    return Update(
        rows,
        clears=clears,
        summary=_summary(rows),
        warnings=list(dict.fromkeys([*warnings, *waiting])),
        waiting=" ".join(waiting) or None,
        charts=charts,
    )


def view_series(
    home: Home,
    subject: Subject,
    now: datetime,
    earlier: tuple[pd.DataFrame, Work] | None = None,
    classes_known_by: datetime | None = None,
) -> ViewSeries:
    """Compute a view's series: all of it, or given the stored rows only what is out of date."""
    nothing = ATTRIBUTION_SEGMENTS.empty()
    if not subject.selection.chains:
        return ViewSeries(nothing, BEGINNING)
    instruments = read_instruments(home, subject.selection, classes_known_by or now)
    hashes = _Hashes(instruments)
    outage = find_unanswered(home, instruments, now)
    window = subject.selection.window
    if outage:
        window = Window(window.start, min(window.end, outage.sure_through))

    start, kept = BEGINNING, nothing
    if earlier:
        stored, work = earlier
        start = min(_first_outdated(stored, work, instruments, hashes), window.end + DAY)
        kept = stored[stored["date"] < pd.Timestamp(start)]
    if start > window.end:
        return ViewSeries(nothing, start, outage.reason if outage else None)
    chains = [chain for chain in instruments.selection.chains if chain.decided < window.end]
    priced: Priced | None
    try:
        priced = _price_running_chains(home, instruments, chains, window, kept, now)
        rows = _rows(instruments, priced, kept)
    except CannotCarryOn:
        priced = price_chains(home, instruments, chains, window, now) if chains else None
        rows = _rows(instruments, priced) if priced and priced.periods else nothing
        start = BEGINNING

    unsettled = priced is not None and priced.unsettled_from <= window.end
    if priced and unsettled:
        rows = rows[rows["date"] < pd.Timestamp(priced.unsettled_from)]
    # A chain that was never bought leaves the one before it held for longer than was foreseen.
    if priced and priced.unused:
        bought = set(instruments.held) - {unused.run_id for unused in priced.unused}
        if outage := find_unanswered(home, instruments, now, bought) or outage:
            rows = rows[rows["date"] <= pd.Timestamp(outage.sure_through)]
    rows = rows.assign(view_id=subject.view.view_id, inputs_hash=hashes.on(rows["date"]))
    return ViewSeries(rows, start, outage.reason if outage else None, unsettled)


def _rows(
    instruments: ChainInstruments, priced: Priced, kept: pd.DataFrame | None = None
) -> pd.DataFrame:
    return daily_rows(
        priced.periods, instruments.classes, priced.prices, instruments.rules, priced.explain, kept
    )


def _price_running_chains(
    home: Home,
    instruments: ChainInstruments,
    chains: list[Chain],
    window: Window,
    kept: pd.DataFrame,
    now: datetime,
) -> Priced:
    """Price only the chains that can have moved since the kept rows, or raise `CannotCarryOn`."""
    if kept.empty:
        raise CannotCarryOn
    settled = kept["date"].max().date() - timedelta(instruments.rules.max_gap_days)
    valued = set(kept["run_id"])
    old = [at for at, c in enumerate(chains) if c.decided <= settled and c.run_id in valued]
    if not old:
        raise CannotCarryOn
    priced = price_chains(home, instruments, chains[old[-1] :], window, now)
    if chains[old[-1]].run_id not in priced.bought:
        raise CannotCarryOn
    return priced


class _Hashes:
    """For each day, a hash of the settings and of every chain decided by then, with its classes."""

    def __init__(self, instruments: ChainInstruments) -> None:
        rules = instruments.rules
        method = (rules.base_currency, rules.multipliers, rules.cap, rules.max_gap_days)
        digest = hashlib.sha256(repr(method).encode())
        self._days = [chain.decided for chain in instruments.selection.chains]
        self._hashes = [""]
        for chain in instruments.selection.chains:
            kinds = [known[:3] for known in instruments.classes[chain.run_id]]
            names = [holding.symbol for holding in chain.holdings]
            said = (chain.run_id, chain.decided, chain.view.version_id, chain.view.tilts)
            digest.update(repr((said, names, kinds)).encode())
            digest.update(np.array([h[1:] for h in chain.holdings], dtype=float).tobytes())
            self._hashes.append(digest.hexdigest()[:16])

    def on(self, dates: "pd.Series[pd.Timestamp]") -> "pd.Series[str]":
        hashes = [self._hashes[bisect_right(self._days, day)] for day in dates.dt.date]
        return pd.Series(hashes, dates.index, dtype="str")


def _first_outdated(
    stored: pd.DataFrame, work: Work, instruments: ChainInstruments, hashes: _Hashes
) -> date:
    # A backfill can leave days out, also the first, on which nothing had been earned yet.
    if stored.empty or stored[list(CUMULATIVE.values())].iloc[0].ne(0).any():
        return BEGINNING
    days = stored["date"].dt.date
    unbroken_to: date = days[~(stored["date"].diff(-1) >= -DAY)].iloc[0]
    differing = days[stored["inputs_hash"] != hashes.on(stored["date"])]
    # A currency's open can be the close of the bar before it.
    reach = dict.fromkeys(instruments.rates.values(), timedelta(instruments.rules.max_gap_days))
    repriced = [
        change.since - reach.get(change.subject or 0, timedelta())
        for change in work.changes
        if change.topic == PRICE_BARS.name
        and (change.subject is None or change.subject in instruments.by_id)
    ]
    # The day before too: a coin's close for it came only after the evening run.
    return min(unbroken_to + DAY, work.start.date() - DAY, *repriced, *differing.head(1))


def _changes_are_complete(home: Home, work: Work) -> bool:
    """Tell whether `work.changes` is complete. Touched files don't count: hashes catch them."""
    with home.ledger.read() as conn:
        progress = read_progress(conn).get(ATTRIBUTION_SEGMENTS.name)
    has_run = progress is not None and progress.change_id is not None
    return has_run and all(change.topic != EVERYTHING for change in work.changes)


def _warnings(subject: Subject, rows: pd.DataFrame) -> list[str]:
    warnings = [f"A chain is left out. {unused.detail}" for unused in subject.unreadable[:5]]
    if len(rows) and (share := rows["unclassified_weight_pct"].iloc[-1]) > 0:
        warnings.append(
            f"{share:.1f}% of view {subject.view.view_id}'s portfolio is unclassified, so its "
            "tilts may be measured wrongly. See `aftercast classify`."
        )
    if len(rows) and pd.notna(cause := rows["waiting"].iloc[-1]):
        warnings.append(f"View {subject.view.view_id} is waiting: {cause}")
    return warnings


def _summary(rows: pd.DataFrame) -> str | None:
    latest = rows.dropna(subset="cumulative_active_bps").drop_duplicates("view_id", keep="last")
    sentences = [
        f"View {row['view_id']}: {row['cumulative_active_bps']:+z.0f} bps against neutral "
        f"through {row['date']:%Y-%m-%d}. {explained(active, active - residual)}"
        for row in latest.to_dict("records")
        for active, residual in [(row["cumulative_active_bps"], row["cumulative_residual_bps"])]
    ]
    return " ".join(sentences) or None
