"""What a chart is made of. Styles are classes in `templates/charts.css`.

Lines are SVG that stretches and labels are HTML that does not, so a chart fits any width.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from aftercast.arrays import Floats, Rows
from aftercast.charts.axes import Axis

MOST_POINTS = 370


@dataclass(frozen=True)
class Layer:
    """A line, broken wherever `y` is NaN; or with `floor`, the area down to that."""

    style: str
    x: Floats
    y: Floats
    floor: Floats | None = None
    # For the legend.
    name: str = ""
    # Whether the last point gets a dot.
    dot: bool = False


@dataclass(frozen=True)
class Chart:
    # What it shows, for those who cannot see it.
    description: str
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    # Upright lines, each with a label that may be empty.
    marks: Sequence[tuple[float, str]] = ()

    @property
    def legend(self) -> dict[str, Layer]:
        return {layer.name: layer for layer in reversed(self.layers) if layer.name}

    def path(self, layer: Layer) -> str:
        """Write the layer as SVG path data, in a box of 100 by 100."""
        # At most `MOST_POINTS` evenly spread rows, the first and the last among them.
        shown: slice | Rows = slice(None)
        if len(layer.x) > MOST_POINTS:
            shown = np.linspace(0, len(layer.x) - 1, MOST_POINTS).round().astype(np.intp)
        lines = (layer.y,) if layer.floor is None else (layer.y, layer.floor)
        heights = ((100 - self.y.percents(each[shown])).tolist() for each in lines)
        points = zip(self.x.percents(layer.x[shown]).tolist(), *heights, strict=True)
        parts = []
        for is_gap, alike in groupby(points, lambda point: math.isnan(point[1])):
            if not is_gap:
                run = list(alike)
                # The `h0` makes a lone point show.
                parts.append(f"M{_points(run, 1)}h0")
                parts += [] if layer.floor is None else [f"L{_points(run[::-1], 2)}Z"]
        return "".join(parts)


@dataclass(frozen=True)
class Bar:
    """One row of a chart that lies on its side."""

    label: str
    start: float
    end: float
    figure: str
    style: str


@dataclass(frozen=True)
class Bars:
    axis: Axis
    rows: Sequence[Bar]


def level(style: str, axis: Axis, y: float, name: str = "") -> Layer:
    """Make a flat line across the whole of a time axis."""
    return Layer(style, np.array([axis.low, axis.high]), np.array([y, y]), name=name)


def _points(run: Sequence[tuple[float, ...]], height: int) -> str:
    return " ".join([f"{point[0]:g},{point[height]:.4g}" for point in run])
