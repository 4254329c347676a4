"""Which exchange rates turn a holding's currency into the base currency."""

from itertools import product

from aftercast.market.markets import MINOR_UNITS

# Hundredths move exactly as their currency does, so returns need no scaling.
_WHOLE_UNITS = MINOR_UNITS | {"GBX": "GBP"}
# These are quoted as dollars per unit, and all others as units per dollar. The other way
# round, vendors print too few digits for a currency like the yen.
_QUOTED_IN_DOLLARS = {"AUD", "EUR", "GBP", "NZD"}

# Rates to multiply together: each a symbol and its power, 1 or -1.
Route = tuple[tuple[str, int], ...]


def routes(currency: str, base: str) -> list[Route]:
    """List the ways to convert `currency` to `base`. The first is fetched; any may be imported."""
    currency = _WHOLE_UNITS.get(currency, currency)
    if currency == base:
        return [()]
    through_dollars = [
        there + tuple((symbol, -power) for symbol, power in back)
        for there, back in product(_to_dollars(currency), _to_dollars(base))
    ]
    if "USD" in (currency, base):
        return through_dollars
    return [*through_dollars, ((f"{currency}{base}=X", 1),), ((f"{base}{currency}=X", -1),)]


def _to_dollars(currency: str) -> list[Route]:
    if currency == "USD":
        return [()]
    direct: list[Route] = [((f"{currency}USD=X", 1),)]
    inverse: list[Route] = [((f"USD{currency}=X", -1),), ((f"{currency}=X", -1),)]
    return direct + inverse if currency in _QUOTED_IN_DOLLARS else inverse + direct
