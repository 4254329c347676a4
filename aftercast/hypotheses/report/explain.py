"""Where one hypothesis event came from."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from aftercast.clock import as_utc, format_time, naive
from aftercast.errors import InputError
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.hypotheses import results
from aftercast.hypotheses.records import Hypothesis, get_hypothesis
from aftercast.hypotheses.report.event_prices import Bar, EventPrices, prices_of_events
from aftercast.hypotheses.rules.conditions import is_met
from aftercast.hypotheses.sentences.printing import (
    describe_condition,
    describe_outcome,
    describe_trigger,
    format_number,
    format_span,
)
from aftercast.hypotheses.theory import (
    Condition,
    Extreme,
    Gap,
    Level,
    Move,
    Streak,
    Theory,
    Weekday,
    symbols_of,
)
from aftercast.stats import percent_move
from aftercast.wording import counted

Event = dict[Any, Any]
_REVISED = " (the prices were revised since; `aftercast run` will use the new ones)"


def explain_event(home: Home, hypothesis_id: int, when: date | None = None) -> Explanation:
    """Explain the event triggered at a time or on a UTC date; without either, the latest."""
    record = get_hypothesis(home, hypothesis_id)
    event = _find(results.events(home, hypothesis_id), hypothesis_id, when)
    prices = prices_of_events(home, [record])(record, event["phase"], triggered_at(event))
    phase = results.status(home, hypothesis_id).set_index("phase").loc[event["phase"]].to_dict()
    return explain_from(home, record, event, prices, phase)


def triggered_at(event: Event) -> datetime:
    return as_utc(event["triggered_at"].to_pydatetime())


def explain_from(
    home: Home, record: Hypothesis, event: Event, prices: EventPrices, phase: Mapping[Any, Any]
) -> Explanation:
    """Explain an event, given its prices and its phase's row of the status."""
    theory, at, horizon = record.theory, triggered_at(event), event["settles_at"].to_pydatetime()
    steps = [_condition_step(each, theory, prices, event) for each in theory.trigger]
    if not theory.daily:
        cooldown = counted(home.settings.hypotheses.cooldown_hours, "hour")
        steps.append(
            f"No event was logged in the {cooldown} before, in the {event['phase']} phase."
        )
    entries = [prices.after("entry", symbol, 0) for symbol in symbols_of(theory.outcome)]
    if event["result"] in ("confirmed", "refuted"):
        steps += [*_outcome_steps(theory, prices, entries, event), _counted(event)]
    steps += phase_steps(event["phase"], phase)
    return Explanation(
        title=f"Hypothesis {record.hypothesis_id}, triggered at {format_time(at)}",
        record={
            "hypothesis_id": record.hypothesis_id,
            "text": record.text,
            "trigger": describe_trigger(theory),
            "outcome": describe_outcome(theory),
            "phase": event["phase"],
            "registered_at": record.registered_at,
            "replayed": record.replayed,
        },
        bars=prices.bars,
        adjustments=prices.adjustments(),
        steps=steps,
        decision=_decision(event["result"], theory, as_utc(horizon), home.now()),
    )


def _find(events: pd.DataFrame, hypothesis_id: int, when: date | None) -> Event:
    if isinstance(when, datetime):
        events = events[events["triggered_at"] == naive(when)]
    elif when is not None:
        events = events[events["triggered_at"].dt.normalize() == naive(when)]
    if events.empty:
        raise InputError(
            f"Hypothesis {hypothesis_id} has no event{' then' if when else ''}. "
            f"`aftercast hypothesis events {hypothesis_id}` lists its events."
        )
    return events.to_dict("records")[-1]


def _condition_step(condition: Condition, theory: Theory, prices: EventPrices, event: Event) -> str:
    if isinstance(condition, Weekday):
        return f"By the calendar, {describe_condition(condition, theory.daily)}."
    if isinstance(condition, Move):
        pairs = [
            (
                prices.before("lookback start", symbol, condition.span),
                prices.before("trigger", symbol, 0),
            )
            for symbol in symbols_of(condition)
        ]
        is_stored = condition is theory.headline
        move = event["trigger_move_pct"] if is_stored else prices.figure(condition)
        return f"{_arithmetic(pairs, move)}, which is {_bound(condition)}."
    prices.before("trigger", condition.symbol, 0)
    figure = prices.figure(condition)
    said = f"{describe_condition(condition, theory.daily)}: {_figure(condition, figure)}"
    if isinstance(condition, Level) and condition.crosses:
        said += f". At the check before, {_figure(condition, prices.figure(condition, back=1))}"
    return said + _REVISED * (not is_met(condition, np.array(figure))) + "."


