"""Turning a Vega-Lite spec into a picture, without a browser or the network."""

import base64
from typing import Any


def as_markdown_image(spec: dict[str, Any], alt: str) -> str:
    """A PNG inside the Markdown itself, which is the form that Dagster's UI shows."""
    import vl_convert

    png = vl_convert.vegalite_to_png(spec, allowed_base_urls=[])
    return f"![{alt}](data:image/png;base64,{base64.b64encode(png).decode()})"
