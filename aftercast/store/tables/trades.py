"""Fills, the imports that brought them, and their voids."""

import sqlalchemy as sa

from aftercast.store.tables.base import instrument_column, metadata, stamp_columns

trade_imports = sa.Table(
    "trade_imports",
    metadata,
    sa.Column("import_id", sa.Integer, primary_key=True),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("broker", sa.Text, nullable=False),
    # The days that the file covers. They order a day's fills that came in two files.
    sa.Column("first_date", sa.Date),
    sa.Column("last_date", sa.Date),
    *stamp_columns(),
)

fills = sa.Table(
    "fills",
    metadata,
    sa.Column("fill_id", sa.Text, primary_key=True),
    # A name that is safe to show: never a whole account number.
    sa.Column("account", sa.Text, nullable=False),
    # Null while its listing is not known. `ticker` then holds its ISIN, CUSIP or bare symbol.
    instrument_column(),
    sa.Column("ticker", sa.Text, nullable=False),
    # What the file called it, where `ticker` is something else.
    sa.Column("written_as", sa.Text),
    # Its ISIN or CUSIP.
    sa.Column("security_id", sa.Text),
    # The file's clues to the listing: a currency, and an exchange as Yahoo's suffix or US.
    sa.Column("listing_currency", sa.Text),
    sa.Column("exchange", sa.Text),
    sa.Column("date", sa.Date, nullable=False, index=True),
    # The exchange's time of day, as HH:MM:SS.
    sa.Column("time", sa.Text),
    # Orders one day's fills in one instrument where `time` does not.
    sa.Column("sequence", sa.Integer, nullable=False),
    sa.Column("side", sa.Text, nullable=False),
    # "trade", or what moves a position and is no decision: "opening", "reinvestment",
    # "cash_in_lieu" or "transfer".
    sa.Column("nature", sa.Text, nullable=False),
    # A sale that the file or the user calls a short sale.
    sa.Column("short", sa.Boolean, nullable=False),
    sa.Column("quantity", sa.Double, nullable=False),
    # Null: that day's close stands for it.
    sa.Column("price", sa.Double),
    # Null: its listing's.
    sa.Column("currency", sa.Text),
    sa.Column("fees", sa.Double, nullable=False),
    # Null: the price's.
    sa.Column("fees_currency", sa.Text),
    sa.Column("broker_id", sa.Text),
    sa.Column("setup_type", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("stop", sa.Double),
    sa.Column("target", sa.Double),
    # Every other field, as a JSON object.
    sa.Column("other_fields", sa.Text),
    sa.Column("import_id", sa.Integer, sa.ForeignKey("trade_imports.import_id")),
    *stamp_columns(),
)

fill_voids = sa.Table(
    "fill_voids",
    metadata,
    sa.Column("fill_id", sa.Text, sa.ForeignKey("fills.fill_id"), primary_key=True),
    sa.Column("why", sa.Text),
    *stamp_columns(),
)

# The name shown for each account that a broker's file has identified.
trade_accounts = sa.Table(
    "trade_accounts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("account", sa.Text, nullable=False),
    sa.Column("broker", sa.Text, nullable=False),
    # A hash of its number. Null while no file has given the whole number.
    sa.Column("digest", sa.Text),
    # The number's last characters.
    sa.Column("tail", sa.Text, nullable=False),
)

# The symbol that an ISIN, a CUSIP or a bare symbol means. Of several rows, the last stands.
security_symbols = sa.Table(
    "security_symbols",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    # Empty for fills that give no currency. Null for fills in any.
    sa.Column("currency", sa.Text),
    sa.Column("symbol", sa.Text, nullable=False),
    # "user" or "prices".
    sa.Column("source", sa.Text, nullable=False),
    *stamp_columns(),
)
