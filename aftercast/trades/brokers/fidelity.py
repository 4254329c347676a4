"""Fidelity's account history, for one account or for all."""

from typing import Any

from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_SYMBOL
from aftercast.trades.brokers.layout import Layout, Rule


def _repair(columns: dict[str, list[Any]]) -> None:
    """Read the exports that say Quantity, Currency, Price over a currency, price and quantity."""
    if columns.keys() >= {"quantity", "currency", "price"}:
        quantity, currency, price = columns["quantity"], columns["currency"], columns["price"]
        for at, cell in enumerate(quantity):
            if cell == "USD":
                currency[at], price[at], quantity[at] = cell, currency[at], price[at]


LAYOUTS = (
    Layout(
        "Fidelity",
        ("run date", "action", "symbol"),
        {
            "date": "run date",
            "account": "account number|account",
            "action": "action",
            "ticker": "symbol",
            "description": "security description|description",
            "quantity": "quantity",
            "price": "price",
            "amount": "amount",
            "currency": "currency",
        },
        # The action goes on to name the security, so only its start can be trusted.
        (
            Rule("action", r"^reverse split|^distribution\b|^stock split", "split"),
            Rule("action", "^(?:merger|name change|spin|tender|conversion)", "corporate_action"),
            Rule("action", r"^\w+ \w+ core account", "money_market"),
            Rule("description", "^cash$|^fdic insured", "money_market"),
            Rule("action", r"^(?:you loaned|loan returned|\w+ collateral)", "internal"),
            *BY_SYMBOL,
            Rule("action", "^(?:you )?(?:bought|sold) (?:opening|closing) trans", "option"),
            Rule("action", "^(?:buy|sell) cancel|^cancelled", "cancel"),
            Rule("action", "^you sold short sale|^short sale", "short"),
            # Shares that an employer gives have no price, and were not chosen.
            Rule("action", "^you bought rsu", "transfer"),
            Rule("action", "^you bought", "buy"),
            Rule("action", "^you sold", "sell"),
            *BUYS_AND_SELLS,
            Rule("action", "^reinvestment", "reinvestment"),
            Rule("action", "^in lieu of", "cash_in_lieu"),
            Rule("action", "^(?:journaled|short vs margin)", "internal"),
            Rule("action", "^(?:transfer|received from|delivered to|rollover|conv )", "transfer"),
            # The rows of an employer's plan, whose funds have no symbols.
            Rule("action", r"^(?:contribution|exchange|realized gain|dividends?$)", "other_asset"),
            Rule("action", r"^(?:\w+ fee|withdrawals?|revenue credit)$", "other_asset"),
        ),
        fees="commission|fees",
        date_order="month",
        newest_first=True,
        currency="USD",
        account_in_name=r"(?<=for_Account_)[A-Z]?\d{8,9}",
        repair=_repair,
    ),
)
