"""Kraken's trades. A pair may be spelled XXBTZUSD, XBTUSD or BTC/USD."""

from aftercast.trades.brokers.common import BUYS_AND_SELLS, FIAT, MONEY
from aftercast.trades.brokers.layout import Layout, Rule, Values

_OWN_CODES = {"XBT": "BTC", "XDG": "DOGE"}
# Its oldest coins have an X before their code, and then a Z or an X before the quote's.
_OLDEST = "XBT|ETH|LTC|XRP|XLM|XMR|ZEC|ETC|XDG|REP|MLN"


def _amend(row: Values) -> list[Values]:
    for name in ("ticker", "currency"):
        row[name] = _OWN_CODES.get(row.get(name) or "", row.get(name))
    # A sale on margin that closes nothing opens a short.
    if (
        row["meaning"] == "sell"
        and row.get("margin")
        and "closing" not in (row.get("status") or "")
    ):
        row["meaning"] = "short"
    return [row]


LAYOUTS = (
    Layout(
        "Kraken",
        ("txid", "pair", "type", "vol"),
        {
            "broker_id": "txid",
            "description": "pair",
            "date": "time",
            "action": "type",
            "quantity": "vol",
            "price": "price",
            "margin": "margin",
            "status": "misc",
        },
        (Rule("ticker", f"^(?:{MONEY})$", "currency"), *BUYS_AND_SELLS),
        fees="fee",
        extracts=(
            ("description", rf"^(?P<ticker>\w+?)(?P<currency>{FIAT}|USD[TC]|DAI|XBT|BTC|ETH)$"),
            ("description", r"^(?P<ticker>\w+)/(?P<currency>\w+)$"),
            ("description", rf"^[XZ]?(?P<ticker>{_OLDEST}|{MONEY})[XZ](?P<currency>\w{{3}})$"),
        ),
        coins=True,
        amend=_amend,
    ),
    Layout(
        "Kraken",
        ("txid", "refid", "asset", "balance"),
        refusal="is Kraken's ledger, which has no prices. Export Trades instead.",
    ),
)