def _figure(condition: Level | Streak | Extreme | Gap, figure: float) -> str:
    match condition:
        case Level(figure="price"):
            return f"its price was {figure:.10g}"
        case Level(figure="rsi"):
            return f"its RSI was {figure:.6f}"
        case Level():
            return f"its close was {figure:+.6f}% from that average"
        case Streak():
            return f"its streak was {counted(int(np.nan_to_num(figure)), 'day')}"
        case Extreme(direction=way, days=days):
            extreme = "highest" if way == "rises" else "lowest"
            return f"its close was {figure:+.6f}% from the {extreme} of the {days - 1} before"
        case Gap():
            return f"it opened {figure:+.6f}% from the close before"


def _outcome_steps(
    theory: Theory, prices: EventPrices, entries: list[Bar], event: Event
) -> list[str]:
    outcome, mirror, step = theory.outcome, theory.mirror, "close" if theory.daily else "hour"
    best = [prices.best(f"best {step}", outcome)] if theory.any_point else None
    exits = [prices.after("exit", symbol, outcome.span) for symbol in symbols_of(outcome)]
    pairs = list(zip(entries, best or exits, strict=True))
    steps = [f"{_arithmetic(pairs, event['outcome_move_pct'])}."]
    if mirror is None:
        return steps
    move = event["outcome_move_pct"]
    if theory.any_point:
        move = _move(entries[0], prices.best(f"mirror's best {step}", mirror))
    held, confirmed = bool(is_met(mirror, np.array(move))), event["result"] == "confirmed"
    if held == confirmed:
        meaning = f"{'Both' if held else 'Neither'} held, which says nothing of direction."
    elif held:
        meaning = "Only the mirror held, which speaks against the direction."
    else:
        meaning = "Only the outcome held, which speaks for the direction."
    verb = "is" if held else "is not"
    return [*steps, f"The mirror: {move:+.6f}% {verb} {_bound(mirror)}. {meaning}"]


def phase_steps(phase: str, row: Mapping[Any, Any]) -> list[str]:
    """Say where a phase stands, as `hypothesis status` does."""
    lines = [f"The {phase} phase is {row['verdict']}. {row['explanation']}", row["context"]]
    return [line for line in (*lines, row["caveat"]) if isinstance(line, str)]


def _move(before: Bar, after: Bar) -> float:
    first, last = (np.array(bar["price"] or np.nan) for bar in (before, after))
    return float(percent_move(first, last))


def _arithmetic(pairs: list[tuple[Bar, Bar]], move_pct: float) -> str:
    """Write a move, or one move minus a rival's, and say if the prices no longer give it."""
    moves = [_move(*pair) for pair in pairs]
    terms = [f"{b['symbol']}: ({b['price']} / {a['price']} − 1) × 100" for a, b in pairs]
    text = f"{terms[0]} = {move_pct:+.6f}%"
    if len(pairs) > 1:
        each = "; ".join(f"{t} = {move:+.6f}%" for t, move in zip(terms, moves, strict=True))
        text = f"{each}; the difference is {move_pct:+.6f}%"
    return text + _REVISED * (not abs(moves[0] - sum(moves[1:]) - move_pct) <= 1e-5)


def _bound(move: Move) -> str:
    size = format_number(move.threshold_pct)
    if move.direction in ("moves", "stays"):
        return f"{'beyond' if move.direction == 'moves' else 'within'} ±{size}%"
    return f"above {size}%" if move.direction == "rises" else f"below {-move.threshold_pct + 0:g}%"


def _counted(event: Event) -> str:
    if event["independent"]:
        return "The verdict counts it: it is at least a horizon after the last event counted."
    return "The tally counts it, but the verdict does not: it overlaps the last event counted."


def _decision(result: str, theory: Theory, horizon: datetime, now: datetime) -> str:
    outcome, start = theory.outcome, "entry" if theory.daily else "trigger"
    when = f"{format_time(horizon)}, {format_span(outcome.span, theory.daily)} after the {start}"
    if result == "pending":
        lacks = "; it waits for a trustworthy price then" if horizon <= now else ""
        return f"pending: it settles at {when}{lacks}."
    if result == "void":
        whose = " or ".join(symbols_of(outcome))
        lacks = "lacks closes up to" if theory.daily else "has no price at"
        return f"void: {whose} {lacks} {when}, although it has later ones."
    verb = "is" if result == "confirmed" else "is not"
    return f"{result}: the move {verb} {_bound(outcome)}. It was settled at {when}."
