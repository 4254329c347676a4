"""The currency that a written amount names, as in £25.10, 2510p or 9.00 SEK."""

import re

from aftercast.intake.fields import Field
from aftercast.intake.numbers import readings

# A dollar sign alone could be any dollar.
SIGNS = {"$": None, "£": "GBP", "€": "EUR", "p": "GBp", "pence": "GBp", "US$": "USD", "C$": "CAD"}
_AMOUNT = Field("amount", "number")


def currency_of(amount: object) -> str | None:
    if not isinstance(amount, str) or (amount[:1].isdigit() and amount[-1].isdigit()):
        return None
    sign = readings(amount, _AMOUNT).currency or ""
    return SIGNS.get(sign) or (sign if re.fullmatch("[A-Z]{3}", sign) else None)
