"""Breakers and overrides as Vega-Lite specs."""

from typing import Any

import numpy as np
import pandas as pd

from aftercast.breakers.definitions import STATUSES, TREND_STATES, Breaker
from aftercast.breakers.sentences import metric_label

_SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
_BLUE, _AMBER, _RED, _GREY = "#0072B2", "#E69F00", "#D55E00", "#999999"
_MOST_POINTS = 260
_DATE = {"field": "date", "type": "temporal", "title": None, "scale": {"type": "utc"}}


def metric_chart(
    history: pd.DataFrame, breaker: Breaker, title: str | None = None
) -> dict[str, Any]:
    """One breaker's rows of the history against its threshold, shaded where it was triggered."""
    is_trend = history["trend_state"].notna().any()
    values = history["trend_state"] if is_trend else history["value"].round(2)
    points = pd.DataFrame({"date": _iso(history["date"]), "value": values})
    points["status"] = history["status"]
    y: dict[str, Any] = {"field": "value", "title": metric_label(breaker.metric)}
    if is_trend:
        y |= {"type": "nominal", "scale": {"domain": list(TREND_STATES)}, "title": None}
    else:
        y |= {"type": "quantitative", "scale": {"zero": False}}
    levels = breaker.threshold if isinstance(breaker.threshold, tuple) else (breaker.threshold,)
    shading = {
        "data": {"values": _triggered_spans(points)},
        "mark": {"type": "rect", "color": _RED, "opacity": 0.15},
        "encoding": {"x": _DATE, "x2": {"field": "until"}},
    }
    line = {
        "data": {"values": _records(points.iloc[_thinned(len(points))])},
        "mark": {
            "type": "line",
            "color": _BLUE,
            "interpolate": "step-after" if is_trend else "linear",
        },
        "encoding": {"x": _DATE, "y": y, "tooltip": [{"field": name} for name in points]},
    }
    threshold = {
        "data": {"values": [{"value": level} for level in levels]},
        "mark": {"type": "rule", "color": _RED, "strokeDash": [6, 4]},
        "encoding": {"y": y},
    }
    return _spec(title, layer=[shading, line, threshold])


def status_chart(evaluations: pd.DataFrame) -> dict[str, Any]:
    """How many breakers had each status, on the latest days of these evaluations."""
    recent = evaluations["date"] > evaluations["date"].max() - pd.Timedelta(days=180)
    counts = evaluations.loc[recent, ["date", "status"]].value_counts().reset_index()
    colours = {"domain": list(STATUSES), "range": [_BLUE, _AMBER, _RED, _GREY]}
    return _spec(
        None,
        data={"values": _records(counts.assign(date=_iso(counts["date"])))},
        mark="bar",
        encoding={
            "x": _DATE | {"timeUnit": "utcyearmonthdate"},
            "y": {"field": "count", "type": "quantitative", "title": "Breakers"},
            "color": {"field": "status", "title": None, "scale": colours},
        },
    )


def overrides_chart(overrides: pd.DataFrame, title: str | None = None) -> dict[str, Any]:
    """The move after each of the latest overrides that have been graded."""
    graded = overrides.dropna(subset="end_move_pct").tail(40)
    name = graded["ticker"] + " " + _iso(graded["date"]) + ", " + graded["days"].astype(str) + " d"
    points = pd.DataFrame({"name": name, "move": graded["end_move_pct"].round(1)})
    return _spec(
        title,
        height=max(24 * len(points), 48),
        data={"values": _records(points.assign(verdict=graded["verdict"]))},
        mark="bar",
        encoding={
            "y": {"field": "name", "title": None, "sort": None},
            "x": {"field": "move", "type": "quantitative", "title": "Move since, %"},
            "color": {"condition": {"test": "datum.move < 0", "value": _RED}, "value": _BLUE},
            "tooltip": [{"field": "name"}, {"field": "move"}, {"field": "verdict"}],
        },
    )


def _spec(title: str | None, **parts: Any) -> dict[str, Any]:
    titled = {"title": title} if title else {}
    return {"$schema": _SCHEMA, "width": 560, "height": 180, **titled, **parts}


def _iso(dates: "pd.Series[Any]") -> "pd.Series[str]":
    return dates.dt.strftime("%Y-%m-%d")


def _records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _thinned(count: int) -> Any:
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(int)


def _triggered_spans(points: pd.DataFrame) -> list[dict[str, str]]:
    edges = np.flatnonzero(np.diff(points["status"] == "TRIGGERED", prepend=False, append=False))
    days = points["date"].tolist()
    return [
        {"date": days[start], "until": days[min(end, len(days) - 1)]}
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
