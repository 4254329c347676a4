"""Reading and writing times. Every datetime in Aftercast is aware and in UTC."""

import re
from datetime import UTC, date, datetime, time, timedelta

from aftercast.errors import UsageError

DAY = timedelta(days=1)
# From midnight UTC until every exchange has closed, and the day is done.
DAY_DONE_AFTER = timedelta(hours=22)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SPAN = re.compile(r"(\d{1,5}) ?(d|days?|w|wks?|weeks?|m|mos?|months?|y|yrs?|years?)")
_DAYS_IN = {"d": 1, "w": 7, "m": 30, "y": 365}


def real_now() -> datetime:
    """Read the wall clock. Results use `Home.now()` instead, which can be pinned."""
    return datetime.now(UTC)


def as_utc(moment: date) -> datetime:
    """Convert to UTC. A date is its midnight, and a time without a zone is taken as UTC."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time.min, UTC)
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def naive(moment: date) -> datetime:
    """Drop the zone from a moment in UTC, as frames and the ledger hold it."""
    return as_utc(moment).replace(tzinfo=None)


def parse_time(text: str) -> datetime:
    try:
        return as_utc(datetime.fromisoformat(text.strip().upper()))
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a time. Write it like 2024-10-01T22:30Z.") from None


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"{text!r} is not a date. Write it like 2024-10-01.") from None


def parse_span(text: str) -> int | None:
    """Read a span like 10d, 2w or "3 months" as days. A month is 30. None for anything else."""
    found = _SPAN.fullmatch(text.strip().lower())
    return int(found[1]) * _DAYS_IN[found[2][0]] if found else None


def parse_day(text: str, today: date) -> date:
    """Read a date, or today, yesterday, a weekday (the latest) or a span back, like "2w ago"."""
    words = " ".join(text.lower().split())
    back = {"today": 0, "yesterday": 1}.get(words, parse_span(words.removesuffix(" ago")))
    for weekday, name in enumerate(_WEEKDAYS):
        if words.removeprefix("last ") in (name, name[:3]):
            back = (today.weekday() - weekday) % 7 or 7 * words.startswith("last ")
    if back is None or back >= today.toordinal():
        return parse_date(text)
    return today - back * DAY


def format_time(moment: datetime) -> str:
    return as_utc(moment).strftime("%Y-%m-%dT%H:%M:%SZ")


def readable_time(moment: datetime) -> str:
    """Write a time for a sentence. Data uses `format_time`."""
    return f"{as_utc(moment):%Y-%m-%d %H:%M} UTC"


def backoff(failures: int, first: float, longest: float) -> float:
    """Return the wait after so many failures in a row: `first`, doubling up to `longest`."""
    return min(first * 2.0 ** min(max(failures - 1, 0), 32), longest)
