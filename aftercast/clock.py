"""Reading and writing times. Every datetime in Aftercast is aware and in UTC."""

from datetime import UTC, date, datetime, time, timedelta

from aftercast.errors import UsageError

DAY = timedelta(days=1)
# From midnight UTC until every exchange has closed, and the day is done.
DAY_DONE_AFTER = timedelta(hours=22)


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


def format_time(moment: datetime) -> str:
    return as_utc(moment).strftime("%Y-%m-%dT%H:%M:%SZ")


def readable_time(moment: datetime) -> str:
    """Write a time for a sentence. Data uses `format_time`."""
    return f"{as_utc(moment):%Y-%m-%d %H:%M} UTC"


def backoff(failures: int, first: float, longest: float) -> float:
    """Return the wait after so many failures in a row: `first`, doubling up to `longest`."""
    return min(first * 2.0 ** min(max(failures - 1, 0), 32), longest)
