"""Gathering many like problems into a few lines."""

import re
from collections.abc import Sequence

MOST_LINES = 30
_MOST_KINDS, _EXAMPLES = 8, 2
# What differs between two problems of one kind: quoted values, tickers, and words with a digit.
_PARTICULARS = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|“[^”]*”|[\w.-]*\d[\w.-]*|\b[A-Z][A-Z.=-]*\b""")


def gathered(lines: Sequence[str]) -> list[str]:
    """Keep the first lines of each kind, and count the others."""
    kinds: dict[str, list[str]] = {}
    for line in lines:
        kinds.setdefault(_PARTICULARS.sub("", line[:500]), []).append(line)
    kept, alike = [], list(kinds.values())
    for own in alike[:_MOST_KINDS]:
        rest = len(own) - _EXAMPLES
        kept += [*own[:_EXAMPLES], *[f"  …and {rest:,} more like that."] * (rest > 0)]
    others = sum(map(len, alike[_MOST_KINDS:]))
    return kept + [f"…and {others:,} of other kinds."] * (others > 0)
