"""Which listing a file means by a symbol, an ISIN or a CUSIP. What is in doubt is left open."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.ambiguity import unambiguous_symbol
from aftercast.market.coins import is_known_coin
from aftercast.market.markets import EXCHANGES, MINOR_UNITS, US, market_of
from aftercast.store.tables.trades import security_symbols
from aftercast.tickers import bare, yahoo_spelling

ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}[0-9]")
CUSIP = re.compile(r"[0-9A-Z][0-9]{2}[0-9A-Z]{5}[0-9]")
DOLLAR_COINS = ("USDT", "USDC", "DAI", "BUSD", "TUSD", "PYUSD", "USDP", "GUSD", "FDUSD", "USDG")
# Funds from these countries often trade in dollars in London, and companies in New York.
_FUND_DOMICILES = ("IE", "LU", "JE")
# Where one currency has several exchanges, the likeliest come first.
_LIKELIEST = ("DE", "PA", "AS", "MI", "MC", "TO", "NS", "KS", "TW")

# The symbol for each name and currency, as `security_symbols` has them.
Answers = Mapping[tuple[str, str | None], str]


class Security(NamedTuple):
    """What a file says was traded."""

    ticker: str | None
    # An ISIN or a CUSIP.
    identifier: str | None = None
    currency: str | None = None
    # Yahoo's suffix, or US.
    exchange: str | None = None
    # Whether `currency` is the listing's, and not merely what was paid in.
    listed_in_currency: bool = False
    is_coin: bool = False


class Listing(NamedTuple):
    # Yahoo's symbol if `is_known`, and otherwise the name that is left open.
    ticker: str
    is_known: bool
    written_as: str | None
    timezone: str


def is_identifier(text: str) -> bool:
    return bool(ISIN.fullmatch(text) or CUSIP.fullmatch(text))


def isin_of(cusip: str) -> str:
    """Give a US security's ISIN, whose last digit is Luhn's check over the rest (ISO 6166)."""
    digits = "".join(str(int(character, 36)) for character in f"US{cusip}")
    weighted = "".join(str(int(digit) * (2 - at % 2)) for at, digit in enumerate(digits[::-1]))
    return f"US{cusip}{-sum(map(int, weighted)) % 10}"


def on_exchange(symbol: str, suffix: str) -> str:
    """Spell a symbol that names no market as one on this exchange."""
    return yahoo_spelling(symbol, lambda _: "" if suffix == "US" else suffix)


def read_answers(conn: sa.Connection) -> Answers:
    rows = conn.execute(security_symbols.select().order_by(security_symbols.c.id))
    return {(row.name, row.currency): row.symbol for row in rows}


def suffixes_for(currency: str | None) -> list[str]:
    """List the exchanges that quote in a currency, the likeliest first."""
    major = MINOR_UNITS.get(currency or "", currency)
    found = [s for s, m in EXCHANGES.items() if MINOR_UNITS.get(m.currency, m.currency) == major]
    return [s for s in _LIKELIEST if s in found] + [s for s in found if s not in _LIKELIEST]


def find_listing(home: Home, security: Security, answers: Answers) -> Listing:
    """Name the listing from earlier answers, or else from what the file proves."""
    name = bare(security.ticker or security.identifier or "").upper()
    if not name:
        raise InputError("has no symbol, ISIN or CUSIP")
    symbol = None if is_identifier(name) or not security.ticker else _symbol(home, security)
    # The zone never depends on an answer, so that a fill keeps its date once one is given.
    likely = security.exchange or next(iter(suffixes_for(security.currency)), "US")
    zone = (market_of(symbol) if symbol else EXCHANGES.get(likely, US)).timezone
    for each in (security.identifier, name, symbol):
        for currency in (security.currency or "", None):
            if answer := answers.get((each or "", currency)):
                return Listing(answer, True, None if answer == name else name, zone)
    return Listing(symbol or name, bool(symbol), None if symbol in (None, name) else name, zone)


def _symbol(home: Home, security: Security) -> str | None:
    text, currency = security.ticker or "", security.currency
    coin, slash, quote = text.upper().partition("/")
    if security.is_coin or (slash and is_known_coin(coin)):
        return coin_pair(coin, quote or currency or "USD")
    if bare(text).upper() in map(str.upper, home.settings.market.aliases):
        return unambiguous_symbol(home, text)
    as_us, as_london = on_exchange(text, "US"), on_exchange(text, "L")
    # These are the same only where the text names its market.
    if as_us == as_london or market_of(as_us) is not US:
        return as_us
    if security.exchange:
        return on_exchange(text, security.exchange)
    if currency == "USD" and (security.identifier or "").startswith(_FUND_DOMICILES):
        return None
    if currency == "USD" and security.listed_in_currency:
        return as_us
    usual = unambiguous_symbol(home, text)
    if currency is None or market_of(usual).name in suffixes_for(currency):
        return usual
    if currency == "USD":
        return as_us
    suffixes = suffixes_for(currency)
    is_listings = security.listed_in_currency or currency in MINOR_UNITS
    if is_listings and suffixes and currency != "EUR":
        return on_exchange(text, suffixes[0])
    return None


def coin_pair(coin: str, quote: str) -> str:
    """Spell a coin's pair in a currency. Where Yahoo has no such pairs, give the dollar's."""
    pair = yahoo_spelling(f"{coin}-{'USD' if quote in DOLLAR_COINS else quote}")
    return pair if market_of(pair).name == "CRYPTO" else yahoo_spelling(f"{coin}-USD")
