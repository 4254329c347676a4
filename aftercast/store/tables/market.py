"""Instruments, their symbols and what happened to their shares. Bars are in the warehouse."""

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime, instrument_column, metadata, stamp_columns

instruments = sa.Table(
    "instruments",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("currency", sa.Text, nullable=False),
    # What named the currency: "suffix", "user" or "feed", in rising order of authority.
    sa.Column("currency_source", sa.Text, nullable=False),
    sqlite_autoincrement=True,
)

symbols = sa.Table(
    "symbols",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("symbol", sa.Text, nullable=False, index=True),
    instrument_column(nullable=False, index=True),
    # The first day on which the symbol no longer meant this instrument.
    sa.Column("until", sa.Date),
)

renames = sa.Table(
    "renames",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("old_symbol", sa.Text, nullable=False),
    sa.Column("new_symbol", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    *stamp_columns(),
    # The instrument that was renamed, and the one that had the new symbol, if any did. Both are
    # null in a rename from before format 5. No foreign keys, which a later rename would follow.
    sa.Column("old_id", sa.Integer),
    sa.Column("new_id", sa.Integer),
    sa.Column("undone_at", UtcTime),
)

# The rows that a rename's two instruments had in each table just before it.
rename_snapshots = sa.Table(
    "rename_snapshots",
    metadata,
    sa.Column("rename_id", sa.Integer, sa.ForeignKey("renames.id"), primary_key=True),
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("parquet", sa.LargeBinary, nullable=False),
)

# Price files that were imported under a symbol after it was renamed. Bars do not keep a symbol.
former_name_imports = sa.Table(
    "former_name_imports",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("symbol", sa.Text, nullable=False),
    sa.Column("first", sa.Date, nullable=False),
    sa.Column("last", sa.Date, nullable=False),
    *stamp_columns(),
)

price_events = sa.Table(
    "price_events",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    instrument_column(nullable=False, index=True),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("value", sa.Double),
    # "user", "file" or a feed's name.
    sa.Column("source", sa.Text, nullable=False),
    *stamp_columns(),
)

rejected_bars = sa.Table(
    "rejected_bars",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    instrument_column(nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("cause", sa.Text, nullable=False),
)

coverage = sa.Table(
    "coverage",
    metadata,
    instrument_column(primary_key=True),
    # The days for which a source has given its answer, bars or none.
    sa.Column("first", sa.Date),
    sa.Column("through", sa.Date),
    # The last request: "ok", "unknown" (no such symbol) or "down"; "imported" before the first.
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("problem", sa.Text),
    sa.Column("checked_at", UtcTime, nullable=False),
    # Since when it has gone without a turn, as the feed took no more requests.
    sa.Column("waiting_since", UtcTime),
)

# The company behind an instrument, at the SEC. Its figures are in the warehouse.
filers = sa.Table(
    "filers",
    metadata,
    instrument_column(primary_key=True),
    sa.Column("cik", sa.BigInteger),
    # Null until its facts have been read.
    sa.Column("name", sa.Text),
    sa.Column("latest_quarter", sa.Date),
    # When the SEC last answered, if only that it has nothing.
    sa.Column("answered_on", sa.Date),
    # While the SEC is down: the day from which a filing may be missing, and why.
    sa.Column("unanswered_from", sa.Date),
    sa.Column("problem", sa.Text),
)
