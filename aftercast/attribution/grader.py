"""How attribution plugs into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import datetime

from aftercast.attribution import schemas
from aftercast.attribution.rules.records import TOPIC
from aftercast.attribution.stages import SEGMENTS_STAGE
from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.section import Content, Hint
from aftercast.weekly import WeekPart, WeekScope


class AttributionGrader(Grader):
    name = "attribution"
    title = "House view"
    records = TOPIC
    stages = (SEGMENTS_STAGE,)
    section_reads = (SEGMENTS_STAGE.name,)
    hint = Hint(
        "No house view has been valued. Add one and a portfolio built under it; "
        "its value added shows from the next close.",
        ("view add view.yaml", "view record weights.csv"),
    )

    def views(self) -> Sequence[View]:
        from aftercast.attribution import results

        return [View(schemas.SEGMENTS, results.segments)]

    def section(self, home: Home) -> Content:
        from aftercast.attribution.report import section

        return section.gather(home)

    def week(self, home: Home, scope: WeekScope) -> WeekPart:
        from aftercast.attribution.report import week

        return week.week_part(home, scope)

    def recompute(self, home: Home) -> Sequence[Difference]:
        from aftercast.attribution import recompute

        return recompute.recompute(home)

    def look_ahead(self, home: Home, most_dates: int | None) -> Sequence[Difference]:
        from aftercast.attribution import recompute

        return recompute.look_ahead(home, most_dates)

    def price_needs(self, home: Home, now: datetime) -> Sequence[Need]:
        from aftercast.attribution.loading import instruments

        return instruments.price_needs(home, now)
