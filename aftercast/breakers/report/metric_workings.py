"""Choosing a metric's arithmetic for `explain`, and that of the indicators and scores."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Floats
from aftercast.breakers.report import workings
from aftercast.breakers.report.workings import Working, bars_since
from aftercast.breakers.rules import indicators
from aftercast.breakers.rules.definitions import (
    DRAWDOWN,
    GAP,
    METRICS,
    MOMENTUM,
    PILLAR,
    PRICE,
    RELATIVE_RETURN,
    RSI,
    TREND,
    VS_AVERAGE,
    VS_COST,
)
from aftercast.breakers.rules.holdings import Holding, Watch
from aftercast.breakers.rules.sentences import value_text
from aftercast.breakers.schemas import HOLDING_METRICS
from aftercast.clock import as_utc
from aftercast.home import Home
from aftercast.market.calendars import counts_at
from aftercast.market.indicators import moving_mean, rsi, wilder_averages
from aftercast.settings.breakers import BreakerSettings
from aftercast.wording import counted


def working_of(
    home: Home,
    holdings: Mapping[int, Holding],
    watch: Watch,
    bars: pd.DataFrame,
    closes: Floats,
    row: dict[Any, Any],
) -> Working:
    """Work out a day that has a value, from the bars up to it."""
    metric, settings = METRICS[watch.breaker.metric], home.settings.breakers
    holding = holdings[watch.instrument_id]
    if watch.breaker.quarterly:
        return workings.filed(home, holding, watch.breaker, row["date"].date())
    if metric is PRICE:
        return workings.price(bars, watch.stated_on, row["split_factor"])
    if metric is DRAWDOWN:
        return workings.drawdown(bars, closes, settings.drawdown_bars)
    if metric is VS_AVERAGE:
        return workings.vs_average(closes)
    if metric is RELATIVE_RETURN:
        return workings.relative_return(home, holding, bars, closes)
    if metric is VS_COST:
        cost = _metrics_on(home, bars, [holding.instrument_id])["cost"].iloc[0]
        return workings.vs_cost(home, holding, bars, cost, row["value"])
    if metric is GAP:
        return _gap(holding, bars, _metrics_on(home, bars, [holding.instrument_id]).iloc[0])
    if metric is PILLAR:
        return _pillar(home, holding, holdings, bars)
    suspect = np.flatnonzero(bars["suspect_step"] | bars["suspect_bar"].shift(fill_value=False))
    start = suspect[-1] if metric is RSI and len(suspect) else 0
    return {RSI: _rsi, TREND: _trend, MOMENTUM: _momentum}[metric](closes[start:], settings)


def _rsi(closes: Floats, settings: BreakerSettings) -> Working:
    days = settings.rsi_days
    gain, loss = wilder_averages(closes, days)[-1]
    steps = [
        f"The averages start as the mean of the first {days} changes, {len(closes) - 1} bars back. "
        f"Each day after: (average × {days - 1} + the day's gain or loss) / {days}.",
        f"Average gain {gain:.6f}, average loss {loss:.6f}.",
        f"RSI = 100 × gain / (gain + loss) = {rsi(closes, days)[-1]:.6f}.",
    ]
    return Working(steps, list(range(days + 1)), settings.rsi_warm_up_bars)


def _trend(closes: Floats, settings: BreakerSettings) -> Working:
    bars, lag = settings.trend_mean_bars, settings.trend_slope_bars
    means = moving_mean(closes, bars)
    state = int(indicators.trend(closes, bars, lag)[-1])
    steps = [
        f"The mean of the last {bars} closes is {means[-1]:.4f}. "
        f"The close, {closes[-1]:.4f}, is {'above' if state < 2 else 'not above'} it.",
        f"{counted(lag, 'bar')} ago that mean was {means[-1 - lag]:.4f}, "
        f"so it is {'not rising' if state % 2 else 'rising'}.",
    ]
    return Working(steps, [0, lag, bars - 1, bars + lag - 1], bars + lag)


def _momentum(closes: Floats, settings: BreakerSettings) -> Working:
    near, far = settings.momentum_near_bars, settings.momentum_far_bars
    readings = indicators.momentum(closes, near, far)[far:][-settings.momentum_readings :]
    percentile = indicators.trailing_percentile(readings, len(readings), 1)[-1]
    steps = [
        f"Momentum = close {counted(near, 'bar')} ago / close {far} bars ago − 1 = "
        f"{closes[-1 - near]:.4f} / {closes[-1 - far]:.4f} − 1 = {readings[-1]:+.4%}.",
        f"{round(percentile * len(readings) / 100)} of its last {len(readings)} readings are at "
        f"or below that: {percentile:.6f}%.",
    ]
    return Working(steps, [0, near, far], far + len(readings))


def _gap(holding: Holding, bars: pd.DataFrame, row: "pd.Series[Any]") -> Working:
    closed_at = as_utc(counts_at(holding.market, [row["date"]])[0].item())
    steps = [
        f"Gap = ({row['fair_value']:.4f} / {row['close']:.4f} − 1) × 100 = {row[GAP.column]:.6f}%."
    ]
    reach = 1
    if fair := holding.fair_value_at(closed_at):
        reach = bars_since(bars, fair.date)
        steps.insert(
            0,
            f"The newest fair value known by that close is {fair.value:g} of {fair.date}, "
            f"which is {row['fair_value']:.4f} in that day's shares.",
        )
    return Working(steps, [0], reach)


def _pillar(
    home: Home, holding: Holding, holdings: Mapping[int, Holding], bars: pd.DataFrame
) -> Working:
    day: date = bars["date"].iloc[-1].date()
    pillar = holding.facts["pillar"].on(day)
    members = {
        id: peer
        for id, peer in holdings.items()
        if peer.facts["held"].on(day) and peer.facts["pillar"].on(day) == pillar
    }
    rows = _metrics_on(home, bars, list(members), home.settings.breakers.score_max_age_days)
    scored = rows.dropna(subset="conviction_score").drop_duplicates("instrument_id", keep="last")
    latest = {row["instrument_id"]: row for row in scored.to_dict("records")}
    steps = []
    for id, peer in members.items():
        own, row = peer.facts["score"].on(day), latest.get(id)
        if own is not None:
            steps.append(f"{peer.ticker} scores {own:+g}, as you set it.")
        elif row is None:
            steps.append(f"{peer.ticker} has no score, and is left out.")
        else:
            gap, momentum = (
                value_text(m.name, None if pd.isna(row[m.column]) else row[m.column])
                for m in (GAP, MOMENTUM)
            )
            steps.append(
                f"{peer.ticker} scores {row['conviction_score']:+g} on {row['date']:%Y-%m-%d}: "
                f"gap {gap}, trend {row[TREND.column]}, momentum percentile {momentum}."
            )
    mean = rows.loc[rows["instrument_id"] == holding.instrument_id, PILLAR.column].iloc[-1]
    return Working([*steps, f"The mean score in {pillar} is {mean:g}."], [0], 1)


def _metrics_on(home: Home, bars: pd.DataFrame, ids: list[int], back: int = 0) -> pd.DataFrame:
    day = bars["date"].iloc[-1].date()
    where = {"instrument_id": ids}
    return home.warehouse.read(HOLDING_METRICS, day - timedelta(days=back), day, where)
