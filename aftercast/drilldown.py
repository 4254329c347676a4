"""What the report's figures open onto: lists of rows, and each row's charts and explanation.

A figure or a row names its target with a `Ref`. The grader that owns the target makes it when it
is asked, so the file holds as many as fit, and the server makes any one on demand.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Literal, NamedTuple

from aftercast.explanation import Explanation

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.arrays import Rows
    from aftercast.charts.shapes import Chart

Key = tuple[str, ...]


class Ref(NamedTuple):
    """The address of a list or a detail. No two graders use one `kind`."""

    kind: str
    key: Key = ()


def ref(kind: str, *key: object) -> Ref:
    """Make a `Ref`. A key holds only text, since it travels in a URL."""
    return Ref(kind, tuple(map(key_text, key)))


def key_text(value: object) -> str:
    """Write a date, or a time at midnight, as `2024-10-01`, and another time to the minute."""
    if isinstance(value, date):
        has_time = isinstance(value, datetime) and (value.hour or value.minute)
        return f"{value:%Y-%m-%dT%H:%M}" if has_time else f"{value:%Y-%m-%d}"
    return str(value)


class ListField(NamedTuple):
    """A column of a list. Rows can be filtered by a `choice` or a `label`, which a user wrote."""

    column: str
    heading: str
    style: Literal[
        "name", "text", "label", "choice", "day", "time", "pct", "signed", "number", "count"
    ]
    # On a phone, such text goes on a second line, and such a figure only in the row's detail.
    minor: bool = False


@dataclass(frozen=True)
class RowList:
    title: str
    # Which figure these rows make up, and their order.
    about: str
    fields: Sequence[ListField]
    frame: "pd.DataFrame"
    # Gives the target of some of the frame's rows, each a named tuple.
    opens: Callable[..., Ref | None]
    # What follows `aftercast` in the command that lists them all.
    command: str
    # The list's rows in the frame, in order. Many lists can then share one large frame.
    positions: "Rows | None" = None
    links: Sequence[tuple[str, Ref]] = ()
    # Whether the command has no option that picks just these rows.
    among_others: bool = False

    def __len__(self) -> int:
        return len(self.frame if self.positions is None else self.positions)

    def first(self, count: int) -> "pd.DataFrame":
        return self.frame.iloc[slice(count) if self.positions is None else self.positions[:count]]


@dataclass(frozen=True)
class Detail:
    """What one row opens onto."""

    title: str
    explanation: Explanation
    charts: "Sequence[Chart]"
    # What follows `aftercast` in the command that says the same.
    command: str
    links: Sequence[tuple[str, Ref]] = ()


class Details(NamedTuple):
    """How a kind of row is opened."""

    # Takes many keys at once, so that prices are read once. Unknown keys are left out.
    open: Callable[[Sequence[Key]], Mapping[Key, Detail]]
    # How many the file holds for its lists, which bounds its size and the time to write it.
    most: int


# Makes a list from its key, or gives None if there is no such list.
MakeList = Callable[[Key], RowList | None]
