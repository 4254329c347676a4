"""Hypotheses in the weekly review: the live events that fired or settled, and the verdicts."""

from collections import Counter
from datetime import tzinfo
from typing import Any

import pandas as pd

from aftercast.clock import as_utc, naive
from aftercast.drilldown import ref
from aftercast.home import Home
from aftercast.hypotheses import messages
from aftercast.hypotheses.records import LIVE, Hypothesis, load_hypotheses
from aftercast.hypotheses.report.rows import event_ref
from aftercast.hypotheses.rules.verdict import INCONCLUSIVE
from aftercast.hypotheses.sentences.printing import describe_outcome, format_span
from aftercast.hypotheses.theory import Move
from aftercast.hypotheses.trials import Trial, event_rows, judge_together, run_trials
from aftercast.weekly import Listing, WeekItem, WeekPart, WeekScope
from aftercast.wording import counted, first_few

MOST_CAVEATS = 4
_EVENT = {"subject": "hypothesis", "status": "result", "move_pct": "outcome", "text": "trigger"}
_VERDICT = {"subject": "hypothesis", "status": "verdict", "text": "live record"}


def week_part(home: Home, scope: WeekScope) -> WeekPart:
    """Run the trials up to the week's end, since the stored ones may know what came after it."""
    records = {record.hypothesis_id: record for record in load_hypotheses(home)}
    if not any(record.prices_until(scope.end) > scope.start for record in records.values()):
        return WeekPart()
    tried = [t for t in run_trials(home, list(records.values()), scope.end) if t.phase == LIVE]
    running = [trial for trial in tried if trial.record.prices_until(scope.end) > scope.start]
    events, start = event_rows(running), naive(scope.start)
    fired = events[events["triggered_at"] > start]
    settled = events[(events["settles_at"] > start) & (events["result"] != "pending")]
    verdicts = _verdicts(home, tried, scope)
    summary = [_fired_line(fired)]
    if len(settled):
        summary.append(f"Settled: {_counts(sorted(settled['result']))}")
    if verdicts:
        summary.append(f"Live verdicts: {_counts([str(item.status) for item in verdicts])}")
    if replayed := [str(t.record.hypothesis_id) for t in running if t.record.replayed]:
        summary.append(f"{_named(replayed)}: {messages.REPLAYED}")

    def items(rows: pd.DataFrame, day: str) -> list[WeekItem]:
        listed: list[Any] = list(rows.sort_values(day, kind="stable").itertuples())
        return [_item(row, records[row.hypothesis_id], day, home.settings.zone) for row in listed]

    earlier = items(settled[settled["triggered_at"] <= start], "settles_at")
    listings = [
        Listing("fired", "Fired", _dated("fired"), items(fired, "triggered_at")),
        Listing("settled", "Fired earlier, and settled", _dated("settled"), earlier),
        Listing("verdict", "Under test", _VERDICT, verdicts),
    ]
    return WeekPart(summary, listings, _caveats(running), eventful=bool(len(fired) or len(settled)))


def _dated(heading: str) -> dict[str, str]:
    return {"date": heading, **_EVENT}


def _named(numbers: list[str]) -> str:
    return f"{'Hypothesis' if len(numbers) == 1 else 'Hypotheses'} {first_few(numbers)}"


def _counts(words: list[str]) -> str:
    return ", ".join(f"{count:,} {word}" for word, count in Counter(words).items())


def _fired_line(fired: pd.DataFrame) -> str:
    whose = [str(number) for number in fired["hypothesis_id"].unique()]
    return f"Fired: {counted(len(fired), 'time')}" + (f" ({_named(whose).lower()})" * bool(whose))


def _item(event: Any, record: Hypothesis, day: str, zone: tzinfo) -> WeekItem:
    theory = record.theory
    moved = messages.move_text(theory.headline, event.trigger_move_pct)
    if isinstance(theory.headline, Move):
        moved += f" in {format_span(theory.headline.span, theory.daily)}"
    text = f"{moved}; tested: {describe_outcome(theory)}"
    local = as_utc(getattr(event, day).to_pydatetime()).astimezone(zone).date()
    number = str(record.hypothesis_id)
    return WeekItem(
        number, local, event.result, event.outcome_move_pct, text=text, opens=event_ref(event)
    )


def _verdicts(home: Home, tried: list[Trial], scope: WeekScope) -> list[WeekItem]:
    """List the hypotheses under test, those with a verdict first."""
    judged, items = judge_together(home, tried, scope.end).by_number, []
    for trial in (trial for trial in tried if trial.record.hypothesis_id in judged):
        status, survives = judged[trial.record.hypothesis_id]
        if trial.record.state == "testing":
            verdict = status.verdict + " (may be luck)" * (survives is False)
            record = (
                f"{messages.tally_text(status)}, base rate {messages.percent(status.base_rate)}"
            )
            text = f"{record}: {trial.record.text}"
            number = str(trial.record.hypothesis_id)
            items.append(
                WeekItem(number, status=verdict, text=text, opens=ref("hypothesis", number))
            )
    return sorted(items, key=lambda item: item.status == INCONCLUSIVE)


def _caveats(running: list[Trial]) -> list[str]:
    whose: dict[str, list[str]] = {}
    for trial in running:
        if trial.caveat:
            whose.setdefault(trial.caveat, []).append(str(trial.record.hypothesis_id))
    causes = list(whose.items())
    lines = [
        f"{_named(numbers)} could not be fully checked. {caveat}"
        for caveat, numbers in causes[:MOST_CAVEATS]
    ]
    if rest := [number for _, numbers in causes[MOST_CAVEATS:] for number in numbers]:
        lines.append(f"{_named(rest)} could not either: see `aftercast hypothesis status`.")
    return lines
