"""thinkorswim's account statement. The trade history has the fills, and the cash their fees."""

import re

from aftercast.trades.accounts import number_in
from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_ASSET_CLASS, BY_SYMBOL
from aftercast.trades.brokers.layout import FEE, Layout, Rows, Rule, Values


def _statement(rows: Rows, _start: int) -> Values:
    titles = (re.search(r"Statement for (\S+)", str(row[0])) for row in rows[:10] if row)
    found = next(filter(None, titles), None)
    has_trades = any("Exec Time" in row and "Side" in row for row in rows)
    return {"account": found and number_in(found[1]), "has_trades": has_trades}


def _amend(row: Values) -> list[Values]:
    if row["meaning"] == "sell" and "OPEN" in (row.get("effect") or "").upper():
        row["meaning"] = "short"
    return [row]


def _amend_cash(row: Values) -> list[Values]:
    """Take only the fees of a trade that the trade history has. It has no assignments."""
    is_listed = row["has_trades"] and "UPON" not in row["description"]
    return [row | {"meaning": FEE} if is_listed else row]


LAYOUTS = (
    Layout(
        "thinkorswim",
        ("exec time", "side", "qty", "pos effect|spread"),
        {
            "date": "exec time",
            "action": "side",
            "quantity": "qty",
            "effect": "pos effect",
            "ticker": "symbol",
            "asset_class": "type",
            "price": "price",
        },
        (Rule("ticker", "^/", "option"), *BY_ASSET_CLASS, *BY_SYMBOL, *BUYS_AND_SELLS),
        date_order="month",
        newest_first=True,
        currency="USD",
        sectioned=True,
        # The later legs of a spread leave the time blank.
        carried=("date",),
        context=_statement,
        amend=_amend,
    ),
    Layout(
        "thinkorswim",
        ("date", "time", "ref #", "description", "misc fees|fees"),
        {
            "date": "date",
            "time": "time",
            "action": "type",
            "description": "description",
            "amount": "amount",
        },
        (
            Rule("action", "^(?:BAL)?$", "summary"),
            Rule("ticker", ".", "signed"),
            Rule("action", "^TRD$", "summary"),
            # Received and delivered: splits, mergers and expired options.
            Rule("action", "^RAD$", "corporate_action"),
            Rule("action", "", "cash"),
        ),
        fees="misc fees|fees|commissions*",
        extracts=(
            (
                "description",
                r"(?:BOT|SOLD) (?P<quantity>[-+]?[\d,.]+) (?P<ticker>\w[\w./]*) "
                r"(?:@(?P<price>[\d,.]+)|UPON)",
            ),
        ),
        date_order="month",
        currency="USD",
        sectioned=True,
        context=_statement,
        amend=_amend_cash,
    ),
)
