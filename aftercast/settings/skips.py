"""The `[skips]` section."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from aftercast.settings.base import Section

LONGEST_WINDOW_DAYS = 3660
_Window = Annotated[int, Field(ge=1, le=LONGEST_WINDOW_DAYS)]
_BY_SETUP = {"breakout": 14, "pullback": 14}


class Thresholds(Section):
    flat_pct: float = Field(5, gt=0, description="A move within this, either way, is flat.")
    large_pct: float = Field(10, gt=0, description="Beyond this: a missed winner or dodged loss.")
    extreme_pct: float = Field(20, gt=0, description="Beyond this: an extreme winner or disaster.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.flat_pct <= self.large_pct <= self.extreme_pct:
            raise ValueError("flat_pct, large_pct and extreme_pct must not decrease")
        return self


class SkipSettings(Section):
    window_days: _Window = Field(30, description="The window of a skip that names none.")
    window_days_by_setup: dict[str, _Window] = Field(
        default_factory=_BY_SETUP.copy,
        description="The same, for particular setup types. Yours are added to these.",
    )
    thresholds: Thresholds = Field(default_factory=Thresholds)
    grace_days: int = Field(
        7, ge=0, description="How long after expiry a skip waits for missing bars."
    )
    mismatch_ratio: float = Field(
        1.25, gt=1, description="How far a price may be outside the nearby bars' range."
    )
    doubtful_pct: float = Field(
        5, gt=0, description="A price further outside that range counts only once you confirm it."
    )
    weekly_alert_count: int = Field(
        3, ge=1, description="Misses or dodges of one reason in a week that raise an alert."
    )

    @field_validator("window_days_by_setup")
    @classmethod
    def _beside_the_defaults(cls, windows: dict[str, int]) -> dict[str, int]:
        return _BY_SETUP | windows
