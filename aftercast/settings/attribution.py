"""The `[attribution]` section."""

from pydantic import Field, field_validator

from aftercast.settings.base import Section


class AttributionSettings(Section):
    view_dir: str | None = Field(
        None,
        description="The folder with `view.yaml`, its archive and the audit log. "
        "A relative path starts at the home.",
    )
    chains_dir: str | None = Field(None, description="The folder of recorded portfolios, likewise.")
    use_parallax: bool = Field(
        True,
        description="Whether to look for a Parallax archive, in its environment variables and "
        "in `~/.parallax`. The demo turns this off.",
    )
    base_currency: str = Field(
        "USD", pattern=r"^[A-Z]{3}$", description="The currency that returns are measured in."
    )
    multipliers: tuple[float, float, float, float, float] = Field(
        (0.5, 0.75, 1.0, 1.25, 1.5),
        description="What a tilt of −2, −1, 0, +1 and +2 multiplies a neutral weight by.",
    )
    cap: float = Field(2.0, gt=1, description="The most a model weight may be, times its neutral.")
    max_gap_days: int = Field(
        7,
        ge=1,
        le=60,
        description="A holding is dropped from a period if it has no price or exchange rate "
        "within this many days of its start.",
    )
    dropped_weight_warning_pct: float = Field(
        20.0, ge=0, le=100, description="A dropped weight over this leads the report."
    )
    default_life_days: int = Field(
        90, ge=1, le=36_500, description="How long a view lasts that states no expiry."
    )
    calibration_notice: str | None = Field(
        None, description="Your own wording for the notice that the multipliers are uncalibrated."
    )
    model_notice: str | None = Field(
        None, description="Your own wording for the notice that no language model was used."
    )
    disclaimer: str | None = Field(
        None, description="Your own disclaimer. `{view}` in it stands for the view's name."
    )

    @field_validator("multipliers")
    @classmethod
    def _rise_through_one(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if values[2] != 1 or values[0] < 0.01 or values[4] > 100 or sorted(values) != list(values):
            raise ValueError(
                "they must rise from at least 0.01 to at most 100, with 1 in the middle"
            )
        return values
