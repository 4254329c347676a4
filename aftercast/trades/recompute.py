"""Checking trades' stored results against fresh ones, and against prices cut off earlier."""

from collections.abc import Iterator

import pandas as pd

from aftercast.clock import DAY, as_utc
from aftercast.comparing import MISSING, describe, mismatches, spread
from aftercast.engine.progress import take_snapshot
from aftercast.grader import Difference
from aftercast.home import Home
from aftercast.store.schema import Table
from aftercast.trades import grading
from aftercast.trades.journal import load_journal
from aftercast.trades.results import COMPUTED_BY
from aftercast.trades.schemas import DECISIONS, HORIZONS
from aftercast.trades.stages import DECISIONS_STAGE


def recompute(home: Home) -> list[Difference]:
    """Compare each table with a fresh one. New fills or prices make a difference a revision."""
    found: list[Difference] = []
    for stage, compute in COMPUTED_BY.items():
        snapshot, table = take_snapshot(home, stage), stage.table
        stored = home.warehouse.read(table)
        if snapshot.progress is None or stored.empty:
            continue
        fresh = compute(home, load_journal(home, snapshot.progress.ran_at))
        if table is DECISIONS:
            # Whether a source is up, and so what is pending, may have changed since.
            waiting = pd.concat([stored, fresh]).query("status == 'pending'")[list(table.key)]
            stored, fresh = (rows.merge(waiting, how="left_anti") for rows in (stored, fresh))
        odd = mismatches(table, stored, fresh, [n for n in table.names if n != "detail"], 1e-5)
        done = snapshot.progress
        is_behind = done.through < stage.cadence.last_done(done.ran_at)
        revised = snapshot.everything_outdated or bool(snapshot.unseen) or is_behind
        # A backfill leaves out the days that it was not asked for.
        found += _by_ticker(table, odd[odd["what"] != MISSING] if revised else odd, revised)
    return found


def look_ahead(home: Home, most: int | None) -> list[Difference]:
    """Grade decisions again just after their window, when no later price or fill was known."""
    if take_snapshot(home, DECISIONS_STAGE).unseen:
        return []
    stored = home.warehouse.read(DECISIONS, where={"status": ["scored"]})
    expiries = sorted(set(stored.loc[stored["horizon_days"] == HORIZONS[0], "expiry"].dt.date))
    for day in spread(expiries, most):
        rows = stored[stored["expiry"] == pd.Timestamp(day)]
        journal = load_journal(home, min(as_utc(day + 2 * DAY), home.now()))
        fresh = grading.decisions(home, journal, rows["date"].min().date())
        fresh = fresh[(fresh["expiry"] == pd.Timestamp(day)) & fresh["edge_pct"].notna()]
        rows = rows.merge(fresh[list(DECISIONS.key)])
        odd = mismatches(DECISIONS, rows, fresh, ["kind", "habits", "edge_pct"], 1e-5)
        if found := list(_by_ticker(DECISIONS, odd[odd["what"] != MISSING], revised=False)):
            return found
    return []


def _by_ticker(table: Table, odd: pd.DataFrame, revised: bool) -> Iterator[Difference]:
    for ticker, rows in odd.groupby(odd["ticker"].fillna(odd.get("ticker_fresh", ""))):
        subject = f"{ticker} {rows[str(table.period_column)].iloc[0]:%Y-%m-%d}"
        yield Difference(table.name, subject, describe(rows), revised)
