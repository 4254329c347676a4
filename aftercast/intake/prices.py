"""Price files, read into one series per symbol. Storing them is the market's job."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from aftercast.arrays import Days
from aftercast.errors import InputError, UsageError
from aftercast.intake import price_faults, price_stamps
from aftercast.intake.fields import Rejected, in_file_order
from aftercast.intake.file_names import is_small_file, symbol_in_name
from aftercast.intake.options import ReadOptions, TradingDay
from aftercast.intake.price_faults import reject
from aftercast.intake.price_layouts import NUMBERS, holds_snapshots, is_as_traded
from aftercast.intake.price_rows import EVENTS, PriceRows, read_rows
from aftercast.intake.trading_dates import trading_dates
from aftercast.market.markets import US, currency_code, market_of
from aftercast.market.series import PriceSeries
from aftercast.market.symbols import normalise
from aftercast.parsing.text import Source, load, quote
from aftercast.settings.model import Settings

_HOURLY_COLUMNS = ("time", "open", "high", "low", "close", "volume")


@dataclass(frozen=True)
class PriceHints:
    """What the user says about the prices, where a file does not."""

    symbol: str | None = None
    currency: str | None = None
    # The zone of stamps that give none. For hourly ones, UTC by default.
    timezone: str | None = None
    settings: Settings | None = None
    trading_day: TradingDay | None = None

    def __post_init__(self) -> None:
        # Checked here, so that a folder gives one error and not one for each file.
        if self.symbol is not None:
            normalise(self.symbol, self.settings)
        if self.currency is not None:
            currency_code(self.currency)
        try:
            ZoneInfo(self.timezone or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UsageError(
                f"--timezone {self.timezone} is not a time zone. Write it like Europe/Athens."
            ) from None


@dataclass
class PriceFile:
    origin: str
    series: list[PriceSeries] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)


def read_prices(
    source: Source, hints: PriceHints | None = None, options: ReadOptions | None = None
) -> PriceFile:
    """Read one file's series. A row without a close is no bar, and is kept only for its events."""
    hints = hints or PriceHints()
    rows = read_rows(load(source), options or ReadOptions())
    if plain := _plain_series(rows, hints):
        return PriceFile(rows.origin, [plain], list(dict.fromkeys(rows.notes)))
    price_faults.settle_numbers(rows)
    if rows.frame.empty:
        if not rows.rejected:
            raise InputError(f"{rows.origin} holds no prices.")
        return PriceFile(rows.origin, [], rows.notes, in_file_order(rows.rejected))
    series = [_series(rows, symbol, bars, hints) for symbol, bars in _by_symbol(rows, hints)]
    return PriceFile(
        rows.origin,
        [each for each in series if len(each.bars)],
        list(dict.fromkeys(rows.notes)),
        in_file_order(rows.rejected),
    )


def read_each(
    paths: Sequence[Path], hints: PriceHints, options: ReadOptions
) -> Iterator[PriceFile | InputError]:
    """Read files two at a time, as Arrow lets go of the interpreter. Yield them in order."""

    def read(path: Path) -> PriceFile | InputError:
        try:
            return read_prices(path, hints, options)
        except InputError as error:
            return error.with_traceback(None)

    # Ctrl-C cannot stop a thread, and two large files would take twice the memory.
    with ThreadPoolExecutor(2) as pool:
        yield from (pool.map if all(map(is_small_file, paths)) else map)(read, paths)


def _plain_series(rows: PriceRows, hints: PriceHints) -> PriceSeries | None:
    """Take faultless daily bars as they stand. Mending nothing costs pandas more than parsing."""
    columns, redated = rows.columns, hints.trading_day or holds_snapshots(rows.headers)
    if redated or rows.rejected or rows.bar_length or not price_faults.is_faultless(columns):
        return None
    given = hints.symbol and normalise(hints.symbol, hints.settings)
    symbol = given or _symbol_from_name(rows, hints, saturdays=False)
    _is_hourly(rows, columns["stamp"])  # It refuses weekly and monthly bars.
    bars = {"date": columns["stamp"], **{n: columns[n] for n in NUMBERS if n in columns}}
    return PriceSeries(
        symbol,
        bars,
        currency=_noted_currency(rows, symbol, [], hints),
        restated=not is_as_traded(rows.headers),
        origin=rows.origin,
    )


def _by_symbol(rows: PriceRows, hints: PriceHints) -> list[tuple[str, pd.DataFrame]]:
    frame = rows.frame
    given = normalise(hints.symbol, hints.settings) if hints.symbol else None
    spellings = frame["symbol"].dropna().unique() if "symbol" in frame else []
    if len(spellings) == 0 or (given and len(spellings) == 1):
        return [(given or _symbol_from_name(rows, hints, _has_saturdays(frame)), frame)]
    frame = reject(rows, frame, frame["symbol"].isna(), "symbol is missing")
    symbols = {}
    for spelling in spellings:
        try:
            symbols[spelling] = normalise(spelling, hints.settings)
        except InputError as error:
            frame = reject(rows, frame, frame["symbol"] == spelling, str(error))
    groups = [(str(name), bars) for name, bars in frame.groupby(frame["symbol"].map(symbols))]
    if given and given not in symbols.values():
        raise InputError(f"{rows.origin} lists several symbols, and {given} is not among them.")
    return [group for group in groups if given in (None, group[0])]


