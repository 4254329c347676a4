"""Interactive Brokers: activity statements, Flex queries in XML and CSV, transaction histories."""

import math
import re
from dataclasses import replace
from datetime import datetime

from aftercast.intake.header import key, names_in
from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_ASSET_CLASS, BY_SYMBOL, CASH
from aftercast.trades.brokers.layout import Layout, Rows, Rule, Values

_NAME = "Interactive Brokers"
_FACTS = {"account": "account", "konto": "account", "name": "holder", "basecurrency": "base"}
_ASSET_CLASS = "asset category|asset class|vermögenswertkategorie|catégorie d'actifs|categoría de*"
_CURRENCY = "currency|currency primary|währung|devise|divisa"
_QUANTITY = "quantity|qty|menge|quantité|cantidad"
_NOT_SHARES = (
    Rule("asset_class", "^total|^gesamt", "summary"),
    Rule("asset_class", "^cash$", "currency"),
    *BY_ASSET_CLASS,
    Rule("asset_class", "^(?:cmdty|iopt)$|commodit|metals|structured", "other_asset"),
    *BY_SYMBOL,
)
_TRADES = (
    Rule("action", r"\(Ca\.\)", "cancel"),
    Rule("status", r"(?:^|;)Ca(?:;|$)", "cancel"),
    Rule("status", r"(?:^|;)R(?:;|$)", "reinvestment"),
    *BUYS_AND_SELLS,
    Rule("quantity", "", "signed"),
)
# 20260126;115715, and the other ways in which a Flex query joins a date and a time.
_STAMP = ("date", r"^(?P<date>[\w/-]{8,11}?)(?:;|, ?| |)(?P<time>\d\d:?\d\d:?\d\d(?: [A-Z]+)?)$")


def _statement(rows: Rows, start: int) -> Values:
    """Read the account that a section belongs to, and the statement's list of instruments."""
    facts: Values = {"instruments": {}}
    keys: list[str] = []
    for at, row in enumerate(rows):
        if len(row) > 3 and row[1] == "Header":
            keys = [key(name) for name in names_in(row)]
        elif "securityid" in keys:
            listed = dict(zip(keys, names_in(row), strict=False))
            for symbol in listed.get("symbol", "").split(","):
                about = listed.get("securityid"), listed.get("listingexch")
                facts["instruments"][symbol.strip()] = about
        elif at < start and len(list(filter(None, keys))) == 4 and len(row) > 3:
            _, _, name, value, *_ = names_in(row)
            facts |= {_FACTS[key(name)]: value} if key(name) in _FACTS else {}
    return facts


def _amend(row: Values) -> list[Values]:
    if listed := row.get("instruments", {}).get(row.get("ticker")):
        row["security_id"], row["exchange"] = listed
    # A symbol that has since been taken from its shares is marked so.
    row["ticker"] = row.get("ticker") and row["ticker"].removesuffix(".OLD")
    # A small letter marks the exchange where a symbol is taken elsewhere: SAPd, BPl.
    if row.get("ticker") and row.get("currency") not in (None, "USD"):
        row["ticker"] = re.sub(r"(?<=[A-Z0-9.])[a-z]$", "", row["ticker"])
    if "crypto" in (row.get("asset_class") or "").lower() and row.get("ticker"):
        row["ticker"] = row["ticker"].partition(".")[0]
    codes = f"{row.get('status')};{row.get('effect')}".split(";")
    is_sale = row["meaning"] == "sell" or (row.get("quantity") or 0) < 0
    if "O" in codes and is_sale and row["meaning"] in ("sell", "signed"):
        row["meaning"] = "short"
    # The time is New York's, so in Sydney or Tokyo it can belong to the day before.
    stamp, day = row.get("date"), row.get("trade_date")
    if day and stamp and day != (stamp.date() if isinstance(stamp, datetime) else stamp):
        row["date"], row["time"] = day, None
    return [row]


def _amend_history(row: Values) -> list[Values]:
    """Tell the price's currency from the gross amount, which is in the account's."""
    base, worth = row.get("base"), abs((row.get("quantity") or 0) * (row.get("price") or 0))
    row["fees_currency"] = base
    if not row.get("currency") and worth and row.get("amount"):
        if math.isclose(worth, abs(row["amount"]), rel_tol=1e-4, abs_tol=0.01):
            row["currency"] = base
        elif base == "GBP" and math.isclose(worth / 100, abs(row["amount"]), rel_tol=1e-3):
            row["currency"] = "GBp"
    row["amount"] = None
    return _amend(row)


