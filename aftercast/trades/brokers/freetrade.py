"""Freetrade's activity feed. Prices are in the listing's currency, and fees in the account's."""

from aftercast.trades.brokers.common import BUYS_AND_SELLS, CASH, CORPORATE_ACTIONS
from aftercast.trades.brokers.layout import Layout, Rule

LAYOUTS = (
    Layout(
        "Freetrade",
        ("title", "type", "timestamp", "buy / sell", "account currency"),
        {
            "description": "title",
            "status": "type",
            "date": "timestamp",
            "action": "buy / sell",
            "ticker": "ticker",
            "security_id": "isin",
            "exchange": "venue",
            "quantity": "quantity",
            "price": "price per share",
            "currency": "instrument currency",
            "fees_currency": "account currency",
            "broker_id": "order id",
        },
        (
            Rule("status", "statement|certificate", "summary"),
            Rule("description", r"^UK T-?Bill|treasury (?:bill|gilt)|^gilt\b", "bond"),
            *BUYS_AND_SELLS,
            *(rule._replace(field="status") for rule in (*CORPORATE_ACTIONS, CASH)),
            Rule("status", "dividend|interest|property|capital", "cash"),
        ),
        fees="stamp duty|fx fee amount",
        newest_first=True,
    ),
)
