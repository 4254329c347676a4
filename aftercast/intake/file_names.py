"""The price files in a folder, and the symbol that a file's name gives away, if it plainly does."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from aftercast.errors import InputError
from aftercast.parsing.limits import MEGABYTE

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")

_TICKER = re.compile(
    r"\^?[A-Za-z0-9&]{1,10}(?:-[A-Za-z]{1,4}|(?:\.[A-Z]{1,3}){1,2}|_(?:p[a-z]|u)(?=\.))?"
    r"(?:\.[A-Za-z]{1,3}|=[XFxf])?"
)
# The number of a second download, and the period and dates that vendors append.
_TAIL = re.compile(r"(?: ?\(\d+\)| copy|-max|-1[hd](?:-[\d-]+)?|, ?\w+)+$")
_STOOQ = re.compile(r"(?:stooq_)?([a-z0-9-]+)[_.]us(?:_d)?")
_CURRENCIES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|RON|HKD|SGD|CNY|INR|MXN|ZAR|TRY|XAU"
_NOT_A_TICKER = re.compile(
    "(?:all|bars|book|chart|clean|closes?|coins|crypto|csv|daily|data|download|export|file|history|"
    "hourly|import|input|klines|long|new|ohlcv?|old|output|prices?|quotes|sample|sheet|stdin|"
    "stocks?|table|temp|tmp|untitled|binance|coinbase|kraken|nasdaq|oanda|stooq|yahoo)[0-9]*",
    re.IGNORECASE,
)


def price_files(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Yield the paths, with each folder replaced by the tables directly inside it."""
    for path in map(Path, paths):
        try:
            inside = sorted(path.iterdir()) if str(path) != "-" and path.is_dir() else None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        if inside is None:
            yield path
            continue
        # Hidden files and Excel's lock files are nobody's data.
        tables = [
            each
            for each in inside
            if each.suffix.lower() in TABLE_SUFFIXES and not each.name.startswith((".", "~$"))
        ]
        if not tables:
            raise InputError(f"{path} has no price files directly in it.")
        yield from tables


def is_small_file(path: Path) -> bool:
    """Tell whether it is a file, and no pipe, that is read in a moment."""
    try:
        return path.is_file() and path.stat().st_size < 5 * MEGABYTE
    except OSError:
        return False


def symbol_in_name(name: str, trades_on_saturdays: bool) -> str | None:
    found = _find_ticker(name)
    if not found:
        return None
    ticker, alone = found
    if re.fullmatch(f"(?:{_CURRENCIES}){{2}}", ticker.upper()):
        return f"{ticker}=X"
    if pair := re.fullmatch("([A-Z0-9]{2,})USD[TC]?", ticker.upper()):
        return f"{pair[1]}-USD"
    # BTC is also a fund in New York. In a vendor's name for a file, Saturdays show the coin.
    return f"{ticker}-USD" if ticker.isalnum() and trades_on_saturdays and not alone else ticker


def _find_ticker(name: str) -> tuple[str, bool] | None:
    """Find the ticker in a file's name. Also tell whether it was the whole name."""
    stem, _, suffix = name.rpartition(".")
    stem = _TAIL.sub("", stem if f".{suffix.lower()}" in TABLE_SUFFIXES else name)
    stem = stem.removeprefix("coingecko_")
    if stooq := _STOOQ.fullmatch(stem):
        return stooq[1], True
    short = len(re.split("[-.=]", stem)[0]) <= 6
    if _is_ticker(stem) and (stem.isupper() or short) and not stem.isdigit():
        return stem, True
    # Among several words, only one in capitals counts.
    capitals = [
        word
        for word in re.split("[_ ]", stem)
        if word.isupper() and _is_ticker(word) and not re.fullmatch(r"\d+[DHM]|[DHMQ]\d+", word)
    ]
    return (capitals[0], False) if len(capitals) == 1 else None


def _is_ticker(word: str) -> bool:
    # ALL is an insurer, where all.csv is everything.
    generic = _NOT_A_TICKER.fullmatch(word) and not (word.isupper() and len(word) <= 4)
    return bool(_TICKER.fullmatch(word)) and not generic
