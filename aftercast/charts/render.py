"""A chart as a picture of its own, for Dagster's UI."""

import base64
import re

from aftercast.charts.shapes import Chart
from aftercast.charts.templating import render

# XML refuses these, even escaped.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_markdown_image(chart: Chart, alt: str) -> str:
    """An image inside the Markdown itself, which is the form that Dagster's UI shows."""
    svg = _CONTROL.sub(" ", render("picture.svg", chart=chart)).encode(errors="replace")
    return f"![{alt}](data:image/svg+xml;base64,{base64.b64encode(svg).decode()})"