def _symbol_from_name(rows: PriceRows, hints: PriceHints, saturdays: bool) -> str:
    found = symbol_in_name(rows.origin, saturdays)
    if not found:
        raise InputError(f"{rows.origin} does not say whose prices it holds. Pass --symbol.")
    return normalise(found, hints.settings)


def _has_saturdays(bars: pd.DataFrame) -> bool:
    days = bars["stamp"].to_numpy("datetime64[D]")
    return bool(np.is_busday(days, weekmask="Sat").sum() > len(days) / 20)


def _series(rows: PriceRows, symbol: str, bars: pd.DataFrame, hints: PriceHints) -> PriceSeries:
    snapshots = holds_snapshots(rows.headers)
    hourly = _is_hourly(rows, bars["stamp"].to_numpy())
    stated = list(bars["currency"].dropna().unique()) if "currency" in bars else []
    currency = _noted_currency(rows, symbol, stated, hints)
    if market_of(symbol) is US and _has_saturdays(bars):
        rows.notes.append(f"{symbol} as a US listing, despite Saturdays (a coin is {symbol}-USD)")
    if hourly:
        bars = _stamp_hours(rows, bars, hints.timezone, snapshots)
    else:
        bars = _stamp_days(rows, bars, symbol, hints, snapshots)
    when, *_ = wanted = _HOURLY_COLUMNS if hourly else ("date", *NUMBERS)
    if not bars[when].is_unique:
        bars = price_faults.one_row_each(rows, bars, when)
    rejected = {} if hourly else price_faults.rejected_days(rows, bars)
    bars = price_faults.without_negative_adjustment(rows, bars)
    bars = bars[[name for name in wanted if name in bars]]
    # Where every row was rejected, the rows stay, so that the store still learns of those days.
    if bars["close"].hasnans and (bars["close"].notna().any() or not rejected):
        has_event = (bars[[name for name in EVENTS if name in bars]] > 0).any(axis="columns")
        bars = bars[bars["close"].notna() | has_event]
    return PriceSeries(
        symbol,
        bars.sort_values(when, ignore_index=True),
        hourly=hourly,
        currency=currency,
        restated=not is_as_traded(rows.headers),
        origin=rows.origin,
        rejected=rejected,
    )


def _is_hourly(rows: PriceRows, stamps: Days) -> bool:
    snapshots = holds_snapshots(rows.headers)
    try:
        return price_stamps.is_hourly(stamps, "high" in rows.columns, rows.bar_length, snapshots)
    except InputError as error:
        raise InputError(f"{rows.origin} {error}") from None


def _stamp_hours(
    rows: PriceRows, bars: pd.DataFrame, zone: str | None, snapshots: bool
) -> pd.DataFrame:
    if bars["offset"].isna().any():
        rows.notes.append(f"times in {zone or 'UTC (--timezone says otherwise)'}")
    times = price_stamps.in_utc(bars, zone)
    if snapshots:
        rows.notes.append("each snapshot as the close of the hour before")
        times = times - price_stamps.HOUR
    cause = f"the clocks in {zone} skip or repeat this time"
    bars = reject(rows, bars.assign(time=times), times.isna(), cause)
    return bars[bars["close"].notna()]


def _stamp_days(
    rows: PriceRows, bars: pd.DataFrame, symbol: str, hints: PriceHints, snapshots: bool
) -> pd.DataFrame:
    if not snapshots:
        try:
            days = trading_dates(bars, symbol, hints.timezone, rows.bar_length, hints.trading_day)
        except InputError as error:
            raise InputError(f"{rows.origin} {error}") from None
        if (days > bars["stamp"].to_numpy()).any():
            rows.notes.append("stamps as of the day before their bar (--trading-day overrules it)")
        return bars.assign(date=days.astype("datetime64[us]"))
    rows.notes.append("each midnight snapshot as the close of the day before")
    times = price_stamps.in_utc(bars, None)
    # The newest snapshot is often the moment of the download.
    at_midnight = times - times.dt.normalize() <= pd.Timedelta(minutes=15)
    if not at_midnight.all():
        rows.notes.append("passed over snapshots from other times of day")
    return bars.assign(date=times.dt.normalize() - price_stamps.DAY)[at_midnight]


def _noted_currency(
    rows: PriceRows, symbol: str, stated: list[str], hints: PriceHints
) -> str | None:
    if currency := _currency(rows, symbol, stated, hints):
        rows.notes.append(f"prices in {currency}")
    return currency


def _currency(rows: PriceRows, symbol: str, stated: list[str], hints: PriceHints) -> str | None:
    if hints.currency:
        return currency_code(hints.currency)
    if len(stated) > 1:
        both = " and ".join(map(quote, stated[:2]))
        raise InputError(f"{rows.origin} has {symbol} in both {both}. Keep one currency.")
    if stated:
        return currency_code(stated[0])
    # London quotes in pence, so a pound sign changes the prices a hundredfold.
    if rows.currencies & {"£", "GBP"}:
        return "GBP"
    return "EUR" if rows.currencies & {"€", "EUR"} else None
