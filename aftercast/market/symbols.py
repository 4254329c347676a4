"""The symbol that the user means by a ticker, given their aliases and their default market."""

from aftercast.market.markets import US, market_of
from aftercast.settings.model import Settings
from aftercast.tickers import bare, yahoo_spelling


def normalise(text: str, settings: Settings | None = None) -> str:
    """Spell a ticker as Yahoo does. Without settings, no alias or default market applies."""
    if settings is None:
        return yahoo_spelling(text)
    for alias, symbol in settings.market.aliases.items():
        if alias.upper() == bare(text).upper():
            return yahoo_spelling(symbol)
    suffix = settings.market.default_suffix.removeprefix(".").upper()
    return yahoo_spelling(
        text, lambda base: suffix if market_of(base) is US and not base.startswith("^") else ""
    )
