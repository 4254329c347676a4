"""The store's own bookkeeping."""

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime, metadata

store_format = sa.Table("store_format", metadata, sa.Column("version", sa.Integer, nullable=False))

manifest = sa.Table(
    "manifest",
    metadata,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("period", sa.Text, primary_key=True),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("rows", sa.BigInteger, nullable=False),
    sa.Column("sha256", sa.Text, nullable=False),
)

changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("topic", sa.Text, nullable=False),
    sa.Column("subject", sa.Integer),
    sa.Column("since", sa.Date, nullable=False),
    # Stages remember the last id they saw, so an id must not be reused after pruning.
    sqlite_autoincrement=True,
)

progress = sa.Table(
    "progress",
    metadata,
    sa.Column("stage", sa.Text, primary_key=True),
    sa.Column("first", UtcTime, nullable=False),
    sa.Column("through", UtcTime, nullable=False),
    sa.Column("change_id", sa.Integer),
    sa.Column("fingerprint", sa.Text),
    sa.Column("wake_at", UtcTime),
    sa.Column("waiting", sa.Text),
    sa.Column("ran_at", UtcTime, nullable=False),
)

feed_health = sa.Table(
    "feed_health",
    metadata,
    sa.Column("feed", sa.Text, primary_key=True),
    sa.Column("checked_at", UtcTime, nullable=False),
    # Both null if it answered for any symbol.
    sa.Column("down_since", UtcTime),
    sa.Column("problem", sa.Text),
    # How many symbols were wanted of it, and for how many of them it gave no answer.
    sa.Column("symbols", sa.Integer),
    sa.Column("unanswered", sa.Integer),
)

# The last Retry-After of each feed: when it ends by Aftercast's clock, and by the real one.
feed_pauses = sa.Table(
    "feed_pauses",
    metadata,
    sa.Column("feed", sa.Text, primary_key=True),
    sa.Column("until", UtcTime, nullable=False),
    sa.Column("real_until", UtcTime, nullable=False),
    sa.Column("problem", sa.Text, nullable=False),
)
