"""The fields that a table of fills may have, with their names in a plain sheet."""

from typing import Any

from aftercast.intake.fields import SYMBOL_NAMES, Field, Kind


def _field(name: str, kind: Kind, synonyms: str = "", **more: Any) -> Field:
    return Field(name, kind, tuple(filter(None, synonyms.split("|"))), **more)


SHEET_FIELDS = (
    Field("ticker", "text", (*SYMBOL_NAMES, "security", "asset", "coin", "stock symbol")),
    _field(
        "date",
        "stamp",
        "trade date|execution date|fill date|transaction date|datetime|timestamp|executed at|"
        "filled at|day|datum|fecha|date acquired|purchase date",
    ),
    _field("time", "raw", "trade time|execution time|exec time|fill time"),
    _field(
        "side",
        "text",
        "buy/sell|b/s|buy or sell|action|direction|transaction type|trade type|transaction|type|"
        "activity|operation",
    ),
    _field(
        "quantity",
        "number",
        "filled qty|filled quantity|qty|shares|units|shares traded|no. of shares|number of shares|"
        "size|share change|anzahl|stück|cantidad|quantité",
        units=("shares", "share", "sh"),
    ),
    _field(
        "price",
        "number",
        "fill price|trade price|traded price|execution price|avg price|average price|"
        "price per share|unit price|share price|price/share|cost per share|purchase price|"
        "average cost|avg cost|cost price|kurs|preis|precio|prix",
        words=("close",),
    ),
    _field("currency", "text", "ccy|price currency|währung"),
    _field("fees_currency", "text", "fee currency|commission currency"),
    _field("account", "text", "account number|account no|account id|acct|account name|portfolio"),
    _field("security_id", "text", "isin|cusip"),
    _field("exchange", "text", "listing exchange"),
    _field("asset_class", "text", "asset type|asset category|security type"),
    _field("broker_id", "text", "trade id|execution id|exec id|transaction id|order id"),
    _field("nature", "text"),
    _field("short", "text"),
    _field("setup_type", "text", "setup|strategy"),
    _field("reason", "text", "why"),
    _field("stop", "number", "stop loss|stop price"),
    _field("target", "number", "target price|take profit"),
)

# What only brokers' descriptions use, in their rules and their `amend`.
_BROKERS_TEXT = (
    "action",
    "description",
    "status",
    "level",
    "effect",
    "listing_currency",
    "element",
)
FIELDS = (
    *(each for each in SHEET_FIELDS if each.name != "side"),
    *(Field(name) for name in _BROKERS_TEXT),
    Field("trade_date", "date"),
    # The fill's worth before fees.
    Field("amount", "number"),
    # Units of the price's currency for one of the account's.
    Field("rate", "number"),
    Field("margin", "number"),
)
