"""How breakers plug into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import datetime

from aftercast.breakers import schemas
from aftercast.breakers.records.holdings import THESES
from aftercast.breakers.stages import EVALUATIONS_STAGE, METRICS_STAGE
from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.section import Content, Hint
from aftercast.weekly import WeekPart, WeekScope


class BreakersGrader(Grader):
    name = "breakers"
    title = "Breakers"
    records = THESES
    stages = (METRICS_STAGE, EVALUATIONS_STAGE)
    section_reads = (EVALUATIONS_STAGE.name,)
    alert_kinds = (
        "breaker_triggered",
        "breaker_review_due",
        "breaker_unknown",
        "breaker_override_graded",
    )
    hint = Hint(
        "No breaker is being watched. Say why you hold a stock, and what would prove you wrong.",
        ('thesis set NVDA --rationale "Riding the uptrend"', "breaker set NVDA"),
    )

    def views(self) -> Sequence[View]:
        from aftercast.breakers import results

        return [
            View(schemas.THESES, results.theses),
            View(schemas.LATEST_STATUSES, results.latest_statuses),
            View(schemas.METRICS_VIEW, results.holding_metrics),
            View(schemas.HISTORY, results.history),
            View(schemas.REVIEWS, results.reviews),
            View(schemas.OVERRIDES, results.overrides),
        ]

    def section(self, home: Home) -> Content:
        from aftercast.breakers.report import section

        return section.gather(home)

    def week(self, home: Home, scope: WeekScope) -> WeekPart:
        from aftercast.breakers.report import week

        return week.week_part(home, scope)

    def recompute(self, home: Home) -> Sequence[Difference]:
        from aftercast.breakers.evaluation import recompute

        return recompute.recompute(home)

    def look_ahead(self, home: Home, most_dates: int | None) -> Sequence[Difference]:
        from aftercast.breakers.evaluation import recompute

        return recompute.look_ahead(home, most_dates)

    def price_needs(self, home: Home, now: datetime) -> Sequence[Need]:
        from aftercast.breakers.evaluation import needs

        return needs.price_needs(home, now)
