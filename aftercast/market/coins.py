"""The names people use for coins. Any other coin is written as a pair, like FOO-USD."""

import re
from typing import NamedTuple


class Coin(NamedTuple):
    """A coin as CoinGecko lists it. Symbols collide; ids do not."""

    id: str
    symbol: str
    name: str
    rank: int | None = None


WELL_KNOWN = {
    symbol: Coin(coin_id, symbol, name)
    for symbol, coin_id, name in (
        ("AAVE", "aave", "Aave"),
        ("ADA", "cardano", "Cardano"),
        ("ALGO", "algorand", "Algorand"),
        ("APT", "aptos", "Aptos"),
        ("ARB", "arbitrum", "Arbitrum"),
        ("ATOM", "cosmos", "Cosmos"),
        ("AVAX", "avalanche-2", "Avalanche"),
        ("BCH", "bitcoin-cash", "Bitcoin Cash"),
        ("BNB", "binancecoin", "Binance Coin"),
        ("BTC", "bitcoin", "Bitcoin"),
        ("DOGE", "dogecoin", "Dogecoin"),
        ("DOT", "polkadot", "Polkadot"),
        ("ETC", "ethereum-classic", "Ethereum Classic"),
        ("ETH", "ethereum", "Ethereum"),
        ("FIL", "filecoin", "Filecoin"),
        ("HBAR", "hedera-hashgraph", "Hedera"),
        ("ICP", "internet-computer", "Internet Computer"),
        ("LINK", "chainlink", "Chainlink"),
        ("LTC", "litecoin", "Litecoin"),
        ("NEAR", "near", "NEAR Protocol"),
        ("OP", "optimism", "Optimism"),
        ("SHIB", "shiba-inu", "Shiba Inu"),
        ("SOL", "solana", "Solana"),
        ("SUI", "sui", "Sui"),
        ("TRX", "tron", "Tron"),
        ("UNI", "uniswap", "Uniswap"),
        ("USDC", "usd-coin", "USD Coin"),
        ("USDT", "tether", "Tether"),
        ("XLM", "stellar", "Stellar"),
        ("XMR", "monero", "Monero"),
        ("XRP", "ripple", "Ripple"),
        ("ZEC", "zcash", "Zcash"),
    )
}

# Popular coins whose symbol is no well-known stock's. Their ids are looked up when needed.
_ALSO_KNOWN = """1INCH BONK CRV DAI DYDX EGLD ENA FDUSD FLOKI GALA INJ JUP KAS LDO MATIC MKR ONDO
PAXG PENDLE PENGU PEPE PYTH PYUSD RENDER RNDR RUNE STETH SUSHI TAO THETA TIA TON WBTC WETH WIF WLD
XAUT XTZ"""

# Known coins whose symbol is also a US company's ticker.
SHARED_WITH_A_STOCK = ("APT", "ATOM", "BCH", "LINK", "LTC", "SUI", "TRX")

SYMBOL_BY_NAME = {coin.name.lower(): coin.symbol for coin in WELL_KNOWN.values()} | {
    "ether": "ETH",
    "xbt": "BTC",
}

# An id goes into a URL path, so it holds nothing that could change the path.
COIN_ID = re.compile(r"[a-z0-9][a-z0-9_.-]{0,99}")

QUOTES = ("USD", "EUR", "GBP", "JPY", "AUD", "CAD", "CHF", "BTC", "ETH")


def is_known_coin(symbol: str) -> bool:
    return symbol in WELL_KNOWN or symbol in _ALSO_KNOWN.split()


def pair_of(written: str) -> str | None:
    """Spell eth, $ETH, Ethereum, ETH/USD or ETHUSDT as `ETH-USD`. None for an unknown quote."""
    text = " ".join(written.lower().split()).removeprefix("$")
    if text in SYMBOL_BY_NAME:
        return f"{SYMBOL_BY_NAME[text]}-USD"
    text = text.upper()
    # Only a known coin is cut off its quote: FDUSD and PYUSD are coins themselves.
    if (joined := re.fullmatch(r"(\w+?)(USDT|USD)", text)) and (
        is_known_coin(joined[1]) or joined[2] == "USDT"
    ):
        return f"{joined[1]}-USD"
    base, _, quote = text.replace("/", "-").partition("-")
    quote = "USD" if quote in ("", "USDT") else quote
    return f"{base}-{quote}" if quote in QUOTES and quote != base else None


def split_pair(symbol: str) -> tuple[str, str]:
    base, _, quote = symbol.rpartition("-")
    return base, quote
