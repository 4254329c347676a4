"""A hypothesis's running hit rate against its base rate, as a Vega-Lite spec."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from aftercast.stats import wilson_interval

_HIT_RATE, _BASE_RATE = "Hit rate so far", "Base rate"
# Blue and orange stay apart for colour-blind readers; the dashes say it again.
_COLOURS = ["#0072B2", "#D55E00"]
_MOST_POINTS = 150


def running_points(events: pd.DataFrame, status: pd.DataFrame) -> list[dict[str, Any]]:
    """The hit rate after each independent event, by phase. Long logs are thinned evenly."""
    points = []
    for phase, base_rate in zip(status["phase"], status["base_rate"], strict=True):
        counted = events[(events["phase"] == phase) & events["independent"]]
        hits = np.cumsum((counted["result"] == "confirmed").to_numpy())
        trials = np.arange(1, len(hits) + 1)
        low, high = wilson_interval(hits, trials)
        settled = counted["settles_at"].dt.strftime("%Y-%m-%dT%H:%M:%SZ").tolist()
        shown = np.linspace(0, len(hits) - 1, min(len(hits), _MOST_POINTS)).round().astype(int)
        points += [
            {
                "phase": phase,
                "time": settled[i],
                "tally": f"{hits[i]} of {trials[i]}",
                _HIT_RATE: round(float(hits[i] / trials[i]), 4),
                _BASE_RATE: round(float(base_rate), 4),
                "low": round(float(low[i]), 4),
                "high": round(float(high[i]), 4),
            }
            for i in shown
        ]
    return points


def running_hit_rate(
    events: pd.DataFrame, status: pd.DataFrame, title: str | None = None
) -> dict[str, Any]:
    """For one hypothesis: its rows of `hypothesis_events` and of `hypothesis_verdicts`."""
    rate = {"type": "quantitative", "scale": {"domain": [0, 1]}, "axis": {"format": "%"}}
    series = {"field": "series", "title": None, "legend": {"orient": "top", "symbolType": "stroke"}}
    domain = [_HIT_RATE, _BASE_RATE]
    band = {
        "mark": {
            "type": "area",
            "color": _COLOURS[0],
            "opacity": 0.15,
            "interpolate": "step-after",
        },
        "encoding": {"y": {"field": "low", **rate}, "y2": {"field": "high"}},
    }
    lines = {
        "transform": [{"fold": domain, "as": ["series", "rate"]}],
        "mark": {"type": "line", "interpolate": "step-after"},
        "encoding": {
            "y": {"field": "rate", "title": "Independent events confirmed", **rate},
            "color": {**series, "scale": {"domain": domain, "range": _COLOURS}},
            "strokeDash": {**series, "scale": {"domain": domain, "range": [[1, 0], [6, 4]]}},
            "tooltip": [{"field": "phase"}, {"field": "time"}, {"field": "tally"}],
        },
    }
    phase_starts = {
        "transform": [
            {"window": [{"op": "row_number", "as": "place"}], "groupby": ["phase"]},
            {"filter": "datum.place == 1"},
        ],
        "layer": [
            {"mark": {"type": "rule", "color": "#888888"}},
            {
                "mark": {"type": "text", "color": "#888888", "align": "left", "dx": 4, "y": -6},
                "encoding": {"text": {"field": "phase"}},
            },
            {
                "mark": {"type": "point", "color": _COLOURS[0], "filled": True},
                "encoding": {"y": {"field": _HIT_RATE, **rate}},
            },
        ],
    }
    heading = {
        "text": textwrap.wrap(title or "", 80),
        "subtitle": "Shaded: the 95% interval. Each phase is counted afresh.",
        "anchor": "start",
    }
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
        "description": "The running hit rate against the base rate.",
        **({"title": heading} if title else {}),
        "width": 560,
        "height": 240,
        "data": {"values": running_points(events, status)},
        "encoding": {
            "x": {"field": "time", "type": "temporal", "title": None, "scale": {"type": "utc"}},
            "detail": {"field": "phase"},
        },
        "layer": [band, lines, phase_starts],
    }
