"""A hypothesis's charts: its running hit rate, and the mean path after its trigger."""

import numpy as np
import pandas as pd

from aftercast.charts.axes import Axis, day_numbers, number_axis, time_axis
from aftercast.charts.shapes import Chart, Layer
from aftercast.hypotheses.records import LIVE
from aftercast.hypotheses.rules.study import Study
from aftercast.hypotheses.study_text import path_title
from aftercast.stats import wilson_interval

_CHARTED = ("phase", "triggered_at", "settles_at", "result", "independent")
_RATES = Axis(0, 1, [(rate, f"{rate:.0%}") for rate in (0, 0.25, 0.5, 0.75, 1)])


def running_hit_rate(events: pd.DataFrame, status: pd.DataFrame, title: str = "") -> Chart:
    """Chart one hypothesis, from its rows of `hypothesis_events` (at least one) and its verdicts.

    Each phase is counted afresh, over the events that its verdict counts.
    """
    phases, triggered, settled, results, independent = (
        events[column].to_numpy() for column in _CHARTED
    )
    confirmed = results == "confirmed"
    layers, marks = [], []
    for phase, base_rate in zip(status["phase"], status["base_rate"], strict=True):
        own = phases == phase
        counted = own & independent & (confirmed | (results == "refuted"))
        if phase == LIVE and own.any():
            marks.append((day_numbers(triggered[own])[0], LIVE))
        if not counted.any():
            continue
        hits = np.cumsum(confirmed[counted])
        trials = np.arange(1, len(hits) + 1)
        low, high = wilson_interval(hits, trials)
        days = day_numbers(settled[counted])
        layers += [
            Layer("blue", days, high, floor=low, name="95% interval"),
            Layer("ink dashed", days[[0, -1]], np.full(2, base_rate), name="Base rate"),
            Layer("blue", days, hits / trials, name="Hit rate so far", dot=True),
        ]
    span = np.concatenate([day_numbers(triggered), *(layer.x for layer in layers)])
    description = "The running hit rate against the base rate" + (f": {title}." if title else ".")
    return Chart(description, time_axis(span), _RATES, layers, marks)


def mean_path(study: Study) -> Chart:
    """Chart the mean move after the trigger, with its band, against the usual one."""
    steps, mean, low, high, usual = (np.append(0.0, line) for line in vars(study.path).values())
    unit = "d" if study.theory.daily else "h"
    ticks = [(at, f"{at:g}{unit}") for at, _ in number_axis(steps).ticks if at == int(at) >= 0]
    layers = [
        Layer("blue", steps, high, floor=low, name="95% interval"),
        Layer("ink dashed", steps, usual, name="Usually"),
        Layer("blue", steps, mean, name="After the trigger", dot=True),
    ]
    across = Axis(0, steps[-1], [tick for tick in ticks if tick[0] <= steps[-1]])
    moves = number_axis([mean, low, high, usual], "%", signed=True)
    return Chart(f"{path_title(study.theory)}, against the usual one.", across, moves, layers)
