"""Tickers that could be a coin's or a stock's, such as LTC, SUI or BTC itself."""

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.coins import SYMBOL_BY_NAME, WELL_KNOWN
from aftercast.market.instruments import lookup
from aftercast.market.symbols import normalise


def unambiguous_symbol(home: Home, text: str) -> str:
    """Spell a new record's ticker as Yahoo does, and refuse a well-known coin's bare symbol.

    An alias settles which is meant, and so does a listing of that name already in the home.
    """
    symbol, bare = normalise(text, home.settings), text.strip().removeprefix("$").upper()
    coin = WELL_KNOWN.get(SYMBOL_BY_NAME.get(bare.lower(), bare))
    if coin is None or symbol != bare:
        return symbol
    with home.ledger.read() as conn:
        known = lookup(conn, symbol) is not None
    if known or bare in map(str.upper, home.settings.market.aliases):
        return symbol
    raise InputError(
        f"{bare} could be the coin {coin.name} or a US listing. Write {coin.symbol}-USD for the "
        f"coin, or {bare}.US for a stock or fund."
    )
