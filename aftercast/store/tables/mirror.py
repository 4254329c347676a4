"""What has been given to a Graphiti graph."""

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime, metadata

mirror_marks = sa.Table(
    "mirror_marks",
    metadata,
    sa.Column("destination", sa.Text, primary_key=True),
    sa.Column("skip_id", sa.Text, sa.ForeignKey("skips.skip_id"), primary_key=True),
    sa.Column("state", sa.Text, nullable=False),
    # Of what was written, to tell when the record or its result has changed since.
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("detail", sa.Text),
    sa.Column("marked_at", UtcTime, nullable=False),
)
