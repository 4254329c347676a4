"""The weekly report. Its key is the hypothesis and the Sunday, so no rerun can send it twice."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import numpy as np
import sqlalchemy as sa

from aftercast.home import Home
from aftercast.hypotheses import messages
from aftercast.hypotheses.latest_status import status_at, survival
from aftercast.hypotheses.rules import PENDING, RESULTS, VOID
from aftercast.hypotheses.track import check_at_or_before, time_of
from aftercast.hypotheses.trials import Trial
from aftercast.hypotheses.verdict import PROMISING
from aftercast.store.outbox import Alert
from aftercast.store.tables.outbox import outbox

KIND = "hypothesis_report"


def _midnight(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time.min, zone).astimezone(UTC)


def _sunday_after(moment: datetime, zone: tzinfo) -> date:
    today = moment.astimezone(zone).date()
    return today + timedelta(days=7 - today.isoweekday() % 7)


def next_report_time(now: datetime, zone: tzinfo) -> datetime:
    return _midnight(_sunday_after(now, zone), zone)


def weekly_reports(
    home: Home, testing: Sequence[tuple[Trial, Trial]], tried: Sequence[Trial], now: datetime
) -> list[Alert]:
    """Write the reports still owed on each (backtest, live) pair, for Sundays since it began.

    The latest has today's figures. Older ones, missed during downtime, have their own Sunday's.
    `tried` has the live phase of every hypothesis, archived ones included.
    """
    with home.ledger.read() as conn:
        raised = set(conn.scalars(sa.select(outbox.c.key).where(outbox.c.kind == KIND)))
    zone, settings, reports = home.settings.zone, home.settings.hypotheses, []
    for backtest, live in testing:
        first = _sunday_after(live.record.registered_at, zone)
        weeks = (_sunday_after(now, zone) - first).days // 7
        days = [first + timedelta(weeks=week) for week in range(weeks)]
        keys = {day: f"{KIND}:{live.record.hypothesis_id}:{day}" for day in days}
        if not (owed := [day for day in days if keys[day] not in raised]):
            continue
        history = messages.tally_text(status_at(backtest.log, check_at_or_before(now), settings))
        if backtest.caveat and not backtest.checked_through:
            history = "no prices"
        for day in owed:
            moment = now if day == days[-1] else _midnight(day, zone)
            lines = _lines(home, live, history, tried, day, moment)
            lines += _notes(live, day, moment, zone, latest=day == days[-1])
            reports.append(Alert(keys[day], KIND, "\n".join(lines)))
    return reports


def _lines(
    home: Home, live: Trial, backtest: str, tried: Sequence[Trial], day: date, moment: datetime
) -> list[str]:
    """Write a Sunday's report from what was known at `moment`."""
    zone, settings, check = home.settings.zone, home.settings.hypotheses, check_at_or_before(moment)
    status, survives = status_at(live.log, check, settings), None
    others = [t for t in tried if t is not live and t.record.registered_at <= moment]
    if status.verdict == PROMISING:
        rivals = [status_at(other.log, check, settings) for other in others]
        survives = survival([status, *rivals], settings)[0]
    context = messages.context_text(status, live.record.theory.outcome, survives, len(others) + 1)
    registered = live.record.registered_at.astimezone(zone).date()
    return [
        f"🧪 Hypothesis Test — {day}",
        f"Theory: {live.record.text}",
        f"Status: TESTING (day {(day - registered).days + 1})",
        f"✅ Confirmed: {status.confirmed}",
        f"❌ Refuted: {status.refuted}",
        f"📊 Hit rate: {messages.tally_text(status)}",
        f"Last trigger: {_last_trigger(live, check, zone)}",
        f"Verdict: {status.verdict}",
        f"Base rate: {messages.percent(status.base_rate)}",
        f"Backtest (not evidence): {backtest}",
        messages.explain_verdict(status, settings),
        *([context] if context else []),
    ]


def _last_trigger(live: Trial, as_of: int, zone: tzinfo) -> str:
    log, theory = live.log, live.record.theory
    last = int(np.searchsorted(log.check, as_of, side="right")) - 1
    if last < 0:
        return "could not tell" if live.caveat and not live.checked_through else "none yet"
    result = log.result[last] if log.check[last] + log.horizon <= as_of else PENDING
    outcome = RESULTS[result]
    if result not in (PENDING, VOID):
        outcome += f" ({theory.outcome.symbol} {log.outcome_move_pct[last]:+.1f}%)"
    day = time_of(log.check[last]).astimezone(zone).date()
    return f"{day} — {theory.trigger.symbol} {log.trigger_move_pct[last]:+.1f}% → {outcome}"


def _notes(live: Trial, day: date, moment: datetime, zone: tzinfo, latest: bool) -> list[str]:
    # The caveat describes today's prices. An older Sunday needs it only if they do not reach it.
    reached = live.checked_through is not None and live.checked_through >= moment
    notes = [f"⚠️ {live.caveat}"] if live.caveat and (latest or not reached) else []
    if (figures_from := moment.astimezone(zone).date()) != day:
        notes.append(f"Sent late, with the figures of {figures_from}.")
    if live.record.replayed:
        notes.append(f"This test is {messages.REPLAYED}.")
    return notes
