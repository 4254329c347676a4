"""The bars and events in a reply of Yahoo's chart endpoint.

yfinance's own reader is most of what fetching a week's bars costs, and it moves an event without
a bar to the bar before, which then looks already split.
"""

from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Ints
from aftercast.market.columns import Columns, rows_of
from aftercast.market.markets import MINOR_UNITS

_QUOTES = ("open", "high", "low", "close", "volume")
_DAY_SECONDS, _HOUR_SECONDS = 86_400, 3_600


def chart_bars(chart: dict[str, Any], currency: str | None) -> Columns:
    """Date bars by the exchange's own day. An event without a bar gets a row with no close."""
    zone, events = chart["meta"]["exchangeTimezoneName"], chart.get("events") or {}
    quotes = _quotes(chart, zone)
    dividends, splits = (list((events.get(k) or {}).values()) for k in ("dividends", "splits"))
    paid_on, split_on = (
        _days(_local([event["date"] for event in listed], zone)) for listed in (dividends, splits)
    )
    days = np.unique(np.concatenate([quotes["date"], paid_on, split_on]))
    bars: Columns = {"date": days}
    rows = np.searchsorted(days, quotes.pop("date"))
    for name, values in quotes.items():
        bars[name] = np.full(len(days), np.nan)
        bars[name][rows] = values
    bars["dividend"], bars["split"] = np.zeros(len(days)), np.ones(len(days))
    amounts = [_paid(event, currency) for event in dividends]
    ratios = [float(event["numerator"] / event["denominator"]) for event in splits]
    np.add.at(bars["dividend"], np.searchsorted(days, paid_on), amounts)
    np.multiply.at(bars["split"], np.searchsorted(days, split_on), ratios)
    return bars


def _quotes(chart: dict[str, Any], zone: str) -> Columns:
    """Give one row for each day that has a close."""
    if not chart.get("timestamp"):
        return {"date": _days(_local([], zone)), **dict.fromkeys(_QUOTES, np.empty(0))}
    listed = {name: chart["indicators"]["quote"][0][name] for name in _QUOTES}
    if "adjclose" in chart["indicators"]:
        listed["adj_close"] = chart["indicators"]["adjclose"][0]["adjclose"]
    local = _local(chart["timestamp"], zone)
    # Around a change of the clocks, a midnight can be stamped one or two hours early.
    early = np.isin(local % _DAY_SECONDS, (22 * _HOUR_SECONDS, 23 * _HOUR_SECONDS))
    # The newest row can be stamped with its last trade, which may well be at such an hour.
    early[-1] &= chart["timestamp"][-1] != chart["meta"].get("regularMarketTime")
    quotes = {"date": _days(local + early * 2 * _HOUR_SECONDS)}
    for name, values in listed.items():
        quotes[name] = np.array(values, float).reshape(local.shape)
    quotes["volume"] = np.trunc(np.nan_to_num(quotes["volume"]))
    # Of a day's rows the first stands. Only the newest day is repeated with later figures.
    order = np.argsort(local, kind="stable")
    if len(order) > 1 and quotes["date"][order[-1]] == quotes["date"][order[-2]]:
        order = np.delete(order, -2)
    quotes = rows_of(quotes, order[np.unique(quotes["date"][order], return_index=True)[1]])
    return rows_of(quotes, np.nan_to_num(quotes["close"]) != 0)


def _local(stamps: list[Any], zone: str) -> Ints:
    """Convert Unix times to the seconds that the exchange's clock shows."""
    if not stamps:
        return np.empty(0, np.int64)
    times = pd.DatetimeIndex(np.array(stamps, np.int64).view("datetime64[s]"), tz="UTC")
    return times.tz_convert(zone).tz_localize(None).to_numpy().view(np.int64)


def _days(local: Ints) -> Days:
    return (local // _DAY_SECONDS).view("datetime64[D]").astype("datetime64[us]")


def _paid(dividend: dict[str, Any], currency: str | None) -> float:
    """Give a dividend in the prices' unit, or 0 if it is in another currency."""
    amount, paid_in = float(dividend["amount"]), dividend.get("currency")
    if not (paid_in and currency) or paid_in == currency:
        return amount
    return amount * 100 if MINOR_UNITS.get(currency) == paid_in else 0.0
