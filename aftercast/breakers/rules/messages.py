"""The alerts that breakers raise. Each describes what happened, and none advises."""

import hashlib
import shlex
from collections.abc import Mapping
from datetime import date
from typing import Any

from aftercast.breakers.rules.definitions import PRICE, Breaker
from aftercast.breakers.rules.holdings import Review, Watch
from aftercast.breakers.rules.sentences import condition, value_text
from aftercast.store.outbox import REVISED_KIND, Alert, is_history
from aftercast.wording import counted, shortened

TRIGGERED = "breaker_triggered"
REVIEW_DUE = "breaker_review_due"
UNKNOWN = "breaker_unknown"
OVERRIDE_GRADED = "breaker_override_graded"

_LONGEST_NOTE = 300


def triggered(watch: Watch, day: date, value: float | str | None, muted: bool) -> Alert:
    breaker = watch.breaker
    run = f", {breaker.days} {breaker.period}s in a row" if breaker.days > 1 else ""
    reading = value_text(breaker.metric, value)
    if breaker.metric == PRICE.name:
        reading += f" per share of {watch.stated_on}"
    read = "" if reading == breaker.threshold else f" (it read {reading})"
    since = " It has not cleared since." if is_history(day, watch.recorded_at) and not muted else ""
    text = (
        f"🚨 THESIS BREAKER TRIGGERED — {watch.ticker} {breaker.id}\n"
        f"On {day}: {condition(breaker)}{run}{read}.{since}{_noted(breaker.note)}"
    )
    return Alert(f"breaker:{watch.version_id}:triggered:{day}", TRIGGERED, text, muted)


def reviewed(ticker: str, breaker: Breaker, review: Review, muted: bool) -> Alert:
    read = f" (it read {review.figure})" if review.figure else ""
    text = (
        f"🚨 THESIS BREAKER TRIGGERED — {ticker} {breaker.id}\n"
        f"Reviewed on {review.date} by {review.set_by}: {condition(breaker)}{read}."
        f"{_noted(review.note or breaker.note)}"
    )
    return Alert(f"breaker-review:{review.review_id}:triggered", TRIGGERED, text, muted)


def review_due(
    ticker: str, breaker: Breaker, version_id: int, review: Review | None, due: date, muted: bool
) -> Alert:
    last = f"Last reviewed on {review.date} ({review.status})" if review else "Never reviewed"
    text = (
        f"🗓 THESIS BREAKER REVIEW DUE — {ticker} {breaker.id}\n"
        f"Check whether {condition(breaker)}. {last}; due since {due}.\n"
        f"aftercast breaker review {shlex.join([ticker, breaker.id])} "
        "--value FIGURE, or --status OK, WATCHING or TRIGGERED"
    )
    key = f"breaker-review:{review.review_id}" if review else f"breaker:{version_id}"
    return Alert(f"{key}:due", REVIEW_DUE, text, muted)


def unknown(watch: Watch, day: date, days: int, why: str, muted: bool) -> Alert:
    text = (
        f"❓ THESIS BREAKER UNKNOWN — {watch.ticker} {watch.breaker.id}\n"
        f"As of {day} it has had no value for {counted(days, 'trading day')}, "
        f"so it could not have fired. Why: {why}"
    )
    return Alert(f"breaker:{watch.version_id}:unknown:{day}", UNKNOWN, text, muted)


def override_graded(
    ticker: str, override: Mapping[Any, Any], days: int, move: float, muted: bool
) -> Alert:
    text = (
        f"⚖️ OVERRIDE GRADED — {ticker} {override['breaker_id']}\n"
        f"You held on {override['date']} although it was triggered. "
        f"{counted(days, 'day')} on, the price "
        f"had moved {move:+z.1f}%.\nYou said: {shortened(override['rationale'], _LONGEST_NOTE)}"
    )
    return Alert(f"breaker-override:{override['override_id']}:{days}", OVERRIDE_GRADED, text, muted)


def override_revised(ticker: str, override: Mapping[Any, Any], days: int, note: str) -> Alert:
    text = (
        f"⚖️ The {days}-day grade of your override of {ticker} {override['breaker_id']} on "
        f"{override['date']} would change: {note}.\n"
        f"It stands until you replace it with `aftercast breaker rescore {ticker}`."
    )
    digest = hashlib.sha256(note.encode()).hexdigest()[:16]
    return Alert(f"breaker-override:{override['override_id']}:{days}:{digest}", REVISED_KIND, text)


def _noted(note: str) -> str:
    return f"\nYour note: {shortened(note, _LONGEST_NOTE)}" if note else ""
