"""A log of what has been outdated, from which each stage learns what to compute again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from aftercast.store.tables.core import changes, progress

# Outdates every result of every stage, as a renamed instrument does.
EVERYTHING = "everything"


@dataclass(frozen=True)
class Change:
    """Results about `subject` (an instrument's or a record's id; None for all) may differ from
    `since` on. The topic is the name of the asset that changed, such as `price_bars` or `theses`.
    """

    topic: str
    subject: int | None
    since: date


def note(conn: sa.Connection, topic: str, subject: int | None, since: date) -> None:
    note_all(conn, [Change(topic, subject, since)])


def note_all(conn: sa.Connection, noted: Sequence[Change]) -> None:
    if noted:
        conn.execute(changes.insert(), [vars(change) for change in noted])


def latest_id(conn: sa.Connection) -> int:
    return conn.scalar(sa.select(sa.func.max(changes.c.id))) or 0


def after(conn: sa.Connection, change_id: int, topics: Collection[str]) -> list[Change]:
    """Read the changes later than `change_id`: the earliest for each topic and subject."""
    query = (
        sa.select(changes.c.topic, changes.c.subject, sa.func.min(changes.c.since))
        .where(changes.c.id > change_id, changes.c.topic.in_([*topics, EVERYTHING]))
        .group_by(changes.c.topic, changes.c.subject)
    )
    return [Change(*row) for row in conn.execute(query)]


def none_after(conn: sa.Connection, change_id: int, topics: Collection[str]) -> bool:
    """Tell whether it is certain that these topics have not changed: none was noted, or pruned."""
    oldest = conn.scalar(sa.select(sa.func.min(changes.c.id))) or 0
    return oldest <= change_id + 1 and not after(conn, change_id, topics)


def prune(conn: sa.Connection) -> None:
    """Forget what every stage has seen. A stage that has yet to run computes everything anyway."""
    seen_by_all = sa.select(sa.func.min(progress.c.change_id)).scalar_subquery()
    conn.execute(changes.delete().where(changes.c.id < seen_by_all))
