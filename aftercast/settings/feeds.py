"""The `[feeds]` section."""

from pydantic import Field

from aftercast.settings.base import Section


class FeedSettings(Section):
    timeout_seconds: float = Field(
        15.0, gt=0, le=600, description="How long one request to a feed or to Telegram may take."
    )
    attempts: int = Field(
        3,
        ge=1,
        le=10,
        description="How often a request is tried before its service is called down.",
    )
    backoff_seconds: float = Field(
        1.0, ge=0, le=600, description="The pause after a first failed try. It doubles each time."
    )
    longest_wait_seconds: float = Field(
        60.0,
        ge=0,
        le=3600,
        description="The longest pause within a run. A longer one is left to a later run.",
    )
    parallel_requests: int = Field(
        4, ge=1, le=32, description="How many symbols' daily bars are fetched at once."
    )
