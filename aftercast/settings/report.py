"""The `[report]` section."""

from pydantic import Field

from aftercast.settings.base import Section


class ScorecardSettings(Section):
    false_alarm_rate: float = Field(
        0.05,
        gt=0,
        lt=1,
        description="How often luck alone may ever give any row of a scorecard a verdict.",
    )
    min_skips: int = Field(10, ge=3, description="Scored skips that a verdict needs.")
    min_weeks: int = Field(4, ge=3, description="Different weeks that they must come from.")


class ReportSettings(Section):
    refresh: bool = Field(True, description="Whether runs rewrite `report.html` in the home.")
    most_charts: int = Field(
        24, ge=1, le=300, description="Charts in a section of the page. The rest are listed."
    )
    note: str = Field("", max_length=500, description="A line for the top of the page.")
    scorecard: ScorecardSettings = Field(default_factory=ScorecardSettings)
