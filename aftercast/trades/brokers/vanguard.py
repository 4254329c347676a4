"""Vanguard's download in the US, whose holdings come first, and its UK transaction listing."""

from aftercast.intake.header import names_in
from aftercast.trades.brokers.common import BY_SYMBOL, CASH, CORPORATE_ACTIONS
from aftercast.trades.brokers.layout import Layout, Rows, Rule, Values


def _holdings(rows: Rows, start: int) -> Values:
    """Read each fund's symbol from the holdings, as a transaction may only have its name."""
    symbols = {}
    header: list[str] = []
    for names in map(names_in, rows[:start]):
        header = names if "Symbol" in names else header
        row = dict(zip(header, names, strict=False))
        if row.get("Symbol") and row.get("Investment Name"):
            symbols[row["Investment Name"].upper()] = row["Symbol"]
    return {"symbols": symbols}


def _amend(row: Values) -> list[Values]:
    named = row["symbols"].get((row.get("description") or "").upper())
    return [row | {"ticker": row.get("ticker") or named}]


LAYOUTS = (
    Layout(
        "Vanguard",
        ("trade date", "transaction type", "transaction description|investment name", "shares"),
        {
            "account": "account number",
            "date": "trade date",
            "action": "transaction type",
            "description": "investment name",
            "ticker": "symbol",
            "quantity": "shares",
            "price": "share price",
        },
        (
            Rule("description", r"\bCPN\b|\bMTD\b|\bDTD\b|% .*\bDUE\b", "bond"),
            Rule("description", "money market|settlement fund", "money_market"),
            Rule("action", "^sweep", "money_market"),
            *BY_SYMBOL,
            Rule("action", "to (?:open|close)|^expired|^assign|^exercise", "option"),
            *CORPORATE_ACTIONS,
            Rule("action", "cancel", "cancel"),
            Rule("action", "^sell short", "short"),
            Rule("action", "^buy", "buy"),
            Rule("action", "^sell", "sell"),
            Rule("action", "^exchange", "signed"),
            # In a fund's own account, a payout that has shares was reinvested.
            Rule("action", "^(?:reinvest|dividend$|distribution$|capital gain)", "reinvestment"),
            Rule("action", r"^transfer.*\bout", "transfer_out"),
            Rule("action", "^transfer|^rollover", "transfer"),
            CASH,
        ),
        fees="commission*|fees",
        date_order="month",
        newest_first=True,
        currency="USD",
        sectioned=True,
        context=_holdings,
        amend=_amend,
    ),
    # An employer's plan, whose funds have no symbols.
    Layout(
        "Vanguard",
        ("trade date", "transaction activity", "transaction shares"),
        {"action": "transaction activity"},
        (Rule("action", "", "other_asset"),),
        sectioned=True,
    ),
    Layout(
        "Vanguard",
        ("date", "investment name", "transaction details", "quantity"),
        {
            "date": "date",
            "description": "investment name",
            "action": "transaction details",
            "quantity": "quantity",
            "price": "price",
        },
        (Rule("action", "^bought", "buy"), Rule("action", "^sold", "sell")),
        title="UK",
        extracts=(("description", r"\((?P<ticker>\w+)\)$"),),
        date_order="day",
        currency="GBP",
        sectioned=True,
    ),
)
