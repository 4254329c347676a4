"""Filling in the templates. Everything is escaped, so users' text stays text."""

import base64
import html
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from aftercast.charts.shapes import Chart
from aftercast.clock import readable_time
from aftercast.wording import counted, money, shortened, signed, signed_pct, visible

# Messages set a command or a setting between backticks.
_QUOTED = re.compile(r"`([^`]+)`")
# As data has it. The page writes every time one way.
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\dZ")
_DATE = re.compile(r"(?<![\w-])\d{4}-\d\d-\d\d\b")
# Enough for any sentence, and few enough that no record can make the page huge.
LONGEST_TEXT = 400


def render(template: str, **values: Any) -> str:
    return visible(_environment().get_template(template).render(values))


def as_markdown_image(chart: Chart, alt: str) -> str:
    """Draw a chart as an image inside Markdown, which is the form that Dagster's UI shows."""
    svg = render("picture.svg", chart=chart).encode(errors="replace")
    return f"![{alt}](data:image/svg+xml;base64,{base64.b64encode(svg).decode()})"


def _own_words(text: str, longest: int = LONGEST_TEXT) -> Markup:
    """Mark up a user's text, isolated so that right-to-left words reorder nothing around it."""
    # Browsers break no line at an underscore, so a reason like this_one would break mid-word.
    return Markup(f"<bdi>{html.escape(shortened(text, longest)).replace('_', '_<wbr>')}</bdi>")


def _message(text: str, longest: int = LONGEST_TEXT) -> Markup:
    line = html.escape(_TIMESTAMP.sub(r"\1 \2 UTC", shortened(text, longest)))
    # A date would otherwise break at its hyphens.
    return Markup(_QUOTED.sub(r"<code>\1</code>", _DATE.sub(r"<time>\g<0></time>", line)))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        # The charts, the page and each grader have a folder of their own.
        loader=jinja2.FileSystemLoader(sorted(Path(__file__).parents[1].glob("*/templates"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "own_words": _own_words,
        "message": _message,
        "counted": counted,
        "money": money,
        "signed": signed,
        "pct": signed_pct,
        "shortened": shortened,
        "day": "{:%Y-%m-%d}".format,
        "time": readable_time,
        "price": lambda price: f"{price:,.2f}" if price >= 1 else f"{price:.4g}",
        "figure": "{:,}".format,
    }
    return environment
