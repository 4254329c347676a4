"""A skip's price chart, from the bars that its explanation uses."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aftercast.arrays import Floats
from aftercast.charts.axes import Axis, day_numbers, number_axis
from aftercast.charts.prices import line, point, price_charts
from aftercast.charts.shapes import Chart, Layer, level
from aftercast.skips.explain import ExplainedSkip
from aftercast.windows.outcomes import MISSED


def skip_charts(skip: ExplainedSkip) -> list[Chart]:
    """Chart the window's closes, with the price at the skip, the benchmark's end and the plan."""
    result, (days, closes) = skip.result, _closes(skip)
    layers = [
        line("ink", days, closes, "Close"),
        point("purple", result.date, result.start_price, "Price at the skip"),
    ]
    if len(days) and pd.notna(getattr(result, "excess_move_pct", None)):
        end = result.start_price * result.benchmark_end / result.benchmark_start
        name = f"{result.benchmark}, from that price"
        layers.append(point("grey square", skip.explanation.bars[-1]["date"], end, name))
    if pd.notna(result.plan_exit_price):
        layers.append(point("blue", result.plan_exit_date, result.plan_exit_price, "Plan's exit"))
    return price_charts(
        f"{result.ticker} in {result.currency}, in the shares of the skip's date.",
        layers,
        _levels(skip),
        {"skip": result.date, "end": result.expiry},
    )


def sparkline(skip: ExplainedSkip) -> Chart:
    """Chart a scored skip without axes. A plan's levels are dashed, and its exit is a dot."""
    result, (days, closes) = skip.result, _closes(skip)
    days, prices = (
        np.append(day_numbers([result.date]), days),
        np.append(result.start_price, closes),
    )
    x = Axis(days[0], days[-1])
    style = "orange" if result.outcome_class in MISSED else "blue"
    plan = []
    if pd.notna(result.plan_exit_price):
        plan = [level("grey dashed", x, at) for at in _levels(skip).values() if pd.notna(at)]
        plan.append(point("ink", result.plan_exit_date, result.plan_exit_price, ""))
    return Chart(
        f"From {prices[0]:.6g} to {prices[-1]:.6g}.",
        x,
        replace(number_axis([*prices, *(layer.y[0] for layer in plan)]), ticks=()),
        [
            Layer(style, days, prices, floor=np.full(len(days), prices[0])),
            level("baseline", x, prices[0]),
            Layer(style, days, prices, dot=True),
            *plan,
        ],
    )


def _closes(skip: ExplainedSkip) -> tuple[Floats, Floats]:
    bars = skip.explanation.bars
    closes = np.array([bar["close"] * bar["times"] for bar in bars], np.float64)
    return day_numbers([bar["date"] for bar in bars]), closes


def _levels(skip: ExplainedSkip) -> dict[str, float]:
    names = ("stop", "target", "entry")
    return {name.capitalize(): skip.levels[name] for name in names} if skip.levels else {}
