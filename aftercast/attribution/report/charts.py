"""A house view's value added."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from aftercast.attribution.report.markdown import adding_up
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.charts.axes import day_numbers, number_axis, time_axis
from aftercast.charts.shapes import Bar, Bars, Chart, Layer, level
from aftercast.wording import signed

_TOTAL = "Active return"
# Drawn in this order, so that the total lies on top.
_LINES = {
    "Residual": ("cumulative_residual_bps", "grey thin"),
    "Themes": ("cumulative_themes_bps", "purple dotted"),
    "Regions": ("cumulative_regions_bps", "orange dashed"),
    "Sectors": ("cumulative_sectors_bps", "blue thin"),
    _TOTAL: ("cumulative_active_bps", "ink thick"),
}
# Beyond this many, the versions' lines would hide the chart.
_MOST_VERSIONS = 24


def path_chart(rows: pd.DataFrame) -> Chart:
    """Chart cumulative contributions over time, from one view's rows of `attribution_segments`."""
    daily = rows.drop_duplicates("date")
    days = day_numbers(daily["date"])
    x = time_axis(days)
    lines = [
        Layer(style, days, daily[column].to_numpy(float), name=name, dot=name == _TOTAL)
        for name, (column, style) in _LINES.items()
    ]
    changes = day_numbers(rows.drop_duplicates("version_id")["date"])[1:]
    label = "new version" if len(changes) <= 2 else ""
    return Chart(
        "What each group of tilts had added against neutral, in basis points.",
        x,
        number_axis(np.concatenate([[0], *(line.y for line in lines)]), signed=True),
        [level("baseline", x, 0), *lines],
        [(day, label) for day in changes] if len(changes) <= _MOST_VERSIONS else (),
    )


def waterfall_chart(parts_bps: Mapping[str, float]) -> Bars:
    """Draw a waterfall from zero to the active return, with the tilts' subtotal on the way."""
    active, residual = sum(parts_bps.values()), parts_bps["residual"]
    split = adding_up({"tilts": active - residual, "residual": residual}, active)
    groups = adding_up({group: parts_bps[group] for group in GROUPS}, split["tilts"])
    steps, reached = [], 0.0
    for part, bps in (*groups.items(), ("residual", split["residual"])):
        if part == "residual":
            steps.append(Bar("All tilts", 0, reached, signed(reached), "grey"))
        style = "blue" if bps >= 0 else "orange"
        steps.append(Bar(part.capitalize(), reached, reached + bps, signed(bps), style))
        reached += bps
    steps.append(Bar(_TOTAL, 0, reached, f"{signed(reached)} bps", "ink"))
    return Bars(number_axis([0, *(step.end for step in steps)], signed=True), steps)
