"""Breakers against their thresholds, and what followed overrides."""

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats
from aftercast.breakers.rules.definitions import METRICS, TREND, TREND_STATES, Breaker
from aftercast.charts.axes import Axis, day_numbers, number_axis, time_axis
from aftercast.charts.shapes import Bar, Bars, Chart, Layer, level
from aftercast.wording import counted, signed_pct

_HEIGHTS = {state: float(height) for height, state in enumerate(reversed(TREND_STATES))}
_TRENDS = Axis(-0.5, len(_HEIGHTS) - 0.5, [(y, state.lower()) for state, y in _HEIGHTS.items()])
_STATUS_STYLES = {
    "UNKNOWN": "grey dotted",
    "OK": "blue",
    "WATCHING": "purple dashed",
    "TRIGGERED": "orange thick",
}


def metric_chart(history: pd.DataFrame, breaker: Breaker) -> Chart:
    """Chart an automatic breaker's values against its threshold, shading the triggered days."""
    metric, days = METRICS[breaker.metric], day_numbers(history["date"])
    if metric is TREND:
        values = np.asarray(history["trend_state"].map(_HEIGHTS), dtype=np.float64)
        thresholds, y = [_HEIGHTS[str(state)] for state in breaker.levels], _TRENDS
    else:
        values, thresholds = np.asarray(history["value"]), [float(each) for each in breaker.levels]
        y = number_axis([*values, *thresholds], metric.unit)
    x = time_axis(days)
    layers = [
        *_shading(days, history["status"].to_numpy() == "TRIGGERED", y),
        *(level("orange dashed", x, threshold) for threshold in thresholds),
        Layer("ink", days, values, dot=True),
    ]
    return Chart(f"The path of {metric.label} against the threshold.", x, y, layers)


def status_chart(counts: pd.DataFrame) -> Chart:
    """Chart how many breakers had each status, from a row for each day and a column for each."""
    days = day_numbers(counts.index)
    layers = [
        Layer(style, days, counts[status].to_numpy(float), name=status, dot=True)
        for status, style in _STATUS_STYLES.items()
        if status in counts
    ]
    y = number_axis([0, max(counts.to_numpy().max(), 3)])
    return Chart("How many breakers had each status.", time_axis(days), y, layers)


def overrides_chart(gradings: pd.DataFrame) -> Bars:
    """Draw the move after an override as a bar, for each row of `breaker_overrides`."""
    moves = gradings["end_move_pct"]
    rows = [
        Bar(counted(days, "day"), 0, np.nan_to_num(m), signed_pct(m), "orange" if m < 0 else "blue")
        for days, m in zip(gradings["days"], moves, strict=True)
    ]
    return Bars(number_axis([0, *moves], "%", signed=True), rows)


def _shading(days: Floats, triggered: Flags, y: Axis) -> list[Layer]:
    if not triggered.any():
        return []
    # Half a day either side, so that a single day has a width.
    edges = np.column_stack([days - 0.5, days + 0.5])
    changes = np.flatnonzero(np.diff(triggered, prepend=False, append=False))
    top, bottom = np.full(2, y.high), np.full(2, y.low)
    return [
        Layer("orange", np.array([edges[start, 0], edges[end - 1, 1]]), top, bottom)
        for start, end in zip(changes[::2], changes[1::2], strict=True)
    ]
