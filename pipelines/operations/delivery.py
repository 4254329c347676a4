"""Sending the outbox to Telegram, at least once.

One sender works at a time, under a lock that dies with its process. An alert is marked `sent`
only after Telegram's `ok`, so it can arrive twice only if that `ok` is lost on its way here.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from aftercast.clock import backoff, real_now
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.store import dispatch
from aftercast.store.dispatch import Queued
from aftercast.store.locks import Busy
from aftercast.wording import counted
from pipelines.operations.trouble import alert_on_dead_feeds, alert_on_failed_assets
from resources.http import Patience
from resources.telegram.bot import (
    MESSAGE_LIMIT,
    NOT_SET_UP,
    Connect,
    Telegram,
    TelegramDown,
    TelegramRefused,
    is_set_up,
    length,
    split_message,
)

LOCK = "delivery"

_DIVIDER = "\n\n———\n\n"
_ROOM_FOR_HEADING = 100
# Dagster gives a sensor a minute.
_TICK_SECONDS = 25.0
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 10, 600
# After this many tries the fault may be the alert's own, so the others go first.
_TRIES_IN_FRONT = 5


@dataclass
class Delivery:
    sent: int = 0
    failed: int = 0
    queued: int = 0
    # Why any failed or are still queued, with the fix.
    problem: str | None = None
    # Alerts that are still queued and that no command has shown yet.
    unsent_texts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class OutgoingMessage:
    text: str
    alerts: Sequence[Queued]
    parts_sent: int = 0


def deliver(home: Home) -> Delivery:
    """Send what is queued, and hand back for showing whatever could not go."""
    # What the sensors watch for, for people who run from cron.
    alert_on_dead_feeds(home)
    if is_set_up(home):
        alert_on_failed_assets(home)
    with home.lock(LOCK):
        delivery = _send_queue(home, Telegram.of, Patience.of(home), deadline=float("inf"))
        unshown = [alert for alert in _queue(home) if not alert.shown]
        _mark(home, unshown, shown=True)
    return replace(delivery, unsent_texts=[alert.text for alert in unshown])


def deliver_on_tick(home: Home, connect: Connect = Telegram.of) -> Delivery:
    """Send what is queued, for a sensor: without waiting, and backing off from tick to tick."""
    try:
        with home.lock(LOCK, wait=False):
            queue = _queue(home)
            if any(_is_resting(alert, real_now()) for alert in queue[:1]):
                return Delivery(queued=len(queue), problem=queue[0].problem)
            patience = replace(Patience.of(home), attempts=1, longest_wait=0.0)
            return _send_queue(home, connect, patience, time.monotonic() + _TICK_SECONDS)
    except Busy:
        return Delivery(problem="Another process is delivering.")


def retry_failed(home: Home) -> Delivery:
    with home.ledger.write() as conn:
        dispatch.requeue_failed(conn)
    return deliver(home)


def send_test(home: Home) -> None:
    """Send a message that bypasses the outbox, and raise if it does not arrive."""
    telegram = Telegram.of(home)
    if telegram is None:
        raise AftercastError(NOT_SET_UP)
    with telegram:
        telegram.send("✅ Aftercast can reach you here.")


def apply_mutes(home: Home) -> list[Queued]:
    """Take alerts of muted kinds out of the queue, and return the rest."""
    with home.ledger.read() as conn:
        queue = dispatch.queued(conn)
    muted = home.settings.alerts.muted_kinds
    _mark(home, [alert for alert in queue if alert.kind in muted], state="muted")
    return [alert for alert in queue if alert.kind not in muted]


def compose(queue: Sequence[Queued], gather_above: int) -> list[OutgoingMessage]:
    """Make a message of each alert or, if they are many, as few catch-up messages as will do."""
    if len(queue) <= gather_above:
        return [OutgoingMessage(alert.text, [alert], alert.parts_sent) for alert in queue]
    room = MESSAGE_LIMIT - _ROOM_FOR_HEADING
    alone: list[OutgoingMessage] = []
    groups: list[list[Queued]] = []
    used = room
    for alert in queue:
        size = length(_DIVIDER + alert.text)
        if size > room:
            alone.append(OutgoingMessage(alert.text, [alert], alert.parts_sent))
            continue
        if used + size > room:
            groups.append([])
            used = 0
        groups[-1].append(alert)
        used += size
    heading = f"📬 CATCH-UP — {counted(len(queue) - len(alone), 'alert')}"
    gathered = []
    for number, group in enumerate(groups, 1):
        part = f" (part {number} of {len(groups)})" if len(groups) > 1 else ""
        gathered.append(
            OutgoingMessage(_DIVIDER.join([heading + part, *(a.text for a in group)]), group)
        )
    return gathered + alone


def _queue(home: Home) -> list[Queued]:
    """List the alerts to send, with those that keep failing last."""
    return sorted(apply_mutes(home), key=lambda a: max(a.attempts - _TRIES_IN_FRONT + 1, 0))


def _is_resting(alert: Queued, now: datetime) -> bool:
    if not (alert.attempts and alert.tried_at):
        return False
    rest = timedelta(seconds=backoff(alert.attempts, _FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS))
    return bool(alert.tried_at <= now < alert.tried_at + rest)


def _seconds_barred(queue: Sequence[Queued], now: datetime) -> float:
    # A try that is dated after now was timed by a clock that has since stepped back.
    ends = (a.barred_until for a in queue if a.barred_until and a.tried_at and a.tried_at <= now)
    return max((max(ends, default=now) - now).total_seconds(), 0.0)


def _send_queue(home: Home, connect: Connect, patience: Patience, deadline: float) -> Delivery:
    queue = _queue(home)
    delivery = Delivery(queued=len(queue))
    if not queue:
        return delivery
    telegram = connect(home, patience)
    if telegram is None:
        return replace(delivery, problem=NOT_SET_UP)
    barred = _seconds_barred(queue, real_now())
    if barred > patience.longest_wait:
        pause = counted(round(barred), "second")
        return replace(delivery, problem=f"Telegram asked for a pause: {pause} more.")
    time.sleep(barred)
    with telegram:
        for message in compose(queue, home.settings.alerts.gather_above):
            if time.monotonic() > deadline or not _attempt(home, telegram, message, delivery):
                break
    return replace(delivery, queued=len(queue) - delivery.sent - delivery.failed)


def _attempt(home: Home, telegram: Telegram, message: OutgoingMessage, delivery: Delivery) -> bool:
    """Send one message and record the outcome. Return False if Telegram is down."""
    alerts = message.alerts
    parts = split_message(message.text)
    try:
        for number in range(message.parts_sent, len(parts)):
            telegram.send(parts[number])
            if number + 1 < len(parts):
                _mark(home, alerts, parts_sent=number + 1)
    except TelegramRefused as refused:
        delivery.failed += len(alerts)
        delivery.problem = str(refused)
        _mark(home, alerts, state="failed", problem=str(refused), tried_at=real_now())
    except TelegramDown as down:
        delivery.problem = str(down)
        now, attempts = real_now(), max(alert.attempts for alert in alerts) + 1
        until = now + timedelta(seconds=down.wait)
        _mark(home, alerts, attempts=attempts, problem=str(down), tried_at=now, barred_until=until)
        return False
    else:
        delivery.sent += len(alerts)
        _mark(home, alerts, state="sent", problem=None, sent_at=real_now())
    return True


def _mark(home: Home, alerts: Sequence[Queued], **values: Any) -> None:
    if alerts:
        with home.ledger.write() as conn:
            dispatch.mark(conn, alerts, **values)
