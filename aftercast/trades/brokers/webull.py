"""Webull's order history. A row is an order, of which only the filled part counts."""

from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_SYMBOL
from aftercast.trades.brokers.layout import Layout, Rule

LAYOUTS = (
    Layout(
        "Webull",
        ("symbol", "side", "filled|filled qty", "filled time"),
        {
            "ticker": "symbol",
            "action": "side",
            "quantity": "filled|filled qty",
            "price": "avg price|average price|filled price|filled avg price",
            "date": "filled time",
            # Tells an order that has filled further since the last export from a new one.
            "broker_id": "order id|placed time",
        },
        (Rule("quantity", r"^[0.,]*$", "unfilled"), *BY_SYMBOL, *BUYS_AND_SELLS),
        fees="commission|fees|fee",
        extracts=(("price", r"^@(?P<price>.*)"),),
        date_order="month",
        newest_first=True,
        currency="USD",
        revises_rows=True,
    ),
)
