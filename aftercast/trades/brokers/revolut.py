"""Revolut's statements for stocks and for coins."""

from aftercast.trades.brokers.common import BUYS_AND_SELLS, CASH, CORPORATE_ACTIONS, MONEY
from aftercast.trades.brokers.layout import Layout, Rule, Values


def _amend(row: Values) -> list[Values]:
    """Find the commission, which is only in the total, where rounding cannot explain the gap."""
    quantity, price, total = (abs(row.get(name) or 0) for name in ("quantity", "price", "amount"))
    if row["meaning"] in ("buy", "sell") and price and total:
        gap = (total - quantity * price) * (1 if row["meaning"] == "buy" else -1)
        row["implied_fees"] = round(gap, 2) if gap > 0.005 * (quantity + 1) else 0.0
    return [row]


LAYOUTS = (
    Layout(
        "Revolut",
        ("date", "ticker", "type", "price per share", "fx rate"),
        {
            "date": "date",
            "ticker": "ticker",
            "action": "type",
            "quantity": "quantity",
            "price": "price per share",
            "amount": "total amount",
            "currency": "currency",
        },
        (
            Rule("action", "^buy", "buy"),
            Rule("action", "^sell", "sell"),
            *CORPORATE_ACTIONS,
            Rule("action", "^position closure", "corporate_action"),
            Rule("action", "^transfer from revolut.* to revolut", "internal"),
            Rule("action", "transfer", "transfer"),
            CASH,
        ),
        date_order="day",
        amend=_amend,
    ),
    # The oldest statements, which were its US clearing broker's.
    Layout(
        "Revolut",
        ("trade date", "settle date", "currency", "activity type", "symbol"),
        {
            "date": "trade date",
            "currency": "currency",
            "action": "activity type",
            "ticker": "symbol",
            "quantity": "quantity",
            "price": "price",
        },
        (
            *BUYS_AND_SELLS,
            Rule("action", "^SSP$", "split"),
            Rule("action", "^(?:SSO|MAS|SC)$", "corporate_action"),
            Rule("action", "^(?:DIV|CDEP|CSD)", "cash"),
        ),
        date_order="month",
    ),
    Layout(
        "Revolut",
        ("symbol", "type", "quantity", "price", "value", "fees", "date"),
        {
            "date": "date",
            "ticker": "symbol",
            "action": "type",
            "quantity": "quantity",
            "price": "price",
        },
        (
            Rule("ticker", f"^(?:{MONEY})$", "currency"),
            Rule("action", "^buy", "buy"),
            Rule("action", "^sell", "sell"),
            Rule("action", "reward", "reinvestment"),
            Rule("action", "^(?:un)?stake", "internal"),
            Rule("action", "^receive", "transfer"),
            Rule("action", "^send|^payment", "transfer_out"),
        ),
        title="coins",
        fees="fees",
        currency="USD",
        coins=True,
        # A sheet of one's own could have these columns too, though hardly with such dates.
        first_row=r"[A-Z][a-z]{2,3} (?:\d\d?, )?\d{4}, \d\d?:\d\d:\d\d",
    ),
)
