"""An `Explanation` as plain text, for a terminal or a chat."""

from collections.abc import Mapping, Sequence
from typing import Any

from aftercast.explanation import Explanation
from aftercast.plain import plain


def explanation_text(explanation: Explanation, most_bars: int | None = None) -> str:
    """Write an explanation as text. Beyond `most_bars` bars, the middle ones are only counted."""
    width = max(map(len, explanation.record), default=0)
    sections = {
        "The record": [f"{k:<{width}}  {_cell(value)}" for k, value in explanation.record.items()],
        "The prices used": _table(explanation.bars, most_bars) or ["None."],
        "Splits applied": explanation.adjustments or ["None."],
        "The arithmetic": explanation.steps,
        "The rule that decided": [explanation.decision],
    }
    parts = [
        "\n".join([heading, *(f"  {line}".rstrip() for line in lines)])
        for heading, lines in sections.items()
        if lines
    ]
    return "\n\n".join([explanation.title, *parts])


def _table(bars: Sequence[Mapping[str, Any]], most: int | None) -> list[str]:
    left_out = max(len(bars) - most, 0) if most else 0
    head = (len(bars) - left_out) // 2
    shown = [*bars[:head], *bars[head + left_out :]]
    columns = []
    for name in dict.fromkeys(name for bar in shown for name in bar):
        cells = [name, *(_cell(bar.get(name)) for bar in shown)]
        numeric = any(isinstance(bar.get(name), float | int) for bar in shown)
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    lines = ["  ".join(line) for line in zip(*columns, strict=True)]
    if left_out:
        lines.insert(head + 1, f"… {left_out:,} more")
    return lines


def _cell(value: Any) -> str:
    value = plain(value)
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else " ".join(str(value).split())
