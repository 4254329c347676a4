"""Conversations under way: Telegram commands, and breakers that wait for approval."""

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime, metadata

chat_messages = sa.Table(
    "chat_messages",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("bot_id", sa.Text, nullable=False),
    sa.Column("update_id", sa.BigInteger, nullable=False),
    sa.Column("user_id", sa.BigInteger, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("in_group", sa.Boolean, nullable=False),
    sa.Column("sent_at", UtcTime, nullable=False),
    # new, answered (its reply is still to be sent), backtesting or done.
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("reply", sa.Text),
    # The hypothesis whose backtest is to be reported once it has run.
    sa.Column("backtest_of", sa.Integer),
    # Telegram's flood control has asked that its reply wait until then.
    sa.Column("barred_until", UtcTime),
    sa.Column("received_at", UtcTime, nullable=False),
    sa.UniqueConstraint("bot_id", "update_id"),
)

# The question that each user was last asked, until their next command.
chat_questions = sa.Table(
    "chat_questions",
    metadata,
    sa.Column("user_id", sa.BigInteger, primary_key=True, autoincrement=False),
    # Null while the question is "which one?".
    sa.Column("hypothesis_id", sa.Integer),
    # When the command that led to it was sent, and when that was answered.
    sa.Column("requested_at", UtcTime, nullable=False),
    sa.Column("asked_at", UtcTime, nullable=False),
)

breaker_approvals = sa.Table(
    "breaker_approvals",
    metadata,
    sa.Column("approval_id", sa.Text, primary_key=True),
    sa.Column("plan", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    # A digest of the holding's breakers when the summary was made.
    sa.Column("basis", sa.Text, nullable=False),
    sa.Column("prepared_at", UtcTime, nullable=False),
    sa.Column("saved_at", UtcTime),
)
