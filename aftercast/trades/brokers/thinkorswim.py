"""thinkorswim's account statement. The fills are in one section, and their fees in another."""

import re

from aftercast.trades.accounts import number_in
from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_ASSET_CLASS, BY_SYMBOL
from aftercast.trades.brokers.layout import FEE, Layout, Rows, Rule, Values


def _title(rows: Rows, _start: int) -> Values:
    titles = (re.search(r"Statement for (\S+)", str(row[0])) for row in rows[:10] if row)
    found = next(filter(None, titles), None)
    return {"account": number_in(found[1])} if found else {}


def _amend(row: Values) -> list[Values]:
    if row["meaning"] == "sell" and "OPEN" in (row.get("effect") or "").upper():
        row["meaning"] = "short"
    return [row]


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
        context=_title,
        amend=_amend,
    ),
    Layout(
        "thinkorswim",
        ("date", "time", "ref #", "description", "misc fees"),
        {"date": "date", "action": "type", "description": "description"},
        (
            Rule("action", "^(?:BAL)?$", "summary"),
            Rule("ticker", ".", FEE),
            Rule("action", "^TRD$", "summary"),
            # Shares that were assigned or received, and are in no other section.
            Rule("action", "^RAD$", "corporate_action"),
            Rule("action", "", "cash"),
        ),
        fees="misc fees|commissions & fees",
        extracts=(
            (
                "description",
                r"(?:BOT|SOLD) (?P<quantity>[-+]?[\d,.]+) (?P<ticker>[\w./]+) @(?P<price>[\d,.]+)",
            ),
        ),
        date_order="month",
        sectioned=True,
    ),
)
