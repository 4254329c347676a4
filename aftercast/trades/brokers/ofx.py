"""OFX and QFX investment statements, as `markup` flattens them."""

import re

from aftercast.intake.header import names_in
from aftercast.trades.brokers.common import BY_SYMBOL
from aftercast.trades.brokers.layout import Layout, Rows, Rule, Values

_BROKERS = {
    "fidelity": "Fidelity",
    "vanguard": "Vanguard",
    "schwab": "Schwab",
    "interactive|^4705$": "Interactive Brokers",
}


def _broker(rows: Rows, _start: int) -> Values:
    """Name the broker, so that its OFX and its CSV land in one account."""
    header = names_in(rows[0])
    written = str(rows[-1][header.index("BROKERID")]) if "BROKERID" in header else ""
    known = (name for pattern, name in _BROKERS.items() if re.search(pattern, written.lower()))
    return {"broker": next(known, "OFX")}


def _amend(row: Values) -> list[Values]:
    # For want of a ticker, some brokers repeat the CUSIP or write the name. Others do the reverse.
    if row.get("ticker") and len(row["ticker"]) > 8 and row.get("security_id"):
        row["ticker"] = None
    if not row.get("ticker") and re.fullmatch("[A-Z.]{1,6}", row.get("security_id") or ""):
        row["ticker"] = row["security_id"]
    if row["meaning"] == "transfer" and row.get("effect") == "OUT":
        row["meaning"] = "transfer_out"
    row["listing_currency"] = row.get("listing_currency") or row.get("currency")
    return [row]


LAYOUTS = (
    Layout(
        "OFX",
        ("ofxkind",),
        {
            "action": "ofxkind",
            "account": "acctid",
            "broker_id": "fitid",
            "date": "dttrade",
            "ticker": "ticker",
            "security_id": "uniqueid",
            "asset_class": "security",
            "description": "memo",
            "status": "selltype",
            "effect": "tferaction",
            "quantity": "units",
            "price": "unitprice",
            "currency": "curdef",
            "listing_currency": "origcurrency",
        },
        (
            Rule("action", "OPT$", "option"),
            Rule("action", "DEBT$", "bond"),
            Rule("action", "^(?:INCOME|INV|MARGIN|RETOFCAP|JRNLFUND)", "cash"),
            Rule("action", "SPLIT", "split"),
            Rule("action", "JRNLSEC", "internal"),
            Rule("asset_class", "OPTINFO", "option"),
            Rule("asset_class", "DEBTINFO", "bond"),
            *BY_SYMBOL,
            Rule("description", r"money (?:market|fund)|core account|\bsweep", "money_market"),
            Rule("description", r"\b(?:stock|reverse|forward) split|^split", "split"),
            Rule("description", r"\bmerger\b|spin.?off|name change", "corporate_action"),
            Rule("action", "REINVEST", "reinvestment"),
            Rule("action", "TRANSFER", "transfer"),
            Rule("description", r"reinvest", "reinvestment"),
            Rule("description", r"in lieu", "cash_in_lieu"),
            Rule("status", "SELLSHORT", "short"),
            Rule("action", "^BUY", "buy"),
            Rule("action", "^SELL", "sell"),
        ),
        fees="commission|fees|taxes|load",
        context=_broker,
        amend=_amend,
    ),
)
