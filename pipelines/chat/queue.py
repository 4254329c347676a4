"""Commands in the ledger, from the moment they are fetched until their reply has gone."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from aftercast.clock import real_now
from aftercast.home import Home
from aftercast.store.tables.chat import chat_messages, chat_questions

NEW, ANSWERED, BACKTESTING, DONE = "new", "answered", "backtesting", "done"
# Telegram repeats an update for a day at most, and may reuse its id after a quiet week.
KEPT_FOR = timedelta(days=3)
ANSWER_WITHIN = timedelta(minutes=30)


@dataclass(frozen=True)
class Incoming:
    update_id: int
    user_id: int
    text: str
    in_group: bool
    sent_at: datetime


@dataclass(frozen=True)
class ChatMessage(Incoming):
    id: int
    attempts: int
    reply: str | None
    backtest_of: int | None
    barred_until: datetime | None


@dataclass(frozen=True)
class Question:
    """Whether to reset this hypothesis or, without one, which."""

    hypothesis_id: int | None = None


@dataclass(frozen=True)
class ChatReply:
    # None: the message was not meant for the bot, and changes nothing.
    text: str | None
    question: Question | None = None
    backtest_of: int | None = None


def keep(home: Home, bot_id: str, incoming: Sequence[Incoming]) -> None:
    """Queue the messages that have not been seen before."""
    now, columns = real_now(), chat_messages.c
    with home.ledger.write() as conn:
        old = (columns.state == DONE) & (columns.received_at < now - KEPT_FOR)
        conn.execute(chat_messages.delete().where(old))
        seen = set(conn.scalars(sa.select(columns.update_id).where(columns.bot_id == bot_id)))
        start = {"bot_id": bot_id, "state": NEW, "attempts": 0, "received_at": now}
        for message in incoming:
            if message.update_id not in seen:
                seen.add(message.update_id)
                conn.execute(chat_messages.insert().values(**vars(message), **start))


def in_state(home: Home, state: str) -> list[ChatMessage]:
    """List the messages in this state, oldest first."""
    query = sa.select(*(chat_messages.c[field.name] for field in fields(ChatMessage)))
    query = query.where(chat_messages.c.state == state).order_by(chat_messages.c.id)
    with home.ledger.read() as conn:
        return [ChatMessage(*row) for row in conn.execute(query)]


def mark(home: Home, message: ChatMessage, **values: Any) -> None:
    with home.ledger.write() as conn:
        _mark(conn, message, **values)


def open_question(home: Home, message: ChatMessage) -> Question | None:
    """Find the question that a message answers, if its sender has one open.

    It must come soon after the question, or after the command that led to the question. Those two
    can be hours apart, when Aftercast was down in between.
    """
    with home.ledger.read() as conn:
        row = conn.execute(chat_questions.select().filter_by(user_id=message.user_id)).first()
    starts = (row.requested_at, row.asked_at) if row else ()
    if row and any(start <= message.sent_at <= start + ANSWER_WITHIN for start in starts):
        return Question(row.hypothesis_id)
    return None


def record_answer(home: Home, message: ChatMessage, answer: ChatReply) -> None:
    """Store the reply, and the question that it asks, in one transaction."""
    with home.ledger.write() as conn:
        if answer.text is None:
            _mark(conn, message, state=DONE, text="")
            return
        _mark(conn, message, state=ANSWERED, reply=answer.text, backtest_of=answer.backtest_of)
        conn.execute(chat_questions.delete().filter_by(user_id=message.user_id))
        if answer.question:
            times = {"requested_at": message.sent_at, "asked_at": real_now()}
            asked = {"user_id": message.user_id, **times, **vars(answer.question)}
            conn.execute(chat_questions.insert().values(asked))


def _mark(conn: sa.Connection, message: ChatMessage, **values: Any) -> None:
    conn.execute(chat_messages.update().where(chat_messages.c.id == message.id).values(values))
