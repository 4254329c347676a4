"""Reading which week is meant, from a date as people type it."""

import re
from calendar import FRIDAY
from contextlib import suppress
from datetime import date, datetime, tzinfo

from aftercast.clock import DAY, parse_day
from aftercast.errors import UsageError
from aftercast.intake.dates import readings
from aftercast.parsing.text import quote
from aftercast.weeks import WEEK, Week, week_ending

_WEEKS_BACK = {"": 0, "this": 0, "last": 1, "previous": 1}
_YEARS = range(1900, 2200)


def which_week(text: str, now: datetime, zone: tzinfo) -> Week:
    """Find the week with the named day in it. A Saturday or Sunday names the week just ended."""
    today = now.astimezone(zone).date()
    days = _days_meant(" ".join(text.lower().split()), today)
    fridays = {day + (FRIDAY - day.weekday()) * DAY for day in days}
    if len(fridays) != 1:
        problem = "could be two dates" if fridays else "is not a date"
        raise UsageError(f"{quote(text)} {problem}. Write `last`, `yesterday` or 2024-10-01.")
    week = week_ending(fridays.pop(), zone)
    if week.starts_after >= now:
        raise UsageError(f"The week to {week.friday} has not begun. Today is {today}.")
    return week


def _days_meant(text: str, today: date) -> list[date]:
    if (word := text.removesuffix("week").strip()) in _WEEKS_BACK:
        return [today - _WEEKS_BACK[word] * WEEK]
    with suppress(UsageError):
        return [day for day in [parse_day(text, today)] if day.year in _YEARS]
    if found := _dates(text):
        return found
    # Without a year, as in "12 Jan", it is the latest such day.
    if re.search("[a-z]", text):
        for year in (today.year, today.year - 1):
            if found := [day for day in _dates(f"{text} {year}") if day <= today + WEEK]:
                return found
    return []


def _dates(text: str) -> list[date]:
    # A file's bare number can be a spreadsheet's serial. Typed, only 20241001 is a date.
    if re.fullmatch(r"[\d.,]+", text) and not re.fullmatch(r"\d{8}|\d+\.\d+\.\d+\.?", text):
        return []
    found = readings(text.upper() if re.match(r"\d{4}-\d\d-\d\dt", text) else text).values()
    return [date(day.year, day.month, day.day) for day in found]
