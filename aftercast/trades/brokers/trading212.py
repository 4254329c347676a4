"""Trading 212's history. Older exports name a fee's currency in its column's name."""

from aftercast.trades.brokers.common import CASH, CORPORATE_ACTIONS
from aftercast.trades.brokers.layout import Layout, Rule

LAYOUTS = (
    Layout(
        "Trading 212",
        ("action", "time", "no. of shares", "price / share"),
        {
            "action": "action",
            "date": "time",
            "security_id": "isin",
            "ticker": "ticker",
            "quantity": "no. of shares",
            "price": "price / share",
            "currency": "currency (price / share)",
            "rate": "exchange rate",
            "broker_id": "id",
        },
        (
            Rule("action", r"\bbuy$", "buy"),
            Rule("action", r"\bsell$", "sell"),
            Rule("action", "^currency conversion", "currency"),
            Rule("action", "^dividend|^result adjustment", "cash"),
            *CORPORATE_ACTIONS,
            Rule("action", "^transfer out", "transfer_out"),
            Rule("action", "^transfer in", "transfer"),
            CASH,
        ),
        fees="transaction fee|finra fee|stamp duty*|currency conversion fee|"
        "french transaction tax|ptm levy|sec fee",
        # A dividend's rate is "Not available".
        extracts=(("rate", r"^not available(?P<rate>)$"),),
    ),
)
