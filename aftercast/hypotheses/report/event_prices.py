"""Looking up the prices around one event, each with its time and source, to explain it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import numpy as np

from aftercast.arrays import Floats, Ints
from aftercast.home import Home
from aftercast.hypotheses.coin_prices import CoinPrices
from aftercast.hypotheses.daily_prices import DailyPrices
from aftercast.hypotheses.records import Hypothesis
from aftercast.hypotheses.rules.coin_checks import CoinChecks
from aftercast.hypotheses.rules.daily_checks import DailyChecks
from aftercast.hypotheses.rules.events import Checks
from aftercast.hypotheses.rules.track import HOUR, microseconds, moment_of
from aftercast.hypotheses.theory import Move, PriceCondition
from aftercast.market.book import PriceBook

Bar = dict[str, Any]


class EventPrices(ABC):
    """Each price that is looked up is also kept in `bars`, in that order."""

    def __init__(self, record: Hypothesis, checks: Checks, at: datetime) -> None:
        self.bars: list[Bar] = []
        self._record, self._checks, self._at = record, checks, at

    def figure(self, condition: PriceCondition, back: int = 0) -> float:
        is_this = self._checks.times == microseconds(self._at)
        return float(next(iter(self._checks.figure(condition, back)[is_this]), np.nan))

    def best(self, role: str, claim: Move) -> Bar:
        """Give the price up to the horizon that went furthest in the claim's direction."""
        entry, *prices = self._path(claim.symbol, claim.span)
        change = np.array(prices) - entry
        reach = {"rises": change, "falls": -change}.get(claim.direction, np.abs(change))
        return self.after(role, claim.symbol, 1 + int(np.nan_to_num(reach, nan=-np.inf).argmax()))

    @abstractmethod
    def around(self, symbol: str, before: int, after: int) -> tuple[Ints, Floats]:
        """Give the times and prices from one span before the check to another after it."""

    @abstractmethod
    def before(self, role: str, symbol: str, span: int) -> Bar:
        """Give the price a span before the last one known at the check."""

    @abstractmethod
    def after(self, role: str, symbol: str, span: int) -> Bar:
        """Give the price a span after the outcome's entry."""

    @abstractmethod
    def _path(self, symbol: str, span: int) -> Floats:
        """Give every price from the entry to the horizon."""

    def adjustments(self) -> list[str]:
        return []

    def _keep(
        self,
        role: str,
        symbol: str,
        time: datetime,
        price: float | None,
        known_at: int | None,
        source: str | None,
    ) -> Bar:
        about = {"role": role, "symbol": symbol, "time": time, "price": price}
        bar = {**about, "known_at": known_at and moment_of(known_at), "source": source}
        self.bars += [bar] * (bar not in self.bars)
        return bar


def prices_of_events(
    home: Home, records: Sequence[Hypothesis]
) -> Callable[[Hypothesis, str, datetime], EventPrices]:
    """Read these hypotheses' prices once, and give a function that looks up any event's."""
    coins = cache(lambda: CoinPrices(home, [r for r in records if not r.theory.daily], home.now()))
    daily = cache(lambda: DailyPrices(home, [r for r in records if r.theory.daily], home.now()))
    checks: dict[tuple[int, str], Any] = {}

    def look_up(record: Hypothesis, phase: str, at: datetime) -> EventPrices:
        key = record.hypothesis_id, phase
        if key not in checks:
            checks[key], _ = (daily() if record.theory.daily else coins()).checks(record, phase)
        if record.theory.daily:
            return _DailyEvent(record, checks[key], at, daily().book)
        return _CoinEvent(record, checks[key], at)

    return look_up


class _CoinEvent(EventPrices):
    def __init__(self, record: Hypothesis, checks: CoinChecks, at: datetime) -> None:
        super().__init__(record, checks, at)
        self._tracks = checks.tracks

    def around(self, symbol: str, before: int, after: int) -> tuple[Ints, Floats]:
        times = microseconds(self._at) + np.arange(-before, after + 1) * HOUR
        track = self._tracks[symbol]
        times = times[times <= track.known_at.max(initial=0)]
        return times, track.prices_at(times)

    def before(self, role: str, symbol: str, span: int) -> Bar:
        return self.after(role, symbol, -span)

    def after(self, role: str, symbol: str, span: int) -> Bar:
        track, time = self._tracks[symbol], self._at + timedelta(hours=span)
        row = track.rows_at(np.array([microseconds(time)]))[0]
        price, known = (float(track.price[row]), track.known_at[row]) if row >= 0 else (None, None)
        return self._keep(role, symbol, time, price, known, self._record.series(symbol).source)

    def _path(self, symbol: str, span: int) -> Floats:
        return self._tracks[symbol].prices_at(microseconds(self._at) + np.arange(span + 1) * HOUR)


class _DailyEvent(EventPrices):
    """Prices are in the shares of the day of the check."""

    def __init__(
        self, record: Hypothesis, checks: DailyChecks, at: datetime, book: PriceBook
    ) -> None:
        super().__init__(record, checks, at)
        self._book, self._series = book, checks.series
        self._time = np.array([microseconds(at)])

    def around(self, symbol: str, before: int, after: int) -> tuple[Ints, Floats]:
        closes = self._series[symbol]
        then = max(closes.known_at.searchsorted(self._time[0], side="right") - 1, 0)
        rows = slice(max(then - before, 0), then + after + 2)
        return closes.known_at[rows], closes.close[rows] / closes.factor[then : then + 1]

    def before(self, role: str, symbol: str, span: int) -> Bar:
        row = self._series[symbol].last_rows(self._time)[0]
        return self._bar(role, symbol, row - span if row >= 0 else -1)

    def after(self, role: str, symbol: str, span: int) -> Bar:
        leader = self._record.theory.outcome.symbol
        closes = self._series[leader]
        row = closes.first_rows(self._time)[0]
        row = row + span if 0 <= row < len(closes) - span else -1
        if symbol != leader and row >= 0:
            row = self._series[symbol].first_rows(closes.known_at[[row]])[0]
        return self._bar(role, symbol, row)

    def adjustments(self) -> list[str]:
        said = []
        for symbol, number in self._record.instruments.items():
            days = [bar["time"].date() for bar in self.bars if bar["symbol"] == symbol]
            own = self._book.adjustments[self._book.adjustments["instrument_id"] == number]
            said += [
                f"{symbol}: a {kind} of {ratio:.6g} for 1 on {day:%Y-%m-%d}."
                for day, kind, ratio in zip(own["date"], own["kind"], own["ratio"], strict=True)
                if days and min(days) < day.date() <= max(days)
            ]
        return said

    def _path(self, symbol: str, span: int) -> Floats:
        closes = self._series[symbol]
        row = max(closes.first_rows(self._time)[0], 0)
        return np.append(closes.close[row:], np.full(span + 1, np.nan))[: span + 1]

    def _bar(self, role: str, symbol: str, row: int) -> Bar:
        if row < 0:
            return self._keep(role, symbol, self._at, None, None, None)
        closes, number = self._series[symbol], self._record.instruments[symbol]
        then = max(closes.known_at.searchsorted(self._time[0], side="right") - 1, 0)
        price = closes.close[row] / closes.factor[then]
        source = self._book.bars["source"].iloc[
            self._book.last_row([number], [closes.days[row]])[0]
        ]
        time = closes.known_at[row]
        return self._keep(role, symbol, moment_of(time), float(f"{price:.12g}"), time, source)
