"""eToro's account statement: its sheet Account Activity. Amounts are in the account's dollars."""

from aftercast.trades.brokers.common import BY_ASSET_CLASS, CORPORATE_ACTIONS
from aftercast.trades.brokers.layout import FEE, Layout, Rule, Values

# Its own suffixes, where they are not Yahoo's.
_SUFFIXES = {"NV": "AS", "ZU": "SW", "ASX": "AX", "LSB": "LS"}


def _amend(row: Values) -> list[Values]:
    base, _, suffix = (row.get("ticker") or "").rpartition(".")
    return [
        row | {"ticker": f"{base}.{_SUFFIXES[suffix]}"} if base and suffix in _SUFFIXES else row
    ]


LAYOUTS = (
    Layout(
        "eToro",
        ("date", "type", "details", "position id", "realized equity*"),
        {
            "date": "date",
            "action": "type",
            "description": "details",
            "amount": "amount",
            "quantity": "units*",
            "broker_id": "position id",
            "asset_class": "asset type",
        },
        (
            *BY_ASSET_CLASS,
            Rule("action", "^open position", "buy"),
            Rule("action", "^position closed|^profit/loss of trade", "sell"),
            Rule("action", "^(?:SDRT|commission)$", FEE),
            Rule("action", "split", "split"),
            Rule("action", "fee|dividend", "cash"),
            *CORPORATE_ACTIONS,
            Rule("action", "staking|airdrop", "reinvestment"),
            Rule("action", "transfer to.*wallet", "transfer_out"),
        ),
        extracts=(
            ("description", r"^(?P<ticker>[\w.-]+?)(?:\.RTH|\.EXT)?/(?P<listing_currency>\w{3})$"),
        ),
        date_order="day",
        currency="USD",
        amend=_amend,
    ),
)
