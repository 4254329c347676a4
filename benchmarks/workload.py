"""The seeded desk. Every price and record in it is simulated.

Each symbol and coin has a seed of its own and is drawn over all ten years. So a wider or a shorter
workload agrees with the desk wherever they overlap, and their results can be compared.
"""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import product
from string import ascii_uppercase
from typing import Self

import numpy as np
import pandas as pd

from aftercast.clock import naive
from aftercast.market.calendars import trading_days
from aftercast.market.markets import US

# The history is graded on a Wednesday evening, and Thursday's is the ordinary one.
BACKFILLED = datetime(2025, 12, 17, 22, 30, tzinfo=UTC)
EVENING = BACKFILLED + timedelta(days=1)
INDEX = "SIMIDX"
ACCOUNTS = 4
REASONS = ("chased price", "earnings too close", "sector cap", "thesis too weak", "no cash", "gut")

_YEAR = 365.25
_TICKERS = ["SIM" + "".join(letters) for letters in product(ascii_uppercase[9:], repeat=4)]


@dataclass(frozen=True)
class Size:
    symbols: int = 500
    years: float = 10
    skips_per_symbol_year: int = 20
    fills_per_symbol_year: int = 20
    # Each has three breakers, and the fills are in these.
    holdings: int = 500
    hypotheses: int = 100
    coins: int = 20
    # As many hypotheses again are on daily bars, and name this many of the symbols.
    watched_stocks: int = 20
    coin_years: float = 3
    # There is one chain a month.
    chain_holdings: int = 200
    # The years of the longer workload whose last fills it has, if it is cut from one.
    cut_from: float | None = None

    @property
    def first_day(self) -> date:
        return EVENING.date() - timedelta(days=int(self.years * _YEAR))

    @property
    def first_coin_day(self) -> date:
        return EVENING.date() - timedelta(days=int(self.coin_years * _YEAR))

    @property
    def tickers(self) -> list[str]:
        return _TICKERS[: self.symbols]

    def last_tenth(self) -> Self:
        years = self.years / 10
        return replace(
            self, years=years, coin_years=min(years, self.coin_years), cut_from=self.years
        )

    def tenfold(self) -> Self:
        return replace(self, symbols=10 * self.symbols)


DESK = Size()
QUICK = Size(
    10, 0.7, holdings=5, hypotheses=4, coins=3, watched_stocks=3, coin_years=0.1, chain_holdings=5
)


@cache
def _days() -> pd.DatetimeIndex:
    days = trading_days(US, DESK.first_day, EVENING.date())
    return pd.DatetimeIndex(days.astype("datetime64[us]"))


def _market_returns() -> np.ndarray:
    return np.random.default_rng(0).normal(0.0003, 0.008, len(_days()))


def index_bars(size: Size) -> pd.DataFrame:
    close = np.round(2000 * np.exp(np.cumsum(_market_returns())), 2)
    return _since(size.first_day, pd.DataFrame({"date": _days(), "close": close}))


def daily_bars(size: Size, number: int) -> pd.DataFrame:
    """As traded. Every second symbol pays each quarter, and every tenth splits once."""
    random, count = np.random.default_rng([1, number]), len(_days())
    value = random.uniform(50, 300) * np.exp(
        np.cumsum(_market_returns() + random.normal(0, 0.014, count))
    )
    split = np.ones(count)
    if number % 10 == 0:
        split[random.integers(1, count)] = 2
    shares = np.cumprod(split)
    close, open_ = value / shares, np.append(value[0], value[:-1]) / shares
    reach = 1 + random.uniform(0, 0.01, count)
    pays = (np.arange(count) % 63 == 62) & (number % 2 == 0)
    prices = {
        "open": open_,
        "high": np.maximum(open_, close) * reach,
        "low": np.minimum(open_, close) / reach,
        "close": close,
        "dividend": pays * close * 0.005,
    }
    columns = {name: values.round(4) for name, values in prices.items()}
    volume = random.integers(10**5, 10**7, count).astype(float)
    bars = pd.DataFrame({"date": _days(), **columns, "volume": volume, "split": split})
    return _since(size.first_day, bars)


def skips(size: Size, number: int, bars: pd.DataFrame) -> pd.DataFrame:
    """One symbol's skips, each at its day's close. The latest are still open."""
    random, count = np.random.default_rng([2, number]), int(size.skips_per_symbol_year * DESK.years)
    drawn = pd.DataFrame(
        {
            "date": _days()[np.sort(random.choice(len(_days()) - 1, count, replace=False))],
            "window": random.choice([14, 30, 30, 30, 60], count),
            "side": random.choice(["long", "short"], count, p=[0.85, 0.15]),
            "reason": random.choice(REASONS, count),
        }
    )
    drawn = _since(size.first_day, drawn)
    return drawn.assign(price=bars["close"].to_numpy()[bars["date"].searchsorted(drawn["date"])])


