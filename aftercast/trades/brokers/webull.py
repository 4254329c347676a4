"""Webull's order history. A row is an order, of which only the filled part counts."""

from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_SYMBOL
from aftercast.trades.brokers.layout import Layout, Rule

_FILLED = "filled|filled qty|filled/total qty"

LAYOUTS = (
    Layout(
        "Webull",
        ("symbol", "side", _FILLED, "filled time"),
        {
            "ticker": "symbol",
            "action": "side",
            "quantity": _FILLED,
            "price": "avg price|average price|filled price|filled avg price|avg filled price",
            "date": "filled time",
            # Tells an order that has filled further since the last export from a new one.
            "broker_id": "order id|placed time",
        },
        (Rule("quantity", r"^[0.,]*$", "unfilled"), *BY_SYMBOL, *BUYS_AND_SELLS),
        fees="commission|fees|fee",
        extracts=(("price", r"^@(?P<price>.*)"), ("quantity", r"^(?P<quantity>[\d.,]+)/[\d.,]+$")),
        date_order="month",
        newest_first=True,
        currency="USD",
        revises_rows=True,
    ),
)
