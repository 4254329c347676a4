"""Figures and other people's text, as Markdown."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from aftercast.wording import first_few

K = TypeVar("K")

# An underscore between letters is left alone: it cannot start emphasis, and keys are full of them.
_SPECIAL = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}


def literal(text: str) -> str:
    """Escape text into one line of Markdown that shows as it was written."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return _SPECIAL.sub(r"\\\g<0>", printable).translate(_ENTITIES)


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def listed(names: Iterable[str], most: int = 12) -> str:
    return first_few([literal(name) for name in dict.fromkeys(names)], most)


def table(header: Sequence[str], align: str, rows: Iterable[Sequence[str]]) -> str:
    """Lay out a Markdown table. `align` has an `l` or an `r` for each column."""
    rule = ["---:" if side == "r" else "---" for side in align]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])


def adding_up(parts: Mapping[K, float], total: float) -> dict[K, float]:
    """Round the parts to one decimal, so that they add up to the total rounded likewise.

    Those nearest to the next tenth are rounded up. None moves by a tenth or more.
    """
    tenths = {key: round(10 * value, 6) for key, value in parts.items()}
    floors = {key: math.floor(value) for key, value in tenths.items()}
    short = round(10 * total) - sum(floors.values())
    for key in sorted(parts, key=lambda key: floors[key] - tenths[key])[: max(short, 0)]:
        floors[key] += 1
    return {key: value / 10 for key, value in floors.items()}
