"""Fidelity's account history, for one account or for all."""

from typing import Any

from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_SYMBOL
from aftercast.trades.brokers.layout import Layout, Rule, Values

# It writes a share class without any mark.
_CLASSES = {"BRKA": "BRK-A", "BRKB": "BRK-B", "BFA": "BF-A", "BFB": "BF-B"}


def _repair(columns: dict[str, list[Any]]) -> None:
    """Read the exports that say Quantity, Currency, Price over a currency, price and quantity."""
    if columns.keys() >= {"quantity", "currency", "price"}:
        quantity, currency, price = columns["quantity"], columns["currency"], columns["price"]
        for at, cell in enumerate(quantity):
            if cell == "USD":
                currency[at], price[at], quantity[at] = cell, currency[at], price[at]


def _amend(row: Values) -> list[Values]:
    return [row | {"ticker": _CLASSES[row["ticker"]]} if row.get("ticker") in _CLASSES else row]


LAYOUTS = (
    Layout(
        "Fidelity",
        ("run date", "action", "symbol"),
        {
            "date": "run date",
            "account": "account number|account",
            "action": "action",
            "ticker": "symbol",
            "quantity": "quantity",
            "price": "price",
            "amount": "amount",
            "currency": "currency",
        },
        # The action goes on to name the security, so only its start can be trusted.
        (
            Rule("action", r"^reverse split|^distribution\b|^stock split", "split"),
            Rule("action", "^(?:merger|name change|spin|tender|conversion)", "corporate_action"),
            *BY_SYMBOL,
            Rule("action", "^(?:you )?(?:bought|sold) (?:opening|closing) trans", "option"),
            Rule("action", "^(?:buy|sell) cancel|^cancelled", "cancel"),
            Rule("action", "^you sold short sale|^short sale", "short"),
            Rule("action", "^you bought", "buy"),
            Rule("action", "^you sold", "sell"),
            *BUYS_AND_SELLS,
            Rule("action", "^reinvestment", "reinvestment"),
            Rule("action", "^in lieu of", "cash_in_lieu"),
            Rule("action", "^(?:journaled|short vs margin)", "internal"),
            Rule("action", "^(?:transfer|received from|delivered to|rollover|conv )", "transfer"),
            Rule("action", "^(?:contributions?|exchange|realized gain)", "other_asset"),
        ),
        fees="commission|fees",
        date_order="month",
        newest_first=True,
        currency="USD",
        account_in_name=r"(?<=for_Account_)[A-Z]?\d{8,9}",
        repair=_repair,
        amend=_amend,
    ),
)
