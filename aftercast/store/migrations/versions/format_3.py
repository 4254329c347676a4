"""Format 3. Once released, this file never changes."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.create_table(
        "digest_progress",
        sa.Column("owed_from", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("owed_from", name=op.f("pk_digest_progress")),
    )
    op.create_table(
        "reason_merges",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reason_merges")),
    )
    op.create_table(
        "security_symbols",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_security_symbols")),
    )
    op.create_table(
        "trade_accounts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("broker", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("tail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trade_accounts")),
    )
    op.create_table(
        "trade_imports",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("broker", sa.Text(), nullable=False),
        sa.Column("first_date", sa.Date(), nullable=True),
        sa.Column("last_date", sa.Date(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("import_id", name=op.f("pk_trade_imports")),
    )
    op.create_table(
        "fills",
        sa.Column("fill_id", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=True),
        sa.Column("ticker", sa.Text(), nullable=False),
        sa.Column("written_as", sa.Text(), nullable=True),
        sa.Column("security_id", sa.Text(), nullable=True),
        sa.Column("listing_currency", sa.Text(), nullable=True),
        sa.Column("exchange", sa.Text(), nullable=True),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("time", sa.Text(), nullable=True),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("nature", sa.Text(), nullable=False),
        sa.Column("short", sa.Boolean(), nullable=False),
        sa.Column("quantity", sa.Double(), nullable=False),
        sa.Column("price", sa.Double(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("fees", sa.Double(), nullable=False),
        sa.Column("fees_currency", sa.Text(), nullable=True),
        sa.Column("broker_id", sa.Text(), nullable=True),
        sa.Column("setup_type", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("stop", sa.Double(), nullable=True),
        sa.Column("target", sa.Double(), nullable=True),
        sa.Column("other_fields", sa.Text(), nullable=True),
        sa.Column("import_id", sa.Integer(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["import_id"], ["trade_imports.import_id"], name=op.f("fk_fills_import_id")
        ),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_fills_instrument_id")
        ),
        sa.PrimaryKeyConstraint("fill_id", name=op.f("pk_fills")),
    )
    with op.batch_alter_table("fills", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_fills_date"), ["date"], unique=False)

    op.create_table(
        "fill_voids",
        sa.Column("fill_id", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["fill_id"], ["fills.fill_id"], name=op.f("fk_fill_voids_fill_id")),
        sa.PrimaryKeyConstraint("fill_id", name=op.f("pk_fill_voids")),
    )
    op.create_table(
        "skip_edits",
        sa.Column("edit_id", sa.Integer(), nullable=False),
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("old_value", sa.Text(), nullable=False),
        sa.Column("new_value", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("after_result", sa.Boolean(), nullable=False),
        sa.Column("why", sa.Text(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["skip_id"], ["skips.skip_id"], name=op.f("fk_skip_edits_skip_id")),
        sa.PrimaryKeyConstraint("edit_id", name=op.f("pk_skip_edits")),
    )
    with op.batch_alter_table("skip_edits", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_skip_edits_skip_id"), ["skip_id"], unique=False)

    # Copied on SQLite, so that its definition reads as a new home's does.
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table(
        "skip_results", recreate="always" if is_sqlite else "auto"
    ) as batch_op:
        batch_op.add_column(sa.Column("plan_result", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("plan_fill_price", sa.Double(), nullable=True))
        batch_op.add_column(sa.Column("plan_exit_price", sa.Double(), nullable=True))
        batch_op.add_column(sa.Column("plan_exit_date", sa.Date(), nullable=True))
        batch_op.add_column(sa.Column("plan_r", sa.Double(), nullable=True))
        batch_op.add_column(sa.Column("plan_pnl", sa.Double(), nullable=True))
        batch_op.add_column(sa.Column("plan_detail", sa.Text(), nullable=True))

    # The next run follows the plans of the skips that are already scored.
    op.execute("INSERT INTO changes (topic, since) VALUES ('everything', '1900-01-01')")
