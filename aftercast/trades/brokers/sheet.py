"""Tables of the user's own: any sheet of fills or of opening positions, and ARK's trades."""

from dataclasses import replace

from aftercast.trades.brokers.common import (
    BUYS_AND_SELLS,
    BY_ASSET_CLASS,
    BY_SYMBOL,
    CASH,
    CORPORATE_ACTIONS,
)
from aftercast.trades.brokers.layout import Layout, Rule

SHEET = Layout(
    "",
    (),
    title="plain sheet",
    rules=(
        *BY_SYMBOL,
        *BY_ASSET_CLASS,
        Rule("status", r"^\d{4}-", "unfilled"),
        *BUYS_AND_SELLS,
        Rule("action", r"^opening(?: position| balance)?$", "opening"),
        Rule("action", r"reinvest|^drip$", "reinvestment"),
        Rule("action", r"in.lieu", "cash_in_lieu"),
        Rule("action", r"^transfer.out$", "transfer_out"),
        Rule("action", r"^transfer(?:.in)?$", "transfer"),
        *CORPORATE_ACTIONS,
        CASH,
    ),
    fees="fees|fee|commission|commissions|comm|fees & comm|commission & fees|brokerage|charges|"
    "stamp duty|transaction costs|transaction fee|gebühren",
    listed_in_currency=False,
)

# Without a column for the side.
SIGNED_SHEET = replace(SHEET, rules=(*BY_SYMBOL, *BY_ASSET_CLASS, Rule("quantity", "", "signed")))
OPENINGS = replace(
    SHEET,
    title="opening positions",
    rules=(*BY_SYMBOL, *BY_ASSET_CLASS, Rule("quantity", "", "opening")),
)

# Each fund is an account.
ARK = replace(
    SHEET,
    title="ARK trades",
    signature=("etf|fund", "direction", "% of total etf|% of etf"),
    columns={
        "date": "date",
        "account": "etf|fund",
        "action": "direction",
        "ticker": "ticker",
        "quantity": "shares traded|shares",
        "price": "price",
    },
)
