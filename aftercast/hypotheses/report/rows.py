"""The events behind the report's hit rates, and what an event or a hypothesis opens onto."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aftercast.charts.prices import price_charts
from aftercast.charts.shapes import Chart, Layer
from aftercast.clock import format_time
from aftercast.drilldown import (
    Detail,
    Details,
    Key,
    ListField,
    MakeList,
    Ref,
    RowList,
    key_text,
    ref,
)
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.hypotheses import study_text
from aftercast.hypotheses.records import LIVE, PHASES, Hypothesis
from aftercast.hypotheses.report.charts import mean_path, running_hit_rate
from aftercast.hypotheses.report.event_prices import EventPrices, prices_of_events
from aftercast.hypotheses.report.explain import Event, explain_from, phase_steps, triggered_at
from aftercast.hypotheses.rules.track import DAY
from aftercast.hypotheses.studies import study_phases
from aftercast.hypotheses.theory import Move

MOST_EVENTS, MOST_HYPOTHESES = 100, 30
_EVENTS = (
    ListField("triggered_at", "Triggered", "time"),
    ListField("result", "Result", "choice"),
    ListField("trigger_move_pct", "Trigger's move", "pct", minor=True),
    ListField("outcome_move_pct", "Outcome", "pct"),
    ListField("counted", "In the verdict", "choice"),
)
_HYPOTHESES = (
    ListField("hypothesis_id", "Number", "name"),
    ListField("verdict", "Live verdict", "choice"),
    ListField("tally", "Confirmed", "name"),
    ListField("text", "Hypothesis", "text", minor=True),
)


def event_ref(event: Any) -> Ref:
    return ref("event", event.hypothesis_id, event.phase, event.triggered_at)


@dataclass
class HypothesisRows:
    home: Home
    records: Sequence[Hypothesis]
    # The rows of the hypotheses under test, and every event.
    status: pd.DataFrame
    events: pd.DataFrame

    def lists(self) -> dict[str, MakeList]:
        return {"hypotheses": self._hypotheses, "events": self._events}

    def details(self) -> dict[str, Details]:
        return {
            "event": Details(self._open_events, MOST_EVENTS),
            "hypothesis": Details(self._open_hypotheses, MOST_HYPOTHESES),
            # Only a detail links to one, so only the server makes them.
            "study": Details(self._open_studies, 0),
        }

    def hit_rate_chart(self, number: int) -> Chart | None:
        phases = self.status[self.status["hypothesis_id"] == number]
        own = [self._logs[key] for phase in PHASES if (key := (str(number), phase)) in self._logs]
        if not own or not phases["independent"].sum():
            return None
        return running_hit_rate(self.events.iloc[np.concatenate(own)], phases)

    @cached_property
    def _logs(self) -> dict[Key, Any]:
        places: dict[Any, Any] = self.events.groupby(["hypothesis_id", "phase"]).indices
        return {(str(number), phase): own for (number, phase), own in places.items()}

    @cached_property
    def _phases(self) -> dict[Key, dict[Any, Any]]:
        rows = self.status.to_dict("records")
        return {(str(row["hypothesis_id"]), row["phase"]): row for row in rows}

    @cached_property
    def _records(self) -> dict[str, Hypothesis]:
        return {str(record.hypothesis_id): record for record in self.records}

    def _hypotheses(self, key: Key) -> RowList:
        return RowList(
            "Hypotheses under test",
            "The newest come first. Only the live test is evidence.",
            _HYPOTHESES,
            self.status[self.status["phase"] == LIVE].iloc[::-1],
            lambda row: ref("hypothesis", row.hypothesis_id),
            "hypothesis status",
        )

    def _events(self, key: Key) -> RowList | None:
        if (phase := self._phases.get(key)) is None:
            return None
        events = self.events.iloc[self._logs.get(key, [])[::-1]]
        settled = events["result"].isin(["confirmed", "refuted"])
        counted = np.where(settled, np.where(events["independent"], "yes", "overlaps"), "no")
        counted = np.where(events["result"] == "pending", "not yet", counted)
        return RowList(
            f"Hypothesis {key[0]}: {key[1]} events",
            f"Read as: {phase['reading']}. {phase['tally']} were confirmed. {phase['explanation']} "
            "The newest come first.",
            _EVENTS,
            events.assign(counted=counted),
            event_ref,
            f"hypothesis events {key[0]} --phase {key[1]}",
        )

    def _find_events(self, keys: Sequence[Key]) -> Iterator[tuple[Key, Event]]:
        for log in dict.fromkeys(key[:2] for key in keys if key[:2] in self._phases):
            events = self.events.iloc[self._logs.get(log, [])]
            times = [key[2] for key in keys if key[:2] == log and len(key) == 3]
            wanted = pd.to_datetime(times, format="ISO8601", errors="coerce", utc=True)
            found = events[events["triggered_at"].isin(wanted.tz_localize(None))]
            yield from (((*log, key_text(e["triggered_at"])), e) for e in found.to_dict("records"))

    def _open_events(self, keys: Sequence[Key]) -> dict[Key, Detail]:
        events, details = dict(self._find_events(keys)), {}
        look_up = prices_of_events(self.home, [self._records[n] for n in {k[0] for k in events}])
        for key, event in events.items():
            record, at = self._records[key[0]], triggered_at(event)
            prices = look_up(record, event["phase"], at)
            told = explain_from(self.home, record, event, prices, self._phases[key[:2]])
            command = f"explain event {key[0]} {format_time(at)}"
            details[key] = Detail(told.title, told, _event_charts(record, event, prices), command)
        return details

    def _open_hypotheses(self, keys: Sequence[Key]) -> dict[Key, Detail]:
        details = {}
        for key in (key for key in keys if (*key, LIVE) in self._phases):
            live, chart = self._phases[*key, LIVE], self.hit_rate_chart(int(key[0]))
            steps = [line for p in PHASES[::-1] for line in phase_steps(p, self._phases[*key, p])]
            record = {name: live[name] for name in ("text", "reading", "registered_at", "replayed")}
            links = [
                *((f"{p.capitalize()} events", ref("events", *key, p)) for p in PHASES),
                *((f"Behind the {p} hit rate", ref("study", *key, p)) for p in PHASES),
            ]
            told = Explanation(f"Hypothesis {key[0]}", record, [], [], steps[1:], steps[0])
            charts, command = [chart] if chart else [], f"hypothesis show {key[0]}"
            details[key] = Detail(told.title, told, charts, command, links)
        return details

    def _open_studies(self, keys: Sequence[Key]) -> dict[Key, Detail]:
        details = {}
        for key in (key for key in keys if key in self._phases):
            record, (whole,) = self._records[key[0]], self._open_hypotheses([key[:1]]).values()
            found = study_phases(self.home, [record], [(record.hypothesis_id, key[1])]).values()
            rules = self.home.settings.hypotheses
            steps = [line for each in found for line in study_text.sentences(each, rules)]
            decision = " ".join(phase_steps(key[1], self._phases[key]))
            told = replace(whole.explanation, steps=steps, decision=decision)
            title = f"Hypothesis {key[0]}: behind the {key[1]} hit rate"
            details[key] = Detail(title, told, list(map(mean_path, found)), whole.command)
        return details


def _event_charts(record: Hypothesis, event: Event, prices: EventPrices) -> list[Chart]:
    """Chart each symbol from before the trigger's longest move until the outcome's horizon."""
    theory, charts = record.theory, []
    spans = [each.span for each in theory.trigger if isinstance(each, Move)]
    before = max([10 if theory.daily else 24, *spans])
    marks = {"trigger": event["triggered_at"], "horizon": event["settles_at"]}
    for symbol in theory.symbols:
        times, path = prices.around(symbol, before, theory.outcome.span)
        description = f"{symbol}, {'at each close' if theory.daily else 'by the hour'}."
        charts += price_charts(description, [Layer("ink", times / DAY, path)], marks=marks)
    return charts
