"""The path of a skipped stock through its window."""

from dataclasses import replace
from typing import Any

import numpy as np

from aftercast.charts.axes import Axis, day_numbers, number_axis
from aftercast.charts.shapes import Chart, Layer, level
from aftercast.market.book import PriceBook
from aftercast.windows.outcomes import MISSED


def price_path(result: Any, book: PriceBook) -> Chart:
    """Chart a final result's closes from the price at the skip on, in the skip date's shares."""
    own = [result.instrument_id]
    first, last = book.last_row(own * 2, [result.date, result.expiry])
    # A stock that was listed after the skip has no bar up to it.
    rows = np.arange(first + 1 if first >= 0 else np.searchsorted(book.ids, own)[0], last + 1)
    closes = book.adjusted("close", rows) / book.factor_at(own, [result.date])
    prices = np.append(result.start_price, closes)
    days = np.append(day_numbers([result.date]), day_numbers(book.days[rows]))
    x = Axis(days[0], days[-1])
    style = "orange" if result.outcome_class in MISSED else "blue"
    return Chart(
        f"From {prices[0]:.6g} to {prices[-1]:.6g}.",
        x,
        replace(number_axis(prices), ticks=()),
        [
            Layer(style, days, prices, floor=np.full(len(days), prices[0])),
            level("baseline", x, prices[0]),
            Layer(style, days, prices, dot=True),
        ],
    )
