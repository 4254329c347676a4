"""Placebo markets: stocks with fat tails, volatile spells and sectors, and with no direction.

Each day draws one sign for all stocks, and a stock's return is the benchmark's + sign × (its own −
the benchmark's). No rule for choosing stocks can then expect to beat the benchmark.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Floats, Rows
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days

BENCHMARK = "SPY"
SECTOR_SIZE = 6
_FEWEST_STOCKS, _FEWEST_DAYS = 24, 900


@dataclass(frozen=True)
class Returns:
    """Daily returns: a line for each trading day, and in `stocks` a column for each stock."""

    origin: str
    days: Days
    benchmark: Floats
    stocks: Floats

    @cached_property
    def sectors(self) -> Rows:
        """List for each stock those that stray from the benchmark most as it does, itself first."""
        alike = np.corrcoef(self.stocks.T - self.benchmark)
        return np.argsort(-alike, axis=1)[:, :SECTOR_SIZE]

    def placebo(self, days: slice, random: np.random.Generator) -> Floats:
        """Draw closes for these days: a column for each stock, and the benchmark's last."""
        benchmark = self.benchmark[days, None]
        sign = random.choice([-1, 1], benchmark.shape)
        returns = np.hstack([benchmark + sign * (self.stocks[days] - benchmark), benchmark])
        closes: Floats = 100 * np.cumprod(1 + returns.clip(-0.95), axis=0)
        return closes


def as_book(days: Days, closes: Floats) -> PriceBook:
    """Make a book of closes alone, with an instrument for each column."""
    ids, close = np.arange(closes.shape[1]).repeat(len(days)), closes.T.ravel()
    bars = {"instrument_id": ids, "date": np.tile(days, closes.shape[1])}
    bars |= dict.fromkeys(("high", "low", "close"), close) | {"factor": 1.0, "suspect_step": False}
    no_splits = pd.DataFrame({"instrument_id": [], "date": [], "ratio": []})
    return PriceBook(pd.DataFrame(bars), no_splits, {})


def best_available() -> Returns:
    """Read the real prices that AFTERCAST_MARKET names, or simulate some if it names none."""
    folder = os.environ.get("AFTERCAST_MARKET")
    return real(Path(folder) / "daily") if folder else simulated()


def real(folder: Path) -> Returns:
    """Read the split-adjusted closes of the stocks that have exactly the benchmark's days."""
    closes = {
        file.stem: pd.read_csv(file, index_col="Date")["Close"]
        for file in sorted(folder.glob("*.csv"))
    }
    benchmark = closes.pop(BENCHMARK, pd.Series())
    stocks = [own for own in closes.values() if own.index.equals(benchmark.index)]
    if len(stocks) < _FEWEST_STOCKS or len(benchmark) < _FEWEST_DAYS:
        raise SystemExit(
            f"{folder} needs {BENCHMARK}.csv and {_FEWEST_STOCKS} stocks, with the same "
            f"{_FEWEST_DAYS} days or more. Unset AFTERCAST_MARKET for simulated prices."
        )
    returns = pd.concat([benchmark, *stocks], axis=1).pct_change().iloc[1:]
    days, values = as_days(returns.index), returns.to_numpy()
    origin = f"real prices: {len(stocks)} stocks and {BENCHMARK}, {days[0]} to {days[-1]}"
    return Returns(origin, days, values[:, 0], values[:, 1:])


def simulated(sectors: int = 8, years: int = 8) -> Returns:
    """Simulate stocks that share a market, a sector and volatile spells, with fat-tailed steps."""
    random, count = np.random.default_rng(0), sectors * SECTOR_SIZE
    days = as_days(pd.bdate_range("2018-01-01", periods=years * 261))
    mood = pd.Series(random.normal(size=len(days))).ewm(halflife=30).mean().to_numpy()
    spell = np.exp(3 * mood.clip(-0.4, 0.4))[:, None]

    def shocks(volatility: float, series: int) -> Floats:
        return volatility * spell * random.standard_t(4, (len(days), series)) / np.sqrt(2)

    market = 0.0004 + shocks(0.01, 1)
    own = shocks(0.012, count) * random.uniform(0.6, 1.6, count)
    stocks = market * random.uniform(0.5, 1.6, count) + own
    stocks += shocks(0.008, sectors).repeat(SECTOR_SIZE, axis=1)
    return Returns(f"simulated prices: {count} stocks, {years} years", days, market[:, 0], stocks)