def fills(size: Size, times: int = 1) -> pd.DataFrame:
    """Simulate each holding's fills, inside their day's range. Half the sales close a position."""
    rows, whole = [], replace(size, years=size.cut_from or size.years)
    for number, ticker in enumerate(size.tickers[: size.holdings]):
        bars = daily_bars(whole, number).iloc[:-1]
        random = np.random.default_rng([7, number])
        count = round(size.fills_per_symbol_year * whole.years) * times
        own = bars.assign(shares=bars["split"].cumprod())
        own = own.iloc[np.sort(random.integers(len(bars), size=count))]
        prices = random.uniform(own["low"], own["high"]).round(2)
        draws = (random.integers(top, size=count).tolist() for top in (ACCOUNTS, 4, 100))
        held = [0.0] * ACCOUNTS
        for day, shares, price, account, action, lot in zip(
            own["date"].tolist(), own["shares"].tolist(), prices.tolist(), *draws, strict=True
        ):
            has = held[account] * shares
            change = lot + 1 if action < 2 or not has else -has / (action - 1)
            held[account] += change / shares
            side = "buy" if change > 0 else "sell"
            rows.append((f"account {account}", ticker, day, side, abs(change), price, 1.0))
    columns = ["account", "ticker", "date", "side", "quantity", "price", "fees"]
    drawn = pd.DataFrame(rows, columns=columns)
    return drawn[drawn["date"] >= pd.Timestamp(size.first_day)].reset_index(drop=True)


def breakers(number: int) -> list[tuple[str, str, str]]:
    """Three of the five automatic metrics, in turn."""
    rules = [
        ("rsi", "<", "35"),
        ("trendState", "==", "DOWNTREND"),
        ("momentumPercentile", "<", "10"),
        ("dcfFairValueGapPct", "<", "-15"),
        ("pillarAvgScore", "<", "-1"),
    ]
    return [rules[(number + place) % len(rules)] for place in range(3)]


def coin(number: int) -> str:
    return f"{_TICKERS[number]}COIN"


def hourly_bars(size: Size, number: int) -> pd.DataFrame:
    hours = pd.date_range(DESK.first_coin_day, naive(EVENING) - timedelta(hours=1), freq="h")
    shared, own = (
        np.random.default_rng(seed).normal(0, 0.006, len(hours)) for seed in ([3], [4, number])
    )
    close = np.round(50 * np.exp(np.cumsum(0.6 * shared + 0.8 * own)), 6)
    bars = pd.DataFrame({"time": hours.as_unit("us"), "close": close})
    return _since(size.first_coin_day, bars, "time")


def hypotheses(size: Size) -> list[str]:
    random = np.random.default_rng(5)
    sentences = []
    for number in range(size.hypotheses):
        trigger, outcome = (coin(each) for each in random.choice(size.coins, 2, replace=False))
        first, then = random.choice(["rises", "falls"], 2)
        back, ahead = random.choice([12, 24, 48]), random.choice([24, 48, 168])
        when = "at any point within" if number % 3 == 0 else "over"
        sentences.append(
            f"when {trigger}-USD {first} more than {2 + number / 50:g}% in {back}h, "
            f"{outcome}-USD {then} more than 1% {when} the next {ahead}h"
        )
    return sentences


def daily_hypotheses(size: Size) -> list[str]:
    random, sentences = np.random.default_rng(6), []
    for number in range(size.hypotheses):
        chosen = random.choice(size.tickers[: size.watched_stocks], 3, replace=False)
        first, second, third = (f"{ticker}.US" for ticker in chosen)
        back, ahead = random.choice([1, 2, 5, 10]), random.choice([1, 5, 10, 21])
        move = f"{first} {random.choice(['rises', 'falls'])} {2 + number / 50:g}% in {back} days"
        trigger = (
            move,
            f"{move} and {third} is above its {random.choice([50, 200])}-day average",
            f"{first} RSI is below {random.choice([25, 30, 35])}",
            f"{first} falls {random.choice([3, 4])} days in a row",
            f"{first} hits a new {random.choice([20, 252])}-day high",
        )[number % 5]
        claim = random.choice(["rises", "falls 1%", f"beats {third}"])
        sentences.append(f"when {trigger}, {second} {claim} within {ahead} days")
    return sentences


def _since(first: date, frame: pd.DataFrame, stamp: str = "date") -> pd.DataFrame:
    return frame.iloc[frame[stamp].searchsorted(pd.Timestamp(first)) :].reset_index(drop=True)
