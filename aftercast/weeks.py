"""The user's weeks, which end with the evening run on their Friday."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

from aftercast.clock import DAY, as_utc
from aftercast.engine.stages import Cadence

WEEK = timedelta(weeks=1)
_FRIDAY = 4


@dataclass(frozen=True)
class Week:
    friday: date
    # The days that it sums up, and when the last of them was done.
    first: date
    last: date

    @property
    def starts_after(self) -> datetime:
        return as_utc(self.first - DAY) + Cadence.DAILY.done_after

    @property
    def ends_at(self) -> datetime:
        return as_utc(self.last) + Cadence.DAILY.done_after


def week_ending(friday: date, zone: tzinfo) -> Week:
    """End the week with the day that is done on the user's Friday: east of UTC+2, Thursday."""

    def last_day(friday: date) -> date:
        done = (as_utc(friday) + Cadence.DAILY.done_after).astimezone(zone)
        return friday - (done.date() - friday)

    return Week(friday, last_day(friday - WEEK) + DAY, last_day(friday))


def weeks_between(since: date, through: date, zone: tzinfo) -> Iterator[Week]:
    """Yield the weeks whose Friday is `since` or later, and which end by the day `through`."""
    friday = since + timedelta(days=(_FRIDAY - since.weekday()) % 7)
    while (week := week_ending(friday, zone)).last <= through:
        yield week
        friday += WEEK
