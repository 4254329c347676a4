"""Coinbase's transaction report, and the fills of Coinbase Pro and Advanced Trade."""

import re

from aftercast.errors import InputError
from aftercast.intake.values import read_number
from aftercast.trades.brokers.common import BUYS_AND_SELLS, FIAT, MONEY
from aftercast.trades.brokers.layout import Layout, Rows, Rule, Values

_CONVERTED = re.compile(r"Converted [\d.,]+ (\w+) to ([\d.,]+) (\w+)")


def _in_any_currency(name: str) -> str:
    """Spell a column as the oldest reports do too, which put the currency first."""
    return "|".join(f"{currency} {name}" for currency in ("", *FIAT.split("|")))


def _holder(rows: Rows, start: int) -> Values:
    names = [str(row[1]) for row in rows[:start] if len(row) > 1 and row[0] == "User"]
    return {"holder": names[0].partition("@")[0]} if names else {}


def _amend(row: Values) -> list[Values]:
    if (row.get("action") or "").lower() == "convert":
        return _legs(row)
    # Older reports round a price to the cent, so a cheap coin's subtotal tells it better.
    price = row.get("price") or 0
    is_rounded = price < 10 and price == round(price, 2) and abs(row.get("amount") or 0) > price
    return [row | {"price": None} if is_rounded and row["meaning"] in ("buy", "sell") else row]


def _legs(row: Values) -> list[Values]:
    """Write a conversion as the sale and the purchase that it is."""
    found = _CONVERTED.search(row.get("description") or "")
    if not found or not row.get("quantity"):
        raise InputError("is a conversion that does not say what became what")
    given, received, coin = found[1], read_number(found[2]), found[3]
    # ETH2 was staked ether.
    if given.removesuffix("2") == coin.removesuffix("2"):
        return [row | {"meaning": "internal"}]
    if row.get("ticker") == coin:
        return [row | {"meaning": "summary"}]
    worth = row.get("amount") or row["quantity"] * (row.get("price") or 0)
    bought = {"ticker": coin, "quantity": received, "price": None, "amount": worth}
    legs = [row | {"meaning": "sell"}, row | bought | {"meaning": "buy"}]
    legs = [leg for leg in legs if not re.fullmatch(MONEY, leg["ticker"] or "")]
    for leg in legs[1:]:
        leg["fees"] = None
    return legs or [row | {"meaning": "currency"}]


LAYOUTS = (
    Layout(
        "Coinbase",
        ("timestamp", "transaction type", "asset", "quantity transacted"),
        {
            "broker_id": "id",
            "date": "timestamp",
            "action": "transaction type",
            "ticker": "asset",
            "quantity": "quantity transacted",
            "currency": "price currency|spot price currency",
            "price": f"price at transaction|{_in_any_currency('spot price at transaction')}",
            "amount": _in_any_currency("subtotal"),
            "description": "notes",
        },
        (
            Rule("action", "^convert$", "sell"),
            Rule("ticker", f"^(?:{FIAT})$", "cash"),
            Rule("ticker", f"^(?:{MONEY})$", "currency"),
            Rule("action", r"\bbuy$", "buy"),
            Rule("action", r"\bsell$|^card spend", "sell"),
            Rule("action", "staking transfer|^vault|eth2 deprecation", "internal"),
            Rule("action", "income|reward|earn|airdrop|interest|rebate", "reinvestment"),
            Rule("action", "^asset migration|^(?:un)?wrap", "corporate_action"),
            # These are named as the other exchange sees them.
            Rule("action", "^(?:pro|exchange|prime) withdrawal|^receive|^deposit", "transfer"),
            Rule("action", "^(?:pro|exchange|prime) deposit|^send|^withdrawal", "transfer_out"),
            Rule("action", "^admin debit|dust$", "transfer_out"),
        ),
        fees=_in_any_currency("fees*"),
        extracts=(("ticker", "^(?P<ticker>ETH)2$"),),
        date_order="month",
        newest_first=True,
        currency="USD",
        coins=True,
        context=_holder,
        amend=_amend,
    ),
    Layout(
        "Coinbase",
        ("trade id", "product", "side", "size", "size unit"),
        {
            "broker_id": "trade id",
            "description": "product",
            "action": "side",
            "date": "created at",
            "quantity": "size",
            "price": "price",
        },
        (Rule("ticker", f"^(?:{MONEY})$", "currency"), *BUYS_AND_SELLS),
        title="fills",
        fees="fee",
        extracts=(("description", r"^(?P<ticker>\w+)-(?P<currency>\w+)$"),),
        coins=True,
    ),
)
