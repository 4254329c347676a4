"""Counts, lists, figures and long texts as they are written for people."""

import math
import re
from collections.abc import Sequence

UNKNOWN = "–"
# With these, text could move a terminal's cursor or retitle its window.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
# Overrides, embeddings and isolates, which can make +5% read as %5+ further along the line.
_REORDERING = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def first_few(names: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    """List the first few names, as in "AAPL, MSFT and 3 more"."""
    rest = len(names) - most
    return separator.join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def visible(text: str) -> str:
    """Leave text nothing that acts on what shows it, but for tabs and plain line ends."""
    if text.isprintable():
        return text
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", _REORDERING.sub("", _LINE_END.sub("\n", text)))


def one_line(text: str) -> str:
    """Put a user's text on one line, so that it cannot pass for another line of a message."""
    return " ".join(visible(text).split())


def shortened(text: str, longest: int = 80) -> str:
    """Put text on one line, ending in an ellipsis if it had to be cut."""
    line = one_line(text)
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def signed(value: float, decimals: int = 1) -> str:
    """Write a number with a real minus sign, and never as −0."""
    return f"{value:+z,.{decimals}f}".replace("-", "−")


def signed_pct(value: float) -> str:
    return UNKNOWN if math.isnan(value) else f"{signed(value)}%"


def money(amount: float, currency: str, sign: bool = False) -> str:
    """Write an amount such as "1,250 USD" or "12.5 million USD". Under 100, it has its cents."""
    size = abs(amount)
    scale, decimals, word = (1e6, 1, " million") if size >= 1e7 else (1, 2 * (size < 100), "")
    figure = f"{amount / scale:{'+' if sign else ''}z,.{decimals}f}".replace("-", "−")
    return UNKNOWN if math.isnan(amount) else f"{figure}{word} {currency}"


def storable(text: str) -> str:
    """Drop what a database cannot hold: NUL, and bytes that were not Unicode."""
    return text.encode(errors="replace").decode().replace("\0", "")
