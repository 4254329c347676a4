"""The public table of fills."""

from typing import TYPE_CHECKING

import sqlalchemy as sa

from aftercast.home import Home
from aftercast.store.schema import Column, Table
from aftercast.store.tables.trades import fills
from aftercast.trades.drafts import NATURES, SIDES
from aftercast.trades.live import IS_LIVE

if TYPE_CHECKING:
    import pandas as pd

FILLS = Table(
    "fills",
    "The fills that were imported or entered, as traded. Voided ones are left out.",
    (
        Column("fill_id", "text", "Ticker, date and a check sum, numbered if several are alike."),
        Column("account", "text", "Your name for it, or the broker and the number's last digits."),
        Column("ticker", "text", "In Yahoo's spelling. Until resolved, the file's name for it."),
        Column("date", "date", "The exchange's own date."),
        Column("time", "text", "The time of day, as HH:MM:SS.", nullable=True),
        Column("sequence", "integer", "Its place among that day's fills in the same ticker."),
        Column("side", "text", "A short sale is a sale, and a cover a buy.", choices=SIDES),
        Column("nature", "text", "Only a `trade` is a decision.", choices=NATURES),
        Column("short", "flag", "Whether a sale may go beyond the position, as a short."),
        Column("quantity", "number", "Shares or coins, as traded.", positive=True),
        Column("price", "number", "Null if that day's close stands for it.", True, positive=True),
        Column("currency", "text", "The price's. Null for its listing's.", nullable=True),
        Column("fees", "number", "Commission, taxes and other charges.", minimum=0),
        Column("fees_currency", "text", "Null for the price's.", nullable=True),
        Column("security_id", "text", "Its ISIN or CUSIP, if the file gave one.", nullable=True),
        Column("broker_id", "text", "The broker's id for the fill or its order.", nullable=True),
        Column("setup_type", "text", "Your label for the setup.", nullable=True),
        Column("reason", "text", "Why you traded.", nullable=True),
        Column("stop", "number", "The planned stop.", nullable=True, positive=True),
        Column("target", "number", "The planned target.", nullable=True, positive=True),
        Column("other_fields", "text", "A sheet's other columns, as JSON.", nullable=True),
        Column("import_id", "integer", "What `trade void --import` takes.", nullable=True),
    ),
    key=("fill_id",),
)


def fill_records(home: Home) -> "pd.DataFrame":
    """Read the live fills, oldest first."""
    from aftercast.store.frames import read_frame

    query = sa.select(*(fills.c[name] for name in FILLS.names)).where(IS_LIVE)
    order = (fills.c.date, fills.c.account, fills.c.ticker, fills.c.sequence)
    with home.ledger.read() as conn:
        return FILLS.conform(read_frame(conn, query.order_by(*order)))
