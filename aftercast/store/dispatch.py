"""The sender's side of the outbox: what is waiting, and what became of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from aftercast.store.ledger import batches, upsert
from aftercast.store.tables.outbox import chat_moves, outbox

STATES = ("queued", "sent", "muted", "failed")
PUBLIC_FIELDS = ("key", "kind", "state", "text", "raised_at", "sent_at", "problem")


@dataclass(frozen=True)
class Queued:
    id: int
    kind: str
    text: str
    shown: bool
    parts_sent: int
    attempts: int
    problem: str | None
    tried_at: datetime | None
    barred_until: datetime | None


def queued(conn: sa.Connection) -> list[Queued]:
    """Read the queued alerts, oldest first."""
    columns = (outbox.c[field.name] for field in fields(Queued))
    query = sa.select(*columns).where(outbox.c.state == "queued").order_by(outbox.c.id)
    return [Queued(*row) for row in conn.execute(query)]


def mark(conn: sa.Connection, alerts: Sequence[Queued], **values: Any) -> None:
    for ids in batches([alert.id for alert in alerts]):
        conn.execute(outbox.update().where(outbox.c.id.in_(ids)).values(values))


def requeue_failed(conn: sa.Connection) -> int:
    again = outbox.update().where(outbox.c.state == "failed")
    return conn.execute(again.values(state="queued", attempts=0, problem=None)).rowcount


def listed(
    conn: sa.Connection, states: Collection[str] = STATES, kind: str | None = None
) -> list[dict[str, Any]]:
    query = sa.select(*(outbox.c[name] for name in PUBLIC_FIELDS)).where(outbox.c.state.in_(states))
    if kind:
        query = query.where(outbox.c.kind == kind)
    return [dict(row) for row in conn.execute(query.order_by(outbox.c.id)).mappings()]


def count_by_state(conn: sa.Connection) -> dict[str, int]:
    counts = conn.execute(sa.select(outbox.c.state, sa.func.count()).group_by(outbox.c.state))
    return dict.fromkeys(STATES, 0) | {row[0]: row[1] for row in counts}


def latest_problem(conn: sa.Connection) -> str | None:
    """Say why the alert that was last tried, of those still undelivered, did not go."""
    undelivered = outbox.c.state.in_(("queued", "failed")) & outbox.c.problem.is_not(None)
    query = sa.select(outbox.c.problem).where(undelivered).order_by(outbox.c.tried_at.desc())
    problem: str | None = conn.scalar(query.limit(1))
    return problem


def record_chat_move(conn: sa.Connection, old_id: str, new_id: str) -> None:
    upsert(conn, chat_moves, old_id=old_id, new_id=new_id)


def current_chat(conn: sa.Connection, chat_id: str) -> str:
    moved = sa.select(chat_moves.c.new_id).where(chat_moves.c.old_id == chat_id)
    return conn.scalar(moved) or chat_id
