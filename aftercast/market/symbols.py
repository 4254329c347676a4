"""From the ways people write a ticker to the way Yahoo does."""

import re
import unicodedata

from aftercast.errors import InputError
from aftercast.market.markets import US, market_of
from aftercast.settings.market import MarketSettings
from aftercast.settings.model import Settings

_SYMBOL = re.compile(r"\^?[A-Z0-9][A-Z0-9&_.-]{0,23}(=[XF])?")

# Exchange prefixes, as charting sites write them, by Yahoo's suffix.
_PREFIXES = {
    prefix: suffix
    for suffix, prefixes in {
        "": "NASDAQ NYSE AMEX NYSEARCA NYSEAMERICAN ARCA BATS CBOE OTC OTCMKTS XNAS XNYS",
        "AS": "AMS",
        "AX": "ASX",
        "BO": "BSE BOM",
        "DE": "XETR XETRA ETR",
        "F": "FWB FRA",
        "HK": "HKEX HKG",
        "KS": "KRX",
        "L": "LSE LON",
        "MC": "BME",
        "MI": "MIL BIT",
        "NS": "NSE",
        "PA": "EPA",
        "RO": "BVB",
        "SA": "BMFBOVESPA BVMF",
        "ST": "OMXSTO STO",
        "SW": "SIX SWX",
        "T": "TYO",
        "TO": "TSX",
        "TW": "TWSE",
        "V": "TSXV",
        "WA": "GPW",
    }.items()
    for prefix in prefixes.split()
}
_COIN_EXCHANGES = {"BINANCE", "BITSTAMP", "COINBASE", "CRYPTO", "KRAKEN"}

# Reuters' and Stooq's suffixes, where they differ from Yahoo's.
_SUFFIXES = dict.fromkeys(("O", "OQ", "N", "K", "P", "PK", "US"), "") | {
    "S": "SW",
    "VX": "SW",
    "I": "IR",
    "J": "JO",
    "UK": "L",
    "JP": "T",
}
_SHARE_CLASSES = {"A", "B", "C"}


def normalise(text: str, settings: Settings | None = None) -> str:
    """The symbol in Yahoo's spelling. Without settings, no alias or default market applies."""
    market = settings.market if settings else MarketSettings()
    written = unicodedata.normalize("NFKC", text).strip().removeprefix("$")
    for alias, symbol in market.aliases.items():
        if alias.upper() == written.upper():
            return normalise(symbol)
    base, suffix = _split_market(written, text)
    base = re.sub(r"[./ ](?=[A-Z]$)|/(?=USDT?$)", "-", base.upper()).removesuffix(".")
    # Exchanges quote coins in Tether, where Yahoo has the dollar pair.
    base = re.sub(r"^(\w+?)-?USDT$", r"\1-USD", base)
    if suffix is None and market_of(base) is US and not base.startswith("^"):
        suffix = market.default_suffix.removeprefix(".").upper()
    if suffix == "HK" and base.isdigit():
        base = base.lstrip("0").zfill(4)
    symbol = f"{base}.{suffix}" if suffix else base
    if not _SYMBOL.fullmatch(symbol):
        raise InputError(f"{text[:40]!r} is not a ticker. Write it like NVDA, BRK-B or REL.L.")
    return symbol


def _split_market(written: str, text: str) -> tuple[str, str | None]:
    """The symbol without its market, and that market's suffix: "" for US, None if unsaid."""
    if ":" in written:
        prefix, _, base = (part.strip() for part in written.upper().partition(":"))
        if prefix in _COIN_EXCHANGES:
            return re.sub(r"[-/]?USD[TC]?$", "-USD", base), ""
        if prefix not in _PREFIXES:
            raise InputError(
                f"{text[:40]!r} names an exchange that is unknown or could be several. "
                "Write it with Yahoo's suffix, like REL.L or 7203.T."
            )
        return base, _PREFIXES[prefix]
    base, dot, suffix = written.rpartition(".")
    suffix = suffix.upper()
    if not dot or not suffix.isalpha() or suffix in _SHARE_CLASSES:
        return written, None
    # Reuters writes a share class as one small letter: BRKb.N.
    base = re.sub(r"^([A-Z]{2,})([a-c])$", r"\1-\2", base)
    return base, _SUFFIXES.get(suffix, suffix)
