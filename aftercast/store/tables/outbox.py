"""What the user is to be told: alerts, the state of their delivery, and failures."""

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime, metadata

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("raised_at", UtcTime, nullable=False),
    # Printed by a command, because it could not be sent.
    sa.Column("shown", sa.Boolean, nullable=False, default=False),
    # Of a text too long for one message, so that a retry resumes instead of repeating.
    sa.Column("parts_sent", sa.Integer, nullable=False, default=0),
    sa.Column("attempts", sa.Integer, nullable=False, default=0),
    sa.Column("problem", sa.Text),
    # The times below are by the real clock.
    sa.Column("tried_at", UtcTime),
    # Until when Telegram asked not to be called.
    sa.Column("barred_until", UtcTime),
    sa.Column("sent_at", UtcTime),
)

# Assets whose last run failed. Kept here so that `status` need not load Dagster.
failures = sa.Table(
    "failures",
    metadata,
    sa.Column("asset", sa.Text, primary_key=True),
    sa.Column("failed_at", UtcTime, nullable=False),
    sa.Column("cause", sa.Text, nullable=False),
)

# Groups that became supergroups, and so changed their id.
chat_moves = sa.Table(
    "chat_moves",
    metadata,
    sa.Column("old_id", sa.Text, primary_key=True),
    sa.Column("new_id", sa.Text, nullable=False),
)

# One row: the day from which Fridays have yet to be looked at for a digest.
digest_progress = sa.Table(
    "digest_progress", metadata, sa.Column("owed_from", sa.Date, primary_key=True)
)
