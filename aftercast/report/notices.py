"""The things that the page opens with."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

MOST_OF_A_KIND = 3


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


def capped(notices: Sequence[Notice], more: str) -> list[Notice]:
    """`more` follows the count of those left out, as in "more breakers are triggered"."""
    if len(notices) <= MOST_OF_A_KIND + 1:
        return list(notices)
    rest = Notice(notices[0].level, f"{len(notices) - MOST_OF_A_KIND:,} {more}")
    return [*notices[:MOST_OF_A_KIND], rest]
