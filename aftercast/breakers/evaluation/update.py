"""The two stages: metrics from prices, then evaluations, reminders and grades from those."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd
import sqlalchemy as sa

from aftercast.breakers.evaluation.evaluations import Evaluations, columns_read, evaluate
from aftercast.breakers.evaluation.metrics import compute_metrics
from aftercast.breakers.evaluation.outdated import outdated_from, outdated_metrics, passes
from aftercast.breakers.evaluation.override_grades import grade_overrides
from aftercast.breakers.evaluation.sources import Carried, load_sources
from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.rules import messages
from aftercast.breakers.rules.holdings import Holding, Watch, watches_of
from aftercast.breakers.schemas import BREAKER_EVALUATIONS, HOLDING_METRICS
from aftercast.clock import DAY
from aftercast.engine.stages import BEGINNING, Update, Work
from aftercast.home import Home
from aftercast.store.changes import Change
from aftercast.store.outbox import Alert, is_history
from aftercast.store.schema import Scope, Table
from aftercast.store.tables.breakers import waiting_metrics
from aftercast.wording import counted, first_few

# Longer than any exchange's holiday, so the last evaluation before a day is within it.
_LAST_ROW_WITHIN = timedelta(days=15)


def update_metrics(home: Home, work: Work) -> Update:
    holdings = read_holdings(home)
    redo = list(passes(outdated_metrics(home, work, holdings)))
    parts = [compute_metrics(home, map(holdings.__getitem__, ids), d, work.now) for d, ids in redo]
    waiting = {id: wait for part in parts for id, wait in part.waiting.items()}

    def remember_waiting(conn: sa.Connection) -> None:
        if work.current:
            conn.execute(waiting_metrics.delete())
        for id, (since, _) in waiting.items():
            conn.execute(waiting_metrics.insert(), {"instrument_id": id, "since": since})

    problems = [f"{holdings[id].ticker} ({problem})" for id, (_, problem) in waiting.items()]
    warning = f"Breakers are UNKNOWN until prices arrive for {first_few(problems)}."
    return Update(
        _up_to_end(work, HOLDING_METRICS, [part.rows for part in parts]),
        clears=_clears(work, redo),
        changes=[Change(HOLDING_METRICS.name, id, since) for since, ids in redo for id in ids],
        ledger=remember_waiting,
        warnings=[warning] if waiting else [],
        waiting=warning if waiting else None,
        wake_at=min((part.wake_at for part in parts if part.wake_at), default=None),
    )


def update_evaluations(home: Home, work: Work) -> Update:
    holdings = read_holdings(home)
    if not work.current:
        return _backfill(home, work, holdings)
    watches = watches_of(holdings)
    redo, parts = [], []
    for since, ids, carried in _resumable(home, outdated_from(work, holdings), watches):
        parts.append(_evaluate_from(home, _of(watches, ids, since), since, work, carried))
        redo.append((since, ids))
    rows = _up_to_end(work, BREAKER_EVALUATIONS, [part.rows for part in parts])
    grades = grade_overrides(home, holdings, work.now)
    alerts = [alert for part in parts for _, alert in part.alerts]
    alerts += _reviews_due(holdings.values(), home.today())
    return Update(
        rows,
        clears=_clears(work, redo),
        alerts=[*alerts, *grades.alerts, *grades.revised],
        warnings=[alert.text for alert in grades.revised],
        ledger=grades.store,
        summary=_summary(rows, watches),
    )


def _evaluate_from(
    home: Home, watches: Sequence[Watch], since: date, work: Work, carried: Mapping[Watch, Carried]
) -> Evaluations:
    sources = load_sources(home, watches, work.now, carried)
    where = {"instrument_id": {watch.instrument_id for watch in watches}}
    metrics = home.warehouse.read(HOLDING_METRICS, since, None, where, columns_read(watches))
    return evaluate(watches, metrics, sources)


def _backfill(home: Home, work: Work, holdings: Mapping[int, Holding]) -> Update:
    """Evaluate from the start and keep the window, since stored streaks before it may be stale."""
    start, end, watches = work.start.date(), work.end.date(), watches_of(holdings)
    since = min((watch.first for watch in watches), default=work.now.date())
    metrics = compute_metrics(home, holdings.values(), since, work.now)
    fresh = evaluate(watches, metrics.rows, load_sources(home, watches, work.now))
    return Update(
        fresh.rows[fresh.rows["date"].between(pd.Timestamp(start), pd.Timestamp(end))],
        clears=[Scope(start, end)],
        alerts=[alert for day, alert in fresh.alerts if start <= day <= end],
    )


def _resumable(
    home: Home, outdated: Mapping[int, date], watches: Sequence[Watch]
) -> Iterator[tuple[date, list[int], dict[Watch, Carried]]]:
    """Yield each pass with its stored streaks. Holdings without any are redone from the start."""
    for since, ids in passes(outdated):
        running = [watch for watch in _of(watches, ids, since) if watch.first < since]
        before = home.warehouse.read(
            BREAKER_EVALUATIONS,
            since - _LAST_ROW_WITHIN,
            since - DAY,
            {"version_id": {watch.version_id for watch in running}},
            ["version_id", "date", "streak", "unknown_days", "split_factor"],
        ).drop_duplicates("version_id", keep="last")
        last = {
            version: Carried(day.date(), *counts)
            for version, day, *counts in before.itertuples(index=False)
        }
        carried = {
            watch: last[watch.version_id]
            for watch in running
            if watch.version_id in last and last[watch.version_id].day >= watch.first
        }
        lost = {watch.instrument_id for watch in running if watch not in carried}
        yield since, [id for id in ids if id not in lost], carried
        if lost:
            yield BEGINNING, sorted(lost), {}


def _of(watches: Sequence[Watch], ids: Sequence[int], since: date) -> list[Watch]:
    wanted = set(ids)
    return [watch for watch in watches if watch.instrument_id in wanted and watch.last >= since]


def _up_to_end(work: Work, table: Table, parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [part for part in parts if len(part)] or [table.empty()]
    rows = filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)
    return rows if work.current else rows[rows["date"] <= pd.Timestamp(work.end.date())]


def _clears(work: Work, redo: Sequence[tuple[date, list[int]]]) -> list[Scope]:
    if work.everything:
        return [Scope()]
    end = None if work.current else work.end.date()
    return [Scope(since, end, {"instrument_id": ids}) for since, ids in redo if ids]


def _reviews_due(holdings: Iterable[Holding], day: date) -> Iterator[Alert]:
    for holding in holdings:
        for name, version in holding.current.items() if holding.is_open else ():
            breaker = holding.require_breaker(name)
            if not breaker.automatic and (due := holding.stale_from(name, day)) <= day:
                review = holding.last_review(name, day)
                muted = is_history(due, (review or version).recorded_at)
                yield messages.review_due(
                    holding.ticker, breaker, version.version_id, review, due, muted
                )


def _summary(rows: pd.DataFrame, watches: Sequence[Watch]) -> str | None:
    in_force = {watch.version_id for watch in watches if watch.last == date.max}
    versions = rows["version_id"].to_numpy()
    latest = rows.iloc[np.flatnonzero(np.diff(versions, append=-1))]
    counts = latest.loc[latest["version_id"].isin(in_force), "status"].value_counts().sort_index()
    listed = ", ".join(f"{count} {status}" for status, count in counts.items())
    return f"{counted(int(counts.sum()), 'automatic breaker')}: {listed}." if listed else None
