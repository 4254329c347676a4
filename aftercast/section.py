"""A section of the report page: the values for its template, and its notices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from aftercast.drilldown import Details, MakeList, Ref

MOST_OF_A_KIND = 3
# Rows in any one list on the page itself. The page says how many more there are, and where.
MOST_LISTED = 20


class Level(IntEnum):
    """In the order shown. Faults lead, because they put the other figures in doubt."""

    FAULT = 0
    ALARM = 1
    CHECK = 2
    FINDING = 3


@dataclass(frozen=True)
class Notice:
    level: Level
    headline: str
    # A command or a setting in it goes between backticks.
    detail: str = ""
    # Without it, the notice leads to its section.
    opens: Ref | None = None


@dataclass(frozen=True)
class Content:
    # For the section's template. None at all: the section is empty.
    values: Mapping[str, Any] = field(default_factory=dict)
    notices: Sequence[Notice] = ()
    # What its figures and rows open onto, by the `kind` of their `Ref`.
    lists: Mapping[str, MakeList] = field(default_factory=dict)
    details: Mapping[str, Details] = field(default_factory=dict)


class Hint(NamedTuple):
    """What an empty section says, and the commands that would fill it."""

    text: str
    commands: Sequence[str]


def capped(notices: Sequence[Notice], more: str, opens: Ref | None = None) -> list[Notice]:
    """Keep the first few notices, and count the rest as "N `more`"."""
    if len(notices) <= MOST_OF_A_KIND + 1:
        return list(notices)
    rest = Notice(notices[0].level, f"{len(notices) - MOST_OF_A_KIND:,} {more}", opens=opens)
    return [*notices[:MOST_OF_A_KIND], rest]
