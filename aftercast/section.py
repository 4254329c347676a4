"""A section of the report page: the values for its template, and the notices that open the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

MOST_OF_A_KIND = 3
# Rows in any one list. The page says how many more there are, and where.
MOST_LISTED = 200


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


@dataclass(frozen=True)
class Content:
    # For the section's template. None at all: the section is empty.
    values: Mapping[str, Any] = field(default_factory=dict)
    notices: Sequence[Notice] = ()


class Hint(NamedTuple):
    """What an empty section says, and the commands that would fill it."""

    text: str
    commands: Sequence[str]


def capped(notices: Sequence[Notice], more: str) -> list[Notice]:
    """Keep the first few notices, and count the rest as "N `more`"."""
    if len(notices) <= MOST_OF_A_KIND + 1:
        return list(notices)
    rest = Notice(notices[0].level, f"{len(notices) - MOST_OF_A_KIND:,} {more}")
    return [*notices[:MOST_OF_A_KIND], rest]
