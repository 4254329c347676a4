"""Ghostfolio's export of activities, as JSON or CSV. Its symbols are mostly Yahoo's."""

import re

from aftercast.market.coins import WELL_KNOWN, is_known_coin
from aftercast.trades.brokers.common import BUYS_AND_SELLS, CASH
from aftercast.trades.brokers.layout import Layout, Rule, Values

_BY_COINGECKO_ID = {coin.id: coin.symbol for coin in WELL_KNOWN.values()}


def _amend(row: Values) -> list[Values]:
    symbol = row.get("ticker") or ""
    # It writes Yahoo's BTC-USD as BTCUSD.
    if (pair := re.fullmatch(r"(\w+)USD", symbol)) and (is_known_coin(pair[1]) or len(symbol) > 5):
        row["ticker"] = f"{pair[1]}-USD"
    elif (row.get("status") or "").upper() == "COINGECKO":
        row["ticker"] = f"{_BY_COINGECKO_ID[symbol]}-USD" if symbol in _BY_COINGECKO_ID else None
    row["exchange"] = "NYSE" if (row.get("status") or "").upper() == "YAHOO" else None
    return [row]


LAYOUTS = (
    Layout(
        "Ghostfolio",
        ("data source", "unit price|price", "symbol|code"),
        {
            "account": "account id|account",
            "broker_id": "id",
            "status": "data source",
            "date": "date",
            "action": "type|action",
            "ticker": "symbol|code",
            "quantity": "quantity",
            "price": "unit price|price",
            "currency": "currency",
        },
        (
            CASH,
            Rule("action", "^(?:item|liability|valuable)$", "other_asset"),
            Rule("status", "^manual$", "other_asset"),
            *BUYS_AND_SELLS,
        ),
        fees="fee",
        listed_in_currency=False,
        revises_rows=True,
        amend=_amend,
    ),
)
