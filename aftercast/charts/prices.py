"""A price chart around one decision."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aftercast.arrays import Floats
from aftercast.charts.axes import day_numbers, number_axis, time_axis
from aftercast.charts.shapes import Chart, Layer, level
from aftercast.market.book import PriceBook
from aftercast.market.calendars import as_days

# Longer than a weekend with holidays around it. A line is broken there, not drawn across.
_GAP_DAYS = 6


def closes_between(
    book: PriceBook, instrument_id: int, first: Any, last: Any, shares_of: Any
) -> tuple[Floats, Floats]:
    """Give the days and closes from `first` through `last`, in the shares of one day."""
    start, stop = np.searchsorted(book.ids, [instrument_id, instrument_id + 1])
    days, (first, last) = book.days[start:stop], as_days([first, last])
    rows = start + np.flatnonzero((days >= first) & (days <= last))
    shares = book.factor_at([instrument_id], [shares_of])
    return day_numbers(book.days[rows]), book.adjusted("close", rows) / shares


def line(style: str, days: Floats, prices: Floats, name: str) -> Layer:
    """Make a line of closes that is broken where prices are missing."""
    gaps = np.flatnonzero(np.diff(days) > _GAP_DAYS) + 1
    return Layer(
        style, np.insert(days, gaps, days[gaps]), np.insert(prices, gaps, np.nan), name=name
    )


def point(style: str, when: Any, price: float, name: str) -> Layer:
    return Layer(f"{style} points", day_numbers([when]), np.array([price]), name=name, dot=True)


def price_charts(
    description: str,
    layers: Sequence[Layer],
    levels: Mapping[str, float] | None = None,
    marks: Mapping[str, Any] | None = None,
) -> list[Chart]:
    """Chart closes, which are the first layer, or give no chart if there are none.

    `levels` are dashed lines at a price, and `marks` upright ones at a time, each by its name.
    """
    if np.isnan(layers[0].y).all():
        return []
    drawn = [layer for layer in layers if not np.isnan(layer.y).all()]
    upright = [(float(day_numbers([when])[0]), name) for name, when in (marks or {}).items()]
    x = time_axis(np.concatenate([*(layer.x for layer in drawn), [at for at, _ in upright]]))
    known = {name: price for name, price in (levels or {}).items() if not np.isnan(price)}
    flat = [
        level(f"{tone} dashed", x, price, name)
        for (name, price), tone in zip(known.items(), ("orange", "blue", "purple"), strict=False)
    ]
    y = number_axis(np.concatenate([layer.y for layer in (*flat, *drawn)]))
    return [Chart(description, x, y, [*flat, *drawn], upright)]
