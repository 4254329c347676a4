"""Telling a file of fills from another kind of table, for a folder that takes both."""

from aftercast.errors import InputError
from aftercast.intake.header import Matcher, key, names_in
from aftercast.intake.options import ReadOptions
from aftercast.parsing.text import Source, load
from aftercast.trades.brokers.fields import SHEET_FIELDS
from aftercast.trades.brokers.known import LAYOUTS
from aftercast.trades.brokers.markup import is_markup
from aftercast.trades.brokers.reading import load_cells
from aftercast.trades.brokers.sections import find_sections

_OF_SKIPS = ("skip", "window", "whynot")


def holds_fills(source: Source) -> bool:
    """Tell whether a file is a broker's export, or a sheet with quantities that is not of skips.

    A skip always has a reason, so a sheet with one must also say "buy" or "sell".
    """
    options = ReadOptions()
    try:
        content = load(source)
        if is_markup(content):
            return True
        grid = load_cells(content, options)
    except InputError:
        return False
    if not grid.rows or find_sections(grid, LAYOUTS):
        return bool(grid.rows)
    matcher = Matcher(SHEET_FIELDS, options)
    at = matcher.find(grid.rows)[0]
    names = names_in(grid.rows[at])
    found = matcher.match(names)
    if "quantity" not in found or any(word in key(name) for name in names for word in _OF_SKIPS):
        return False
    if "reason" not in found:
        return True
    rows = map(names_in, grid.rows[at + 1 : at + 100])
    sides = {row[c].lower() for row in rows for c in found.get("side", ()) if c < len(row)}
    return bool(sides & {"buy", "sell"}) and "skip" not in content.name.lower()
