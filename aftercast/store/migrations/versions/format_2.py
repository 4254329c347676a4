"""Format 2. Once released, this file never changes."""

from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    # Stricter rules for prices and verdicts outdate every stored result.
    op.execute("INSERT INTO changes (topic, since) VALUES ('everything', '1900-01-01')")
