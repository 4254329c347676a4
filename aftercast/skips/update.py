"""The stages `due_skips` and `counterfactuals`: read, call the rules, hand back an update."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, cast

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import as_utc, naive
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.market.instruments import describe
from aftercast.skips import alerts, messages, revisions, selection
from aftercast.skips import kept_bars as evidence
from aftercast.skips.grading import grade
from aftercast.skips.records import IS_CONFIRMED, TOPIC
from aftercast.skips.results import as_counterfactuals, as_scored
from aftercast.skips.schemas import DUE_SKIPS
from aftercast.store.frames import insert_frame, is_among
from aftercast.store.ledger import batches
from aftercast.store.outbox import Alert, unraised
from aftercast.store.tables.market import coverage, symbols
from aftercast.store.tables.outbox import outbox
from aftercast.store.tables.skips import skip_evidence, skip_results, skips, unscored_skips
from aftercast.windows.bars import due_times
from aftercast.windows.benchmark import benchmark_of
from aftercast.windows.grading import in_parts, with_excess
from aftercast.wording import counted

MOST_WARNINGS = 5


def update_due_skips(home: Home, work: Work) -> Update:
    with home.ledger.read() as conn:
        records = _with_due_at(conn, selection.read_expiries(conn, work))
        voided = selection.voided_rows(conn, work)
    due = records["due_at"] <= naive(work.now)
    wake_at = None if due.all() else as_utc(records.loc[~due, "due_at"].min().to_pydatetime())
    return Update(records[due].rename(columns={"date": "skip_date"}), voided, wake_at=wake_at)


def update_counterfactuals(home: Home, work: Work) -> Update:
    with home.ledger.read() as conn:
        unscored = _worklist(home, conn, work)
        final = selection.read_final(conn, selection.in_partitions(work))
        lacking = selection.read_final(conn, *_may_get_excess(work))
        voided = selection.voided_rows(conn, work)
        confirmed = selection.read_final(conn, *_newly_confirmed(work))
        touched = final if work.everything else revisions.read_affected(conn, work.changes)

    touched = pd.concat([touched, confirmed]).drop_duplicates("id", ignore_index=True)
    revised = revisions.check_revisions(home, touched, work.now)
    scored, rest, bars = _grade_in_parts(home, unscored, work.now)
    del unscored, touched
    filled = with_excess(home, lacking, work.now).dropna(subset="excess_move_pct")

    # A skip that stays `no_data` is news once; one that is pending is still owed.
    status = rest["status"].astype("str")
    stuck = rest[(status == "pending") | ((status != "open") & (status != rest["last_status"]))]
    raised, digest = _alerts(home, work.now, scored, confirmed, rest, stuck)
    pending = rest[status == "pending"]
    final = final[~is_among(final["skip_id"], filled["skip_id"])]
    rows = [rest, scored, *map(as_scored, (final, filled))]
    doubtful = scored[scored["price_doubtful"]]
    write_results = _ledger_writes(home, work.now, bars, scored, rest, filled)

    def write(conn: sa.Connection) -> None:
        write_results(conn)
        revised.store(conn)

    return Update(
        pd.concat(map(as_counterfactuals, rows)),
        voided,
        alerts=[*raised, *revised.alerts, *digest],
        ledger=write,
        summary=f"Scored {counted(len(scored), 'skip')}." if len(scored) else None,
        warnings=[
            *([messages.unscored_line(stuck)] if len(stuck) else []),
            *[alert.text for alert in raised if alert.kind == alerts.CHECK_KIND][:MOST_WARNINGS],
            *(alert.text for alert in revised.alerts),
            *map(messages.doubtful_skip, doubtful.head(MOST_WARNINGS).itertuples()),
            *([messages.doubtful_line(doubtful)] if len(doubtful) > MOST_WARNINGS else []),
        ],
        waiting=messages.unscored_line(pending) if len(pending) else None,
        metadata={"scored": len(scored), "pending": len(pending)},
    )


def _grade_in_parts(
    home: Home, unscored: pd.DataFrame, now: datetime
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, bytes]]:
    """The skips that were scored, the rest, and the bars to keep by their `evidence_id`."""
    scored_parts, other_parts, bars = [], [], dict[str, bytes]()
    for part in in_parts(unscored):
        graded, book = grade(home, part, now)
        is_scored = graded["status"] == "scored"
        scored = graded[is_scored]
        packed = evidence.pack(book, scored)
        bars |= dict(packed.values())
        of_instrument: dict[str, dict[int, str | None]] = {
            "benchmark": {
                one.id: benchmark_of(one.symbol, home.settings) for one in book.instruments.values()
            },
            "evidence_id": {instrument_id: pair[0] for instrument_id, pair in packed.items()},
        }
        for name, values in of_instrument.items():
            scored[name] = scored["instrument_id"].map(values).astype("str")
        scored_parts.append(with_excess(home, scored, now))
        other_parts.append(graded[~is_scored])
    return pd.concat(scored_parts), pd.concat(other_parts), bars


def _with_due_at(conn: sa.Connection, records: pd.DataFrame) -> pd.DataFrame:
    ids, expiry = records["instrument_id"].to_numpy(), as_days(records["expiry"])
    return records.assign(due_at=due_times(describe(conn), ids, expiry))


def _worklist(home: Home, conn: sa.Connection, work: Work) -> pd.DataFrame:
    """Unscored skips that `due_skips` lists, and the open ones, whose prices are checked early."""
    unscored = _with_due_at(conn, selection.read_unscored(conn, work))
    is_open = unscored["due_at"] > naive(work.now)
    due = unscored[~is_open]
    if due.empty:
        return unscored
    first, last = due["expiry"].min().date(), due["expiry"].max().date()
    listed = home.warehouse.read(DUE_SKIPS, first, last, columns=["skip_id"], conn=conn)
    return unscored[is_open | is_among(unscored["skip_id"], listed["skip_id"])]


def _may_get_excess(work: Work) -> list[selection.Condition]:
    priced = sa.select(symbols.c.symbol).join_from(
        symbols, coverage, symbols.c.instrument_id == coverage.c.instrument_id
    )
    priced = priced.where(coverage.c.first.is_not(None), coverage.c.state != "unknown")
    conditions = [selection.LACKS_EXCESS, skip_results.c.benchmark.in_(priced)]
    return conditions if work.current else [*conditions, selection.in_partitions(work)]


def _newly_confirmed(work: Work) -> list[selection.Condition]:
    since = work.since(TOPIC)
    return [IS_CONFIRMED, skips.c.expiry >= since] if since else [sa.false()]


def _alerts(
    home: Home,
    now: datetime,
    scored: pd.DataFrame,
    confirmed: pd.DataFrame,
    rest: pd.DataFrame,
    stuck: pd.DataFrame,
) -> tuple[list[Alert], list[Alert]]:
    """The new alerts, and the digest if one is owed."""
    day = now.astimezone(home.settings.zone).date()
    prefix = f"{alerts.DIGEST_KIND}:{day}"
    with home.ledger.read() as conn:
        results: list[Alert] = []
        news = pd.concat([scored[~scored["price_doubtful"]], confirmed], ignore_index=True)
        if len(news):
            undoubted = skip_results.c.price_doubt.is_(None) | IS_CONFIRMED
            earlier = selection.read_final(conn, _in_weeks_of(news), undoubted)
            earlier = earlier[~is_among(earlier["skip_id"], confirmed["skip_id"])]
            enough = home.settings.skips.weekly_alert_count
            patterns = alerts.weekly_patterns(news, earlier, enough)
            results = unraised(conn, [*alerts.extreme_winners(news), *patterns])
        checks = unraised(conn, list(alerts.doubtful_skips(rest)))
        today = sa.select(outbox.c.key).where(outbox.c.key.between(prefix, f"{prefix}z"))
        told_of_unscored = any(key.endswith(":unscored") for key in conn.scalars(today))
        first_result = (conn.scalar(sa.select(sa.func.max(skip_results.c.id))) or 0) + 1
    if scored.empty and (stuck.empty or told_of_unscored):
        return [*results, *checks], []
    key = f"{prefix}:{first_result if len(scored) else 0}{':unscored' if len(stuck) else ''}"
    muted = sum(alert.muted for alert in results)
    text = messages.digest(day, scored, stuck, len(results) - muted, muted)
    return [*results, *checks], [Alert(key, alerts.DIGEST_KIND, text)]


def _in_weeks_of(scored: pd.DataFrame) -> selection.Condition:
    mondays = scored["expiry"] - pd.to_timedelta(scored["expiry"].dt.day_of_week, unit="D")
    days = [monday + timedelta(days=n) for monday in set(mondays.dt.date) for n in range(7)]
    return skips.c.expiry.in_(days)


def _ledger_writes(
    home: Home,
    now: datetime,
    bars: dict[str, bytes],
    scored: pd.DataFrame,
    rest: pd.DataFrame,
    filled: pd.DataFrame,
) -> Callable[[sa.Connection], None]:
    results = scored.assign(
        thresholds=home.settings.skips.thresholds.model_dump_json(),
        scored_at=naive(now),
        price_doubt=scored["detail"],
    ).astype({"window_days": "int64", "outcome_class": "str"})
    changed = rest[rest["status"].astype("str") != rest["last_status"]]
    excess = filled[["id", "benchmark_start", "benchmark_end", "excess_move_pct"]]

    def write(conn: sa.Connection) -> None:
        for ids in batches(list(bars)):
            stored = sa.select(skip_evidence.c.evidence_id)
            kept = set(conn.scalars(stored.where(skip_evidence.c.evidence_id.in_(ids))))
            if new := [{"evidence_id": key, "bars": bars[key]} for key in ids if key not in kept]:
                conn.execute(skip_evidence.insert(), new)
        insert_frame(conn, skip_results, results)
        for ids in batches(scored["skip_id"].tolist()):
            conn.execute(unscored_skips.delete().where(unscored_skips.c.skip_id.in_(ids)))
        for status, members in changed.groupby("status")["skip_id"]:
            for ids in batches(members.tolist()):
                these = unscored_skips.c.skip_id.in_(ids)
                conn.execute(unscored_skips.update().where(these).values(status=status))
        if len(excess):
            this = skip_results.c.id == sa.bindparam("result")
            rows = excess.rename(columns={"id": "result"}).to_dict("records")
            conn.execute(skip_results.update().where(this), cast("list[dict[str, Any]]", rows))

    return write
