"""Format 2. Once released, this file never changes."""

import re

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

# Format 1's spellings of units, preferred shares, warrants and rights, and Yahoo's.
RESPELLINGS = (
    (r"(\w+)[.-]PR-?([A-Z])(\.(?:TO|V|CN|NE))?", r"\1-P\2\3"),
    (r"(\w+)\.W[ST]-?([A-E]?)(\.(?:TO|V|CN|NE))?", r"\1-WT\2\3"),
    (r"(\w+)\.UN?", r"\1-UN"),
    (r"(\w+)\.RT", r"\1-RI"),
    (r"(\w+)\.([A-Z]{2})-?([A-Z]?)(\.[A-Z]+)", r"\1-\2\3\4"),
)


def upgrade() -> None:
    op.create_table(
        "rejected_bars",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_rejected_bars_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rejected_bars")),
    )
    op.create_table(
        "skip_confirmations",
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["skip_id"], ["skips.skip_id"], name=op.f("fk_skip_confirmations_skip_id")
        ),
        sa.PrimaryKeyConstraint("skip_id", name=op.f("pk_skip_confirmations")),
    )
    op.create_table(
        "skip_gains",
        sa.Column("result_id", sa.Integer(), nullable=False),
        sa.Column("gains", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["result_id"], ["skip_results.id"], name=op.f("fk_skip_gains_result_id")
        ),
        sa.PrimaryKeyConstraint("result_id", name=op.f("pk_skip_gains")),
    )
    op.create_table(
        "skip_revisions",
        sa.Column("result_id", sa.Integer(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["result_id"], ["skip_results.id"], name=op.f("fk_skip_revisions_result_id")
        ),
        sa.PrimaryKeyConstraint("result_id", name=op.f("pk_skip_revisions")),
    )
    # Copied on SQLite, so that its definition reads as a new home's does.
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table(
        "skip_results", recreate="always" if is_sqlite else "auto"
    ) as batch_op:
        batch_op.add_column(sa.Column("price_doubt", sa.Text(), nullable=True))

    with op.batch_alter_table("progress") as batch_op:
        batch_op.drop_column("attempts")

    _respell_symbols()
    # Stricter rules for prices and verdicts outdate every stored result.
    op.execute("INSERT INTO changes (topic, since) VALUES ('everything', '1900-01-01')")


def _respell_symbols() -> None:
    """Give each instrument the symbol that its old one is now read as, unless that is taken."""
    conn = op.get_bind()
    stored = set(conn.scalars(sa.text("SELECT symbol FROM symbols")))
    for old in sorted(stored):
        spelled = (m.expand(to) for pattern, to in RESPELLINGS if (m := re.fullmatch(pattern, old)))
        if (new := next(spelled, old)) not in stored:
            stored.add(new)
            rename = sa.text("UPDATE symbols SET symbol = :new WHERE symbol = :old")
            conn.execute(rename, {"new": new, "old": old})