_ACTIVITY = Layout(
    _NAME,
    ("header", "datadiscriminator", "date/time|datum/zeit|date/heure|fecha/hora"),
    {
        "level": "datadiscriminator",
        "asset_class": _ASSET_CLASS,
        "currency": _CURRENCY,
        "account": "account|konto",
        "ticker": "symbol|symbole|símbolo",
        "date": "date/time|datum/zeit|date/heure|fecha/hora",
        "quantity": _QUANTITY,
        "price": "t. price|trade price|t.-kurs|prix trans*|precio trans*|price",
        "status": "code|código",
    },
    (*_NOT_SHARES, *_TRADES),
    title="activity statement",
    fees="comm/fee|comm in*|commission|prov./gebühr|comm/tarif|tarifa/com*|tax",
    negative_fees=True,
    levels=("TRADE", "ORDER"),
    sectioned=True,
    context=_statement,
    amend=_amend,
)


def _counted(sections: str, meaning: str) -> Layout:
    """Describe sections of an activity statement whose rows are only counted."""
    columns = {"level": "header", "asset_class": "asset category|subtitle|currency"}
    rules = (
        Rule("asset_class", "^total", "summary"),
        Rule("description", r"\) split ", "split"),
        Rule("level", "", meaning),
    )
    columns["description"] = "description"
    return replace(
        _ACTIVITY, signature=("header", sections), columns=columns, rules=rules, levels=()
    )


_FLEX = Layout(
    _NAME,
    (
        "client account id|currency primary|ib commission|conid|ib exec id|fx rate to base|"
        "ib order id|open/close indicator|level of detail|notes/codes",
        "trade price|buy/sell",
        "quantity",
        "trade date|date/time",
    ),
    {
        "element": "flex element",
        "level": "level of detail",
        "asset_class": _ASSET_CLASS,
        "account": "client account id|account id",
        "currency": _CURRENCY,
        "ticker": "symbol",
        "security_id": "isin|cusip",
        "exchange": "listing exchange",
        "date": "date/time",
        "trade_date": "trade date",
        "time": "trade time",
        "action": "buy/sell",
        "effect": "open/close indicator",
        "status": "notes/codes|notes|code",
        "quantity": "quantity",
        "price": "trade price|price",
        "fees_currency": "ib commission currency|commission currency",
        "broker_id": "trade id",
    },
    (
        Rule("element", "CashTransaction", "cash"),
        Rule("element", "CorporateAction", "corporate_action"),
        *_NOT_SHARES,
        # Where a query has no column for the symbol or the class, only this shows a currency deal.
        Rule("names", "^$", "currency"),
        Rule("element", "Transfer", "transfer"),
        *_TRADES,
    ),
    title="Flex query",
    fees="ib commission|commission|taxes",
    negative_fees=True,
    extracts=(_STAMP,),
    levels=("EXECUTION", "ORDER"),
    date_order="month",
    sectioned=True,
    amend=_amend,
)

LAYOUTS = (
    _ACTIVITY,
    replace(
        _ACTIVITY,
        signature=("header", "transfers", "direction"),
        columns={
            **{name: _ACTIVITY.columns[name] for name in ("currency", "account", "ticker")},
            "asset_class": _ASSET_CLASS,
            "date": "date",
            "action": "direction",
            "quantity": _QUANTITY,
        },
        rules=(*_NOT_SHARES, Rule("action", "out", "transfer_out"), Rule("action", "", "transfer")),
    ),
    Layout(
        _NAME,
        ("header", "transaction history", "transaction type"),
        {
            "date": "date",
            "account": "account",
            "action": "transaction type",
            "ticker": "symbol",
            "quantity": "quantity",
            "price": "price",
            "currency": "price currency",
            "amount": "gross amount",
        },
        (
            Rule("action", "forex", "currency"),
            *BY_SYMBOL,
            *BUYS_AND_SELLS,
            Rule("action", "assignment|exercise", "signed"),
            Rule("action", "split", "split"),
            Rule("action", "corporate", "corporate_action"),
            Rule("action", "transfer", "transfer"),
            CASH,
        ),
        title="transaction history",
        fees="commission|transaction fees",
        negative_fees=True,
        newest_first=True,
        sectioned=True,
        context=_statement,
        amend=_amend_history,
    ),
    replace(_FLEX, signature=("flex element",)),
    _FLEX,
    _counted("corporate actions", "corporate_action"),
    _counted(
        "dividends|withholding tax|deposits & withdrawals|interest|fees|payment in lieu*", "cash"
    ),
)
