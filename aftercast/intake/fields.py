"""What an importer asks of a table, and what it gets back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["text", "number", "fraction", "integer", "date", "stamp", "raw"]

SYMBOL_NAMES = ("symbol", "ticker", "ticker symbol", "stock", "ric", "instrument", "code", "pair")


@dataclass(frozen=True)
class Field:
    """A column that an importer wants. A blank cell is None, whatever the kind.

    - `text`: a trimmed `str`, never read as anything else, so that `NA` stays a ticker.
    - `number`: a finite `float`. `fraction` also takes "5%", as 0.05. `integer`: an `int`.
    - `date`: a `date`, as written. `stamp`: a `date`, or a `datetime` where the cell has a time,
      which is naive unless the cell gives its zone.
    - `raw`: the cell itself, which in JSON may be a list or an object.

    Names match whatever their case, spaces and punctuation. Of several columns that fit, the one
    with the earliest name wins. A `required` field needs a column, and a value in every row.
    """

    name: str
    kind: Kind = "text"
    synonyms: tuple[str, ...] = ()
    required: bool = False
    # Words that may follow a number, such as "days".
    units: tuple[str, ...] = ()
    # Words that may stand in place of a number. They come through in lower case.
    words: tuple[str, ...] = ()
    # Whether a number may be written as a ratio, such as 3:2.
    ratios: bool = False
    # Whether a number that proves its own decimal mark may differ in it from its column.
    mixed_marks: bool = False
    # Whether a cell that is no number comes through as it is, in place of rejecting its row.
    keeps_text: bool = False
    # Whether it counts things, so that an amount of money, like $500 or 5k, is no number.
    is_count: bool = False


@dataclass(frozen=True)
class Rejected:
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def in_file_order(rejected: Iterable[Rejected]) -> list[Rejected]:
    return sorted(rejected, key=lambda row: [int(n) for n in re.findall(r"\d+", row.place)])


@dataclass(frozen=True)
class Row:
    """`row[name]` is a field's value or None. `extra` has the other columns' filled cells."""

    place: str
    values: dict[str, Any]
    extra: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)


@dataclass
class ParsedTable:
    """The rows that could be read, by column, and an account of everything else."""

    origin: str
    # "line 7", "row 7" or "record 7", for each row kept.
    places: list[str]
    # Only the fields that the file has a column for.
    columns: dict[str, list[Any]]
    extra: dict[str, list[Any]]
    # The file's own name for each field found.
    headers: dict[str, str]
    rejected: list[Rejected]
    # How the file was read, in phrases to show the user.
    notes: list[str]
    # The currency signs and codes seen beside each field's numbers.
    currencies: dict[str, set[str]] = field(default_factory=dict)
    # The rejected rows that had cells, with `Unreadable` for each value that was at fault.
    dropped: list[Row] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Row]:
        for at, place in enumerate(self.places):
            yield Row(
                place,
                {name: cells[at] for name, cells in self.columns.items()},
                {name: cells[at] for name, cells in self.extra.items() if cells[at] is not None},
            )
