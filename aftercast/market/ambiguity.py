"""Tickers that could be a coin's or a stock's, such as LTC, SUI or BTC itself."""

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.coins import SHARED_WITH_A_STOCK, is_known_coin, pair_of, split_pair
from aftercast.market.instruments import lookup
from aftercast.market.symbols import normalise


def coin_named(text: str) -> str | None:
    """Spell a known coin's symbol or name as its pair, such as ETH-USD. None for anything else."""
    pair = pair_of(text)
    return pair if pair and is_known_coin(split_pair(pair)[0]) else None


def unambiguous_symbol(home: Home, text: str) -> str:
    """Spell a new record's ticker as Yahoo does. A known coin is its pair with the dollar.

    One whose symbol is also a company's is refused. An alias settles which is meant, and so does
    a listing of that name already in the home.
    """
    symbol, bare = normalise(text, home.settings), text.strip().removeprefix("$").upper()
    pair = coin_named(bare)
    if pair is None or symbol != bare or symbol == pair:
        return symbol
    with home.ledger.read() as conn:
        known = lookup(conn, symbol) is not None
    if known or bare in map(str.upper, home.settings.market.aliases):
        return symbol
    if bare in (*SHARED_WITH_A_STOCK, "TRON"):
        raise InputError(
            f"{bare} could be a coin or a US listing. Write {pair} for the coin, or {bare}.US for "
            "a stock or fund."
        )
    return pair
