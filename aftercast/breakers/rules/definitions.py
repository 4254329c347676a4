"""What a breaker is, and the metrics that can be watched automatically."""

from dataclasses import dataclass
from typing import Any

OPERATORS = ("<", "<=", ">", ">=", "==", "in")
TREND_STATES = ("UPTREND", "WEAKENING", "BASING", "DOWNTREND")
REVIEW_STATUSES = ("OK", "WATCHING", "TRIGGERED")
STATUSES = (*REVIEW_STATUSES, "UNKNOWN")

Level = bool | int | float | str
Threshold = Level | tuple[Level, ...]


@dataclass(frozen=True)
class Metric:
    name: str
    column: str  # in holding_metrics
    label: str
    meaning: str
    unit: str = ""
    low: float = float("-inf")
    high: float = float("inf")


RSI = Metric(
    "rsi", "rsi", "RSI", "how one-sided recent moves were, 0 (falls) to 100 (rises)", "", 0, 100
)
GAP = Metric(
    "dcfFairValueGapPct",
    "fair_value_gap_pct",
    "the gap to fair value",
    "how far your fair value is above the price; negative once the price has passed it",
    "%",
    low=-100,
)
TREND = Metric(
    "trendState",
    "trend_state",
    "the trend",
    "whether the price is above its long-term mean, and whether that mean is rising",
)
MOMENTUM = Metric(
    "momentumPercentile",
    "momentum_percentile",
    "the momentum percentile",
    "the past year's move against the stock's own history, 0 (worst) to 100 (best)",
    low=0,
    high=100,
)
PILLAR = Metric(
    "pillarAvgScore",
    "pillar_avg_score",
    "the pillar's average conviction",
    "the mean conviction score of the holdings in its pillar, -6 to +6",
    low=-6,
    high=6,
)
METRICS = {metric.name: metric for metric in (RSI, GAP, TREND, MOMENTUM, PILLAR)}


@dataclass(frozen=True)
class Breaker:
    """A condition under which a thesis no longer holds. Make one with `validation.make_breaker`."""

    id: str
    metric: str
    operator: str
    threshold: Threshold
    horizon: int | str  # trading days if automatic, else free text
    note: str = ""
    review_cadence_days: int | None = None  # manual only

    @property
    def automatic(self) -> bool:
        return self.metric in METRICS

    @property
    def type(self) -> str:
        return "auto" if self.automatic else "manual"

    @property
    def days(self) -> int:
        """Return the streak at which an automatic breaker is triggered."""
        return int(self.horizon)

    @property
    def levels(self) -> tuple[Level, ...]:
        """Return the threshold as a tuple, whether or not the operator is `in`."""
        return self.threshold if isinstance(self.threshold, tuple) else (self.threshold,)

    def to_json(self) -> dict[str, Any]:
        """Return the fields as target-portfolio.json spells them."""
        cadence = {} if self.automatic else {"reviewCadenceDays": self.review_cadence_days}
        threshold = self.threshold
        return {
            "id": self.id,
            "type": self.type,
            "metric": self.metric,
            "operator": self.operator,
            "threshold": list(threshold) if isinstance(threshold, tuple) else threshold,
            "horizon": self.horizon,
            "note": self.note,
            **cadence,
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Breaker":
        """Rebuild a breaker from `to_json`'s fields, without validating them again."""
        threshold = fields["threshold"]
        return cls(
            fields["id"],
            fields["metric"],
            fields["operator"],
            tuple(threshold) if isinstance(threshold, list) else threshold,
            fields["horizon"],
            fields["note"],
            fields.get("reviewCadenceDays"),
        )
