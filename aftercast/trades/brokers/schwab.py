"""Charles Schwab's transaction history, as CSV or JSON."""

import re

from aftercast.trades.brokers.common import BUYS_AND_SELLS, BY_SYMBOL, CASH, CORPORATE_ACTIONS
from aftercast.trades.brokers.layout import Layout, Rows, Rule, Values


def _title(rows: Rows, start: int) -> Values:
    """Read the account from the title that older exports have."""
    titles = (str(row[0]) for row in rows[:start] if row)
    found = next(filter(None, (re.search(r"for account (.*) as of", t) for t in titles)), None)
    return {"account": found[1]} if found else {}


LAYOUTS = (
    Layout(
        "Schwab",
        ("date", "action", "symbol", "description", "fees & comm*"),
        {
            "date": "date",
            "action": "action",
            "ticker": "symbol",
            "quantity": "quantity",
            "price": "price",
        },
        (
            *CORPORATE_ACTIONS,
            *BY_SYMBOL,
            Rule("action", "to (?:open|close)|^expired|^assigned|exercise", "option"),
            Rule("action", "^cancel", "cancel"),
            *BUYS_AND_SELLS,
            Rule("action", "^reinvest shares|^reinvestment adj", "reinvestment"),
            Rule("action", "cash in lieu", "cash_in_lieu"),
            Rule("action", "journal|transfer|stock plan activity", "transfer"),
            CASH,
        ),
        fees="fees & comm*",
        # A row booked late has both days, of which the second is the trade's.
        extracts=(("date", r"as of (?P<date>.+)"),),
        date_order="month",
        newest_first=True,
        currency="USD",
        account_in_name=r"XXX+\d{3,4}(?=_Transactions)",
        context=_title,
    ),
)
