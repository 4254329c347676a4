"""How a broker's table is described: its columns, and what each kind of row means."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aftercast.intake.options import DateOrder

# A row's converted cells by field, with its `meaning`.
Values = dict[str, Any]
Rows = Sequence[Sequence[object]]


class Move(NamedTuple):
    nature: str
    # None where the quantity's sign gives it.
    side: str | None
    short: bool = False


# The meanings of rows that move a position.
MOVES = {
    "buy": Move("trade", "buy"),
    "sell": Move("trade", "sell"),
    "short": Move("trade", "sell", short=True),
    "signed": Move("trade", None),
    "opening": Move("opening", None, short=True),
    "reinvestment": Move("reinvestment", None),
    "cash_in_lieu": Move("cash_in_lieu", "sell"),
    "transfer": Move("transfer", None),
    "transfer_out": Move("transfer", "sell"),
    # Takes back another row of the file.
    "cancel": Move("cancel", None),
}
# The meaning of a row that holds another row's fees.
FEE = "fee"
# The meanings of rows that are passed over, each with its name for one and for several.
PASSED_OVER = {
    "cash": ("cash row", "cash rows"),
    "option": ("option or future", "options or futures"),
    "bond": ("bond", "bonds"),
    "money_market": ("money-market fund row", "money-market fund rows"),
    "cfd": ("CFD row", "CFD rows"),
    "currency": ("currency deal", "currency deals"),
    "split": ("split row", "split rows"),
    "corporate_action": ("corporate action", "corporate actions"),
    "unfilled": ("unfilled or cancelled order", "unfilled or cancelled orders"),
    "internal": ("move within the account", "moves within the account"),
    "other_asset": ("asset without a market price", "assets without a market price"),
    "summary": ("total, repeat or remark", "totals, repeats or remarks"),
}


class Rule(NamedTuple):
    """A row whose `field` has this pattern, in any letter case, has this meaning.

    The field `names` is the row's symbol and ISIN together.
    """

    field: str
    pattern: str
    meaning: str


@dataclass(frozen=True)
class Layout:
    """One kind of table. Columns go by name, whatever their case, spaces and punctuation.

    Names are written as alternatives, the best first: "trade date|date". One that ends in `*`
    matches any name that starts so.
    """

    # Whose accounts it holds. Empty for a table of the user's own.
    broker: str
    # The columns by which it is recognised.
    signature: tuple[str, ...]
    # The column for each field of `fields.FIELDS`.
    columns: Mapping[str, str] = field(default_factory=dict)
    # The first that fits gives a row's meaning. A row that none fits is rejected.
    rules: tuple[Rule, ...] = ()
    # Which of the broker's exports it is.
    title: str = ""
    # Columns that are added up as the fees.
    fees: str = ""
    # Their currency where the file names none, if that is not the price's.
    fees_currency: str | None = None
    # Whether charges are written as negative, so that a positive one is a rebate.
    negative_fees: bool = False
    # Puts right the cells, by field, that an export has under the wrong names.
    repair: Callable[[dict[str, list[Any]]], None] | None = None
    # A field and a pattern each. Where it fits, its named groups replace those fields' cells.
    extracts: tuple[tuple[str, str], ...] = ()
    # Fields in which a blank cell repeats the one above.
    carried: tuple[str, ...] = ()
    # Where each fill is listed at several levels of detail, the levels, best first.
    levels: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    # Its usual order, for a file whose dates do not show it.
    newest_first: bool = False
    # The currency of a row that names none.
    currency: str | None = None
    # Whether a row's currency is that of its listing.
    listed_in_currency: bool = True
    coins: bool = False
    # Whether a row keeps its id, and no other has it, when its figures change between exports.
    revises_rows: bool = False
    # Where the name that it gives its files has the account's number, which the table lacks.
    account_in_name: str = ""
    # Whether other tables may follow it in the file.
    sectioned: bool = False
    # Reads what the file says outside the table, given all its rows and where the table starts.
    # Its values stand in for blank cells.
    context: Callable[[Rows, int], Values] | None = None
    # Does what a description cannot: rewrites a row that moves a position, into one or several.
    amend: Callable[[Values], list[Values]] | None = None
    # A pattern that its first row must have, where the columns alone prove too little.
    first_row: str = ""
    # Why the table cannot be used, and what to export instead.
    refusal: str = ""

    @property
    def name(self) -> str:
        return f"{self.broker} {self.title}".strip()
