"""The weekly report. Its key is the hypothesis and the Sunday, so no rerun can send it twice."""

from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import numpy as np

from aftercast.hypotheses.latest_status import Standing, standing_at, survival
from aftercast.hypotheses.messages import (
    REPLAYED,
    context_text,
    explain_verdict,
    percent,
    tally_text,
)
from aftercast.hypotheses.rules import PENDING, RESULTS, VOID
from aftercast.hypotheses.track import check_at_or_before, time_of
from aftercast.hypotheses.trials import Trial
from aftercast.hypotheses.verdict import PROMISING
from aftercast.settings.hypotheses import HypothesisSettings
from aftercast.store.outbox import Alert

KIND = "hypothesis_report"


def _midnight(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time.min, zone).astimezone(UTC)


def _sunday_after(moment: datetime, zone: tzinfo) -> date:
    today = moment.astimezone(zone).date()
    return today + timedelta(days=7 - today.isoweekday() % 7)


def next_report_time(now: datetime, zone: tzinfo) -> datetime:
    return _midnight(_sunday_after(now, zone), zone)


def sundays(registered_at: datetime, now: datetime, zone: tzinfo) -> list[date]:
    """The user's Sundays that have begun since the hypothesis was registered."""
    first = _sunday_after(registered_at, zone)
    weeks = (_sunday_after(now, zone) - first).days // 7
    return [first + timedelta(weeks=week) for week in range(weeks)]


def weekly_reports(
    backtest: Trial,
    live: Trial,
    tried: Sequence[Trial],
    raised: Collection[str],
    now: datetime,
    zone: tzinfo,
    settings: HypothesisSettings,
) -> list[Alert]:
    """A report for each Sunday whose key is not in `raised`.

    The latest has today's figures. Older ones, missed during downtime, have their own Sunday's.
    `tried` has the live phase of every hypothesis, this one and archived ones included.
    """
    days = sundays(live.record.registered_at, now, zone)
    keys = {day: f"{KIND}:{live.record.hypothesis_id}:{day}" for day in days}
    owed = [day for day in days if keys[day] not in raised]
    if not owed:
        return []
    times = [now if day == days[-1] else _midnight(day, zone) for day in owed]
    history = standing_at(backtest.log, check_at_or_before(now), settings)
    reports = []
    for day, moment in zip(owed, times, strict=True):
        standing = standing_at(live.log, check_at_or_before(moment), settings)
        context = _context(live, standing, tried, moment, settings)
        lines = [
            *_summary(live, standing, day, moment, zone),
            f"Base rate: {percent(standing.base_rate)}",
            f"Backtest (not evidence): {_backtest_tally(backtest, history)}",
            explain_verdict(standing, settings),
            *([context] if context else []),
            *_notes(live, day, moment, zone, latest=day == days[-1]),
        ]
        reports.append(Alert(keys[day], KIND, "\n".join(lines)))
    return reports


def _context(
    live: Trial,
    standing: Standing,
    tried: Sequence[Trial],
    moment: datetime,
    settings: HypothesisSettings,
) -> str | None:
    others = [t for t in tried if t is not live and t.record.registered_at <= moment]
    survives = None
    if standing.verdict == PROMISING:
        rivals = [standing_at(other.log, check_at_or_before(moment), settings) for other in others]
        survives = survival([standing, *rivals], settings)[0]
    return context_text(standing, live.record.theory.outcome, survives, len(others) + 1)


def _summary(
    live: Trial, standing: Standing, day: date, moment: datetime, zone: tzinfo
) -> Sequence[str]:
    registered = live.record.registered_at.astimezone(zone).date()
    return (
        f"🧪 Hypothesis Test — {day}",
        f"Theory: {live.record.text}",
        f"Status: TESTING (day {(day - registered).days + 1})",
        f"✅ Confirmed: {standing.confirmed}",
        f"❌ Refuted: {standing.refuted}",
        f"📊 Hit rate: {tally_text(standing)}",
        f"Last trigger: {_last_trigger(live, check_at_or_before(moment), zone)}",
        f"Verdict: {standing.verdict}",
    )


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


def _backtest_tally(backtest: Trial, standing: Standing) -> str:
    if backtest.caveat and not backtest.checked_through:
        return "no prices"
    return tally_text(standing)


def _notes(live: Trial, day: date, moment: datetime, zone: tzinfo, latest: bool) -> list[str]:
    # The caveat describes today's prices. An older Sunday needs it only if they do not reach it.
    reached = live.checked_through is not None and live.checked_through >= moment
    notes = [f"⚠️ {live.caveat}"] if live.caveat and (latest or not reached) else []
    if (figures_from := moment.astimezone(zone).date()) != day:
        notes.append(f"Sent late, with the figures of {figures_from}.")
    if live.record.replayed:
        notes.append(f"This test is {REPLAYED}.")
    return notes
