"""Format 5. Once released, this file never changes."""

from contextlib import AbstractContextManager

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.create_table(
        "feed_pauses",
        sa.Column("feed", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.Column("real_until", sa.DateTime(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("feed", name=op.f("pk_feed_pauses")),
    )
    op.create_table(
        "former_name_imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("first", sa.Date(), nullable=False),
        sa.Column("last", sa.Date(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_former_name_imports")),
    )
    op.create_table(
        "rename_snapshots",
        sa.Column("rename_id", sa.Integer(), nullable=False),
        sa.Column("table_name", sa.Text(), nullable=False),
        sa.Column("parquet", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["rename_id"], ["renames.id"], name=op.f("fk_rename_snapshots_rename_id")
        ),
        sa.PrimaryKeyConstraint("rename_id", "table_name", name=op.f("pk_rename_snapshots")),
    )
    with _altering("coverage") as batch_op:
        batch_op.add_column(sa.Column("waiting_since", sa.DateTime(), nullable=True))

    with _altering("feed_health") as batch_op:
        batch_op.add_column(sa.Column("symbols", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("unanswered", sa.Integer(), nullable=True))

    with _altering("renames") as batch_op:
        batch_op.add_column(sa.Column("old_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("new_id", sa.Integer(), nullable=True))
        batch_op.add_column(sa.Column("undone_at", sa.DateTime(), nullable=True))


def _altering(table: str) -> AbstractContextManager[BatchOperations]:
    # Copied on SQLite, so that its definition reads as a new home's does.
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    return op.batch_alter_table(table, recreate="always" if is_sqlite else "auto")
