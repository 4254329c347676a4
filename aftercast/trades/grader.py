"""How trades plug into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import datetime

from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.market.schemas import PRICE_BARS
from aftercast.positions import POSITIONS
from aftercast.section import Content, Hint
from aftercast.store.counting import RecordCount, count_rows, last_recorded
from aftercast.store.tables import trades as tables
from aftercast.trades import schemas
from aftercast.trades.fill_schema import FILLS, fill_records
from aftercast.trades.live import IS_LIVE, TOPIC
from aftercast.trades.stages import STAGES
from aftercast.weekly import WeekPart, WeekScope


class TradesGrader(Grader):
    name = "trades"
    title = "Trades"
    records = TOPIC
    stages = STAGES
    section_reads = (schemas.DECISIONS.name, schemas.ROUND_TRIPS.name, PRICE_BARS.name)
    hint = Hint(
        "No trades yet. Your broker's export shows what your buying and selling has been worth.",
        ("review export.csv",),
    )

    def views(self) -> Sequence[View]:
        from aftercast.trades import results

        return [
            View(FILLS, fill_records),
            View(POSITIONS, results.positions),
            View(schemas.DECISIONS, results.decisions),
            View(schemas.ROUND_TRIPS, results.round_trips),
        ]

    def section(self, home: Home) -> Content:
        from aftercast.trades.report import section

        return section.gather(home)

    def recompute(self, home: Home) -> Sequence[Difference]:
        from aftercast.trades import recompute

        return recompute.recompute(home)

    def look_ahead(self, home: Home, most_dates: int | None) -> Sequence[Difference]:
        from aftercast.trades import recompute

        return recompute.look_ahead(home, most_dates)

    def week(self, home: Home, scope: WeekScope) -> WeekPart:
        from aftercast.trades.report import week

        return week.week_part(home, scope)

    def price_needs(self, home: Home, now: datetime) -> Sequence[Need]:
        from aftercast.trades import needs

        return needs.price_needs(home, now)

    def count_records(self, home: Home) -> RecordCount:
        with home.ledger.read() as conn:
            counts = {"fills": count_rows(conn, tables.fills, IS_LIVE)}
            return RecordCount(counts, last_recorded(conn, [tables.fills, tables.fill_voids]))
