"""A house view's value added, as Vega-Lite specs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

_SCHEMA = "https://vega.github.io/schema/vega-lite/v5.json"
_TOTAL = "Active return"
_COLUMNS = {
    _TOTAL: "cumulative_active_bps",
    "Sectors": "cumulative_sectors_bps",
    "Regions": "cumulative_regions_bps",
    "Themes": "cumulative_themes_bps",
    "Residual": "cumulative_residual_bps",
}
# These stay apart for colour-blind readers, on light and dark; the dashes say it again.
_BLUE, _ORANGE, _GREY = "#0072B2", "#D55E00", "#8A8A8A"
_COLOURS = [_BLUE, "#E69F00", "#009E73", "#CC79A7", _GREY]
_DASHES = [[1, 0], [6, 2], [2, 2], [8, 2, 2, 2], [1, 0]]
_MOST_POINTS = 250
_BPS_AXIS = {"type": "quantitative", "title": "bps against neutral"}


def path_chart(rows: pd.DataFrame) -> dict[str, Any]:
    """Cumulative contributions over time, from one view's rows of `attribution_segments`."""
    days = rows.drop_duplicates("date")
    shown = np.linspace(0, len(days) - 1, min(len(days), _MOST_POINTS)).round().astype(int)
    points = days.iloc[shown][list(_COLUMNS.values())].round(1).set_axis(list(_COLUMNS), axis=1)
    points = points.astype(object).where(points.notna(), None)
    points["date"] = days["date"].iloc[shown].dt.strftime("%Y-%m-%d")
    starts = [
        {"date": f"{row['date']:%Y-%m-%d}", "version": row["version_id"][:8]}
        for row in rows.drop_duplicates("version_id").to_dict("records")
    ]

    axis = {"title": None, "format": "%-d %b %Y", "tickCount": 5, "labelOverlap": True}
    x = {"field": "date", "type": "temporal", "axis": axis, "scale": {"type": "utc"}}
    legend = {"orient": "top", "symbolType": "stroke", "symbolSize": 250, "columns": 3}
    part = {"field": "part", "type": "nominal", "title": None, "legend": legend}
    lines = {
        "data": {"values": points.to_dict("records")},
        "transform": [{"fold": list(_COLUMNS), "as": ["part", "bps"]}],
        "mark": {"type": "line"},
        "encoding": {
            "x": x,
            "y": {"field": "bps", **_BPS_AXIS},
            "color": {**part, "scale": {"domain": list(_COLUMNS), "range": _COLOURS}},
            "strokeDash": {**part, "scale": {"domain": list(_COLUMNS), "range": _DASHES}},
            "strokeWidth": {
                "condition": {"test": {"field": "part", "equal": _TOTAL}, "value": 3},
                "value": 1.5,
            },
        },
    }
    label = {"type": "text", "align": "left", "baseline": "top", "dx": 3, "dy": 2, "color": _GREY}
    versions = [
        {"mark": {"type": "rule", "color": _GREY, "opacity": 0.5}, "encoding": {"x": x}},
        {"mark": label, "encoding": {"x": x, "y": {"value": 0}, "text": {"field": "version"}}},
    ]
    # Beyond a dozen, the versions' names would run into each other.
    marks = {"data": {"values": starts}, "layer": versions if len(starts) <= 12 else versions[:1]}
    return {
        "$schema": _SCHEMA,
        "description": "What each group of tilts had added against neutral, day by day.",
        "width": 560,
        "height": 260,
        "layer": [marks, lines],
    }


def waterfall_chart(parts_bps: Mapping[str, float]) -> dict[str, Any]:
    """From nothing to the active return, a step for each part in order."""
    steps, reached = [], 0.0
    for part, bps in parts_bps.items():
        steps.append(_step(part.capitalize(), reached, bps, _BLUE if bps >= 0 else _ORANGE))
        reached += bps
    steps.append(_step(_TOTAL, 0.0, reached, _GREY))
    x = {"field": "part", "type": "nominal", "sort": None, "title": None, "axis": {"labelAngle": 0}}
    bars = {
        "mark": {"type": "bar"},
        "encoding": {
            "y": {"field": "from", **_BPS_AXIS, "scale": {"padding": 16}},
            "y2": {"field": "to"},
            "color": {"field": "colour", "type": "nominal", "scale": None},
        },
    }
    labels = {
        "mark": {"type": "text", "baseline": "bottom", "dy": -3},
        "encoding": {"y": {"field": "top", **_BPS_AXIS}, "text": {"field": "label"}},
    }
    return {
        "$schema": _SCHEMA,
        "description": "The active return, split into the groups of tilts and the residual.",
        "width": 560,
        "height": 220,
        "data": {"values": steps},
        "encoding": {"x": x},
        "layer": [bars, labels],
    }


def _step(part: str, start: float, bps: float, colour: str) -> dict[str, Any]:
    return {
        "part": part,
        "from": round(start, 2),
        "to": round(start + bps, 2),
        "top": round(max(start, start + bps), 2),
        "label": f"{bps:+z,.0f}".replace("-", "−"),
        "colour": colour,
    }
