"""Robinhood's account activity report."""

from aftercast.trades.brokers.common import BY_SYMBOL
from aftercast.trades.brokers.layout import Layout, Rule

LAYOUTS = (
    Layout(
        "Robinhood",
        ("activity date", "trans code"),
        {
            "date": "activity date",
            "ticker": "instrument|symbol",
            "description": "description",
            "action": "trans code",
            "quantity": "quantity",
            "price": "price",
            "amount": "amount",
        },
        (
            Rule("action", "^(?:[BS]T[OC]|OEXP|OASGN|OEXCS|OCA|OCC|FUTSWP)$", "option"),
            Rule("action", "^SP[LR]$", "split"),
            Rule("action", "^(?:MRG[SC]|SXCH|SOFF|SDIV|LIQ|WRLS)$", "corporate_action"),
            Rule("action", "^(?:[CM]DIV|DTAX|[AD]FEE|[SL]CAP|SLIP|M?INT|ACH|GOLD)$", "cash"),
            *BY_SYMBOL,
            Rule("description", "dividend reinvestment", "reinvestment"),
            Rule("action", "^[BS]CXL$", "cancel"),
            Rule("action", "^(?:buy|BC)$", "buy"),
            Rule("action", "^sell$", "sell"),
            Rule("action", "^SS$", "short"),
            Rule("action", "^CIL$", "cash_in_lieu"),
            Rule("action", "^ACATO$", "transfer_out"),
            Rule("effect", "S", "transfer_out"),
            Rule("action", "^(?:ACATI|CONV|REC|ITRF)$", "transfer"),
        ),
        # An S after a quantity marks shares that leave.
        extracts=(("quantity", r"^(?P<quantity>[\d.,]+)(?P<effect>S)$"),),
        date_order="month",
        newest_first=True,
        currency="USD",
    ),
)
