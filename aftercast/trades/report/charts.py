"""The charts of trades."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from aftercast.charts.axes import Axis, day_numbers, number_axis, time_axis
from aftercast.charts.shapes import MOST_POINTS, Chart, Layer, level
from aftercast.market.calendars import as_days
from aftercast.trades.journal import Journal
from aftercast.trades.rules.same_money import gains_by_day
from aftercast.trades.scorecard.tally import Evidence

# Each is drawn with three points.
MOST_TRIPS = MOST_POINTS // 3
_SHORT_SCALES = ((1e9, "bn"), (1e6, "m"), (1e4, "k"))


def money_chart(journal: Journal, valued: pd.DataFrame) -> Chart | None:
    """Chart the gain of the fills over time, and that of the same money in the index."""
    counts = valued[valued["left_out"].isna()]
    if counts.empty:
        return None
    first, last = as_days([counts["date"].min(), counts["end"].max()])
    days = np.unique(first + np.linspace(0, (last - first).astype(int), MOST_POINTS).astype(int))
    lines = np.zeros((2, len(days)))
    for (currency, end), own in counts.groupby(["currency", "end"]):
        on = np.minimum(days, as_days([end]))
        gains = np.array(gains_by_day(own, days, journal.growth))
        lines += np.where(
            gains, gains * journal.rates.on(str(currency), journal.base_currency, on), 0
        )
    largest = np.nanmax(np.abs(lines))
    unit = next((name for size, name in _SHORT_SCALES if largest >= size), "")
    mine, index = lines / {"bn": 1e9, "m": 1e6, "k": 1e3, "": 1}[unit]
    x = day_numbers(days)
    axis = time_axis(x)
    return Chart(
        f"Your gain and that of the same money in the index, in {journal.base_currency}.",
        axis,
        number_axis([0, *mine, *index], unit, signed=True),
        [
            level("baseline", axis, 0),
            Layer("blue dashed", x, index, name="The same money in the index", dot=True),
            Layer("ink", x, mine, name="Your trades", dot=True),
        ],
    )


def path_chart(evidence: Evidence) -> Chart | None:
    """Chart the mean move against the benchmark on each day after buys, and after sales."""
    gains = evidence.gains.values.reshape(-1, evidence.horizon)
    is_buy = (evidence.decisions["side"] == "buy").to_numpy()[evidence.counts]
    days = np.arange(evidence.horizon + 1.0)
    sides = (("bought", "blue", is_buy, 1), ("sold", "orange dashed", ~is_buy, -1))
    lines = [
        Layer(
            style,
            days,
            sign * np.append(0, gains.mean(0, np.float64, where=own[:, None]).cumsum()),
            name=f"What you {verb} ({own.sum():,})",
            dot=True,
        )
        for verb, style, own, sign in sides
        if own.any()
    ]
    if not lines:
        return None
    x = Axis(0, days[-1], [(day, f"{day:.0f}") for day in np.linspace(0, days[-1], 4).round()])
    return Chart(
        "The stocks' mean move against the benchmark, by days after the decision.",
        x,
        number_axis(np.concatenate([line.y for line in lines]), "%", signed=True),
        [level("baseline", x, 0), *lines],
    )


def trips_chart(trips: pd.DataFrame) -> Chart | None:
    """Chart each round trip from its worst price to its best, in order of its result."""
    if trips.empty:
        return None
    spread = np.linspace(0, len(trips) - 1, min(len(trips), MOST_TRIPS)).round().astype(int)
    shown = trips.sort_values("return_pct").iloc[spread]
    places, gap = np.arange(len(shown), dtype=np.float64), np.full(len(shown), np.nan)
    spans = np.column_stack([shown["mae_pct"], shown["mfe_pct"], gap]).ravel()
    results = np.column_stack([shown["return_pct"], gap]).ravel()
    x = Axis(-0.5, len(shown) - 0.5)
    return Chart(
        "Each closed round trip's worst and best price, and its result.",
        x,
        number_axis(np.concatenate([[0], spans, results]), "%", signed=True),
        [
            level("baseline", x, 0),
            Layer("grey", places.repeat(3), spans, name="Worst to best price"),
            Layer("ink points", places.repeat(2), results, name="Result"),
        ],
    )


def decision_chart(decision: Any, journal: Journal, style: str) -> Chart:
    """Chart a stock from some bars before a decision to its expiry, and the benchmark after it."""
    book, lead = journal.book, decision.horizon_days // 2
    days = np.datetime64(decision.date, "D") + np.arange(-lead, decision.horizon_days + 1)

    def closes(instrument_id: int) -> np.ndarray:
        return book.adjusted("close", book.last_row([instrument_id] * len(days), days))

    stock = closes(decision.instrument_id) / book.factor_at([decision.instrument_id], days[[lead]])
    stock[lead] = decision.price
    index = closes(journal.benchmark_ids[decision.instrument_id])[lead:]
    index, x = index / index[0] * decision.price, day_numbers(days)
    return Chart(
        f"From {stock[lead]:.6g} to {stock[-1]:.6g}, with the benchmark from the same start.",
        Axis(x[0], x[-1]),
        replace(number_axis(np.append(stock, index)), ticks=()),
        [
            Layer("grey thin", x[: lead + 1], stock[: lead + 1]),
            Layer(style, x[lead:], stock[lead:], floor=index),
            Layer("grey dashed", x[lead:], index),
            Layer(style, x[lead:], stock[lead:], dot=True),
        ],
        [(x[lead], "")],
    )
