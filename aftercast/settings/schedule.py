"""The `[schedule]` section."""

from datetime import time, timedelta

from pydantic import Field, field_validator

from aftercast.clock import DAY_DONE_AFTER, backoff
from aftercast.settings.base import Section


class ScheduleSettings(Section):
    evening: time = Field(
        time(22, 30), description="When the evening run starts, in UTC: 22:00 or later."
    )
    check_seconds: int = Field(
        20,
        ge=1,
        le=3600,
        description="How often `aftercast up` looks for new records, inbox files and alerts.",
    )
    first_retry_minutes: float = Field(
        2.0,
        gt=0,
        le=1440,
        description="The wait before work that is pending or failed is tried again. It doubles.",
    )
    longest_retry_minutes: float = Field(
        240.0, gt=0, le=1440, description="The most that this wait grows to."
    )
    inbox_quiet_seconds: float = Field(
        10.0,
        ge=0,
        le=86400,
        description="How long a file in the inbox must stay unchanged to count as whole.",
    )

    @field_validator("evening")
    @classmethod
    def _after_every_close(cls, evening: time) -> time:
        if evening.utcoffset() or _since_midnight(evening) < DAY_DONE_AFTER:
            raise ValueError("must be a UTC time from 22:00 on, when every exchange has closed")
        return evening

    @property
    def evening_delay(self) -> timedelta:
        """Return the time from when a day is done to the evening run."""
        return _since_midnight(self.evening) - DAY_DONE_AFTER

    def retry_after(self, attempts: int) -> timedelta:
        """Return the wait after this many fruitless tries in a row."""
        minutes = backoff(attempts, self.first_retry_minutes, self.longest_retry_minutes)
        return timedelta(minutes=minutes)


def _since_midnight(moment: time) -> timedelta:
    return timedelta(hours=moment.hour, minutes=moment.minute)
