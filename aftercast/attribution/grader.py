"""How attribution plugs into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import UTC, datetime

from aftercast.attribution import schemas
from aftercast.attribution.archive.folders import find_folders
from aftercast.attribution.rules.records import TOPIC
from aftercast.attribution.stages import SEGMENTS_STAGE
from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.section import Content, Hint
from aftercast.store.counting import RecordCount, last_recorded
from aftercast.store.tables import attribution as tables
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

    def count_records(self, home: Home) -> RecordCount:
        folders = find_folders(home)
        views, chains = folders.view_files(), folders.chain_files()
        with home.ledger.read() as conn:
            times = [last_recorded(conn, [tables.classifications])]
        times += [datetime.fromtimestamp(file.modified / 1e9, UTC) for file in (*views, *chains)]
        counts = {"versions of views": len(views), "portfolios": len(chains)}
        return RecordCount(counts, max(filter(None, times), default=None))
