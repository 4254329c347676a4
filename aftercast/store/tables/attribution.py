"""Ledger tables for attribution. Views and chains are files, and are not copied here."""

import sqlalchemy as sa

from aftercast.store.tables.base import instrument_column, metadata, stamp_columns

classifications = sa.Table(
    "classifications",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    instrument_column(nullable=False, index=True),
    sa.Column("sector", sa.Text),
    sa.Column("region", sa.Text),
    # Sorted, and joined by "|".
    sa.Column("themes", sa.Text, nullable=False),
    # "file" or "yahoo". A row from Yahoo with no class at all records that it was asked.
    sa.Column("source", sa.Text, nullable=False),
    # It applies to chains from this day on.
    sa.Column("since", sa.Date, nullable=False),
    *stamp_columns(),
)
