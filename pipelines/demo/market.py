"""The demo's simulated market. Every ticker and price in it is invented."""

from collections.abc import Mapping
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.market.calendars import trading_days
from aftercast.market.importing import import_prices
from aftercast.market.markets import US
from aftercast.market.series import PriceSeries

# The demo's clock is pinned, so that it shows the same on any day.
NOW = datetime(2025, 12, 19, 23, tzinfo=UTC)
FIRST_DAY = date(2022, 1, 3)
BENCHMARK = "SIMIDX"


class SimulatedMarket:
    """Stocks that share one market factor. Each part of the demo brings its own tickers."""

    def __init__(self) -> None:
        self.days = pd.DatetimeIndex(trading_days(US, FIRST_DAY, NOW.date()), name="date")
        self.market_returns = np.random.default_rng(1).normal(0.0003, 0.008, len(self.days))

    def closes(
        self, seed: int, drift: "float | pd.Series[float]" = 0.0, volatility: float = 0.014
    ) -> "pd.Series[float]":
        """Simulate a stock's daily closes. `drift` is its daily log return beyond the market's."""
        random = np.random.default_rng(seed)
        returns = self.market_returns + random.normal(0, volatility, len(self.days)) + drift
        return pd.Series(random.uniform(30, 250) * np.exp(np.cumsum(returns)), self.days).round(2)

    def store(self, home: Home, closes: "Mapping[str, pd.Series[float]]") -> None:
        series = [
            PriceSeries(symbol, _bars(prices), currency="USD", origin="the simulation")
            for symbol, prices in closes.items()
        ]
        import_prices(home, series, basis="as-traded")


def _bars(closes: "pd.Series[float]") -> pd.DataFrame:
    opens = closes.shift().fillna(closes)
    bars = {
        "open": opens,
        "high": (np.maximum(opens, closes) * 1.004).round(2),
        "low": (np.minimum(opens, closes) * 0.996).round(2),
        "close": closes,
    }
    return pd.DataFrame(bars).reset_index()
