"""How breakers plug into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import datetime

from aftercast.breakers import schemas
from aftercast.breakers.records.holdings import THESES, read_holdings
from aftercast.breakers.stages import EVALUATIONS_STAGE, FIGURES_STAGE, METRICS_STAGE
from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.market.schemas import PRICE_BARS
from aftercast.positions import POSITIONS
from aftercast.section import Content, Hint
from aftercast.store.counting import RecordCount, last_recorded
from aftercast.store.tables import breakers as tables
from aftercast.weekly import WeekPart, WeekScope


class BreakersGrader(Grader):
    name = "breakers"
    title = "Breakers"
    records = THESES
    stages = (METRICS_STAGE, EVALUATIONS_STAGE)
    # A day's explanation goes back to what its value was worked out from.
    section_reads = (
        *(stage.name for stage in (FIGURES_STAGE, *stages)),
        *(PRICE_BARS.name, POSITIONS.name),
    )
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

    def count_records(self, home: Home) -> RecordCount:
        held = [holding for holding in read_holdings(home).values() if holding.is_open]
        of_theses = tables.thesis_facts, tables.fair_values
        of_breakers = tables.breaker_versions, tables.breaker_reviews, tables.breaker_overrides
        with home.ledger.read() as conn:
            changed_at = last_recorded(conn, [*of_theses, *of_breakers])
        counts = {"open holdings": len(held), "breakers": sum(len(h.current) for h in held)}
        return RecordCount(counts, changed_at)
