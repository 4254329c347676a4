"""The tables of prices."""

from aftercast.store.schema import Column, Table

INSTRUMENT_ID = Column("instrument_id", "integer", "The instrument, whatever its symbol was.")

_BAR = (
    Column("open", "number", "Null where the source has none.", nullable=True, positive=True),
    Column("high", "number", "The close, where the source has no range.", positive=True),
    Column("low", "number", "The close, where the source has no range.", positive=True),
    Column("close", "number", "As traded, in the instrument's currency.", positive=True),
    Column("volume", "number", "Shares or coins, as traded.", nullable=True, minimum=0),
)
_DATE = Column("date", "date", "The exchange's own date.")
_DIVIDEND = Column("dividend", "number", "Cash per share on its ex-date, as paid.", minimum=0)
_ADJ_STEP = Column(
    "adj_step",
    "number",
    "The vendor's adjusted close over the one before it in the same download. Only a cross-check.",
    nullable=True,
    positive=True,
)
_SOURCE = Column("source", "text", "`file` for an import, else the feed's name.")
_LISTS_SPLITS = Column(
    "lists_splits", "flag", "Whether its source lists splits. Null in format 1.", nullable=True
)

PRICE_BARS = Table(
    "price_bars",
    "Daily bars as they traded. Splits are applied when they are read.",
    (INSTRUMENT_ID, _DATE, *_BAR, _DIVIDEND, _ADJ_STEP, _SOURCE, _LISTS_SPLITS),
    key=("instrument_id", "date"),
    period_column="date",
    grain="year",
)

CRYPTO_BARS = Table(
    "crypto_bars",
    "Hourly bars and price samples. Each source of an instrument is a series of its own.",
    (
        INSTRUMENT_ID,
        _SOURCE,
        Column("time", "time", "When the bar opened, or the sample was taken."),
        Column("known_at", "time", "When its close was known."),
        *_BAR,
    ),
    key=("instrument_id", "source", "time"),
    period_column="time",
    grain="year",
)

PRICES = Table(
    "price_bars",
    "Daily bars as they traded, for every symbol, up to now.",
    (
        Column("symbol", "text", "The instrument's latest symbol."),
        _DATE,
        *_BAR,
        _DIVIDEND,
        Column("split", "number", "New shares per old on this day, or 0 for no split."),
        Column("currency", "text", "`GBp`, `ZAc` and `ILA` are hundredths."),
        _SOURCE,
    ),
    key=("symbol", "date"),
)
