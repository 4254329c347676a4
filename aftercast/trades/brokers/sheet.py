"""Tables of the user's own: any sheet of fills or of opening positions, and ARK's trades."""

import re
from dataclasses import replace
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.grid import Grid
from aftercast.intake.header import Matcher, key, names_in
from aftercast.intake.options import ReadOptions
from aftercast.parsing.text import quote
from aftercast.trades.brokers.common import (
    BUYS_AND_SELLS,
    BY_ASSET_CLASS,
    BY_SYMBOL,
    CASH,
    CORPORATE_ACTIONS,
)
from aftercast.trades.brokers.fields import SHEET_FIELDS
from aftercast.trades.brokers.layout import Layout, Rule
from aftercast.trades.brokers.sections import Section, find_columns

_ASSET_WORD = re.compile(r"stocks?|shares?|equity|etf", re.IGNORECASE)
_BUY_OR_SELL = re.compile(r"buy|sell|bought|sold", re.IGNORECASE)
_SIDE_WORD = re.compile(r"sell|sold|sale|short|verk[ao]|ven[dt]", re.IGNORECASE)
# Beside one of these, a column that is merely called date, price or quantity is about the order,
# the settlement or today's quote.
_OF_THE_FILL = {
    "date": "trade date|execution date|fill date|purchase date|date acquired",
    "price": "fill price|trade price|traded price|execution price|avg price|purchase price",
    "quantity": "filled qty|filled quantity",
}
_UNFILLED = Rule("status", "^(?:cancel|reject|expired|pending|working|failed)", "unfilled")

SHEET = Layout(
    "",
    (),
    title="plain sheet",
    rules=(
        *BY_SYMBOL,
        *BY_ASSET_CLASS,
        # A voided fill in the output of `trade list --all`.
        Rule("effect", r"^\d{4}-", "summary"),
        _UNFILLED,
        *BUYS_AND_SELLS,
        # As in "BUY - LIMIT" or "Bought 10 ACME @ 20.5".
        Rule("action", r"^(?:buy|bought) [-\d]", "buy"),
        Rule("action", r"^(?:sell|sold) [-\d]", "sell"),
        Rule("action", "^(?:item|liability)$", "other_asset"),
        Rule("action", r"^opening(?: position| balance)?$", "opening"),
        Rule("action", r"reinvest|^drip$", "reinvestment"),
        Rule("action", r"in.lieu", "cash_in_lieu"),
        Rule("action", r"^transfer.out$", "transfer_out"),
        Rule("action", r"^transfer(?:.in)?$", "transfer"),
        *CORPORATE_ACTIONS,
        CASH,
    ),
    fees="fees|fee|commission|commissions|comm|fees & comm|commission & fees|comm/fee/tax|"
    "brokerage|charges|stamp duty|transaction costs|transaction fee|gebühren",
    listed_in_currency=False,
)

# With a column for the quantity filled, which counts whatever became of the order.
ORDERS = replace(
    SHEET,
    rules=tuple(
        Rule("quantity", r"^[0.,]*$", "unfilled") if rule is _UNFILLED else rule
        for rule in SHEET.rules
    ),
)
# Without a column for the side. One called "type" then holds the kind of asset.
SIGNED_SHEET = replace(
    SHEET,
    rules=(
        *BY_SYMBOL,
        *BY_ASSET_CLASS,
        *(rule._replace(field="action") for rule in BY_ASSET_CLASS),
        _UNFILLED,
        Rule("quantity", "", "signed"),
    ),
)
OPENINGS = replace(
    SHEET,
    title="opening positions",
    rules=(*BY_SYMBOL, *BY_ASSET_CLASS, Rule("quantity", "", "opening")),
)

# Each fund is an account.
ARK = replace(
    SHEET,
    title="ARK trades",
    signature=("etf|fund", "direction", "% of total etf|% of etf"),
    columns={
        "date": "date",
        "account": "etf|fund",
        "action": "direction",
        "ticker": "ticker",
        "quantity": "shares traded|shares",
        "price": "price",
    },
)
LAYOUTS = (ARK,)


def as_sheet(grid: Grid, options: ReadOptions, openings: bool) -> Section:
    """Take a file that is no broker's as a plain sheet, from its header on."""
    matcher = Matcher(SHEET_FIELDS, options)
    at, named = matcher.find(grid.rows[:1] if grid.keyed else grid.rows)
    if named < 2:
        raise InputError(
            f"{grid.origin} is no broker's export that Aftercast knows, and has no header with "
            'date, ticker, side, quantity and price. Add one, or use --map "COLUMN=FIELD".'
        )
    names = names_in(grid.rows[at])
    below = [names_in(row) for row in grid.rows[at + 1 : at + 1000]]
    mapped = {key(name) for pair in options.mapping for name in pair}
    for field, columns in matcher.match(names).items():
        if key(names[columns[0]]) not in mapped and _is_outdone(field, columns, names, below):
            names[columns[0]] = f"other {names[columns[0]]}"
    found = {name: columns[0] for name, columns in matcher.match(names).items()}
    sides = _words(below, found["side"]) if "side" in found else set()
    if openings:
        layout = OPENINGS
    elif "side" not in found or (
        any(map(_ASSET_WORD.fullmatch, sides)) and not any(map(_BUY_OR_SELL.search, sides))
    ):
        layout = SIGNED_SHEET
    else:
        is_of_orders = "quantity" in found and "fill" in names[found["quantity"]].lower()
        layout = ORDERS if is_of_orders else SHEET
    rows = [list[object](names), *grid.rows[at + 1 :]]
    part = replace(grid, rows=rows, numbers=grid.numbers[at:], notes=[], broken={})
    return Section(layout, part, at, len(grid.rows))


def _is_outdone(field: str, columns: list[int], names: list[str], below: list[list[str]]) -> bool:
    """Tell whether a column with a less usual name than the first holds the field better."""
    if field == "side":
        # "Side" may say long or short, and "Action" buy or sell.
        first, *others = (any(map(_BUY_OR_SELL.match, _words(below, at))) for at in columns)
        return any(others) and not first
    exact = find_columns(_OF_THE_FILL.get(field, ""), [key(name) for name in names])
    return key(names[columns[0]]) == field and any(any(_words(below, at)) for at in exact)


def _words(rows: list[list[str]], column: int) -> set[str]:
    return {row[column] for row in rows if column < len(row)}


def check_no_side_column(origin: str, extra: dict[str, list[Any]]) -> None:
    """Refuse to take every row for a buy where an unknown column seems to say otherwise."""
    for name, cells in extra.items():
        words = {str(cell) for cell in cells if cell is not None}
        if len(words) <= 6 and any(_SIDE_WORD.match(w) or w.upper() == "S" for w in words):
            raise InputError(
                f"{origin} has no column for side, though {quote(name)} looks like one. "
                f'Name it with --map "{name[:40]}=side", or remove it.'
            )
