"""How hypotheses plug into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import datetime

from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.hypotheses import schemas
from aftercast.hypotheses.coverage import daily_needs
from aftercast.hypotheses.records import TOPIC, load_hypotheses
from aftercast.hypotheses.stages import BARS_STAGE, STAGES_OF
from aftercast.hypotheses.theory import STOCK_EXAMPLE
from aftercast.market.coverage import Need
from aftercast.market.schemas import PRICE_BARS
from aftercast.section import Content, Hint
from aftercast.store.counting import RecordCount, last_recorded
from aftercast.store.tables import hypotheses as tables
from aftercast.weekly import WeekPart, WeekScope


class HypothesesGrader(Grader):
    name = "hypotheses"
    title = "Hypotheses"
    records = TOPIC
    stages = (BARS_STAGE, *STAGES_OF[False], *STAGES_OF[True])
    section_reads = (PRICE_BARS.name, *(stage.name for stage in stages))
    alert_kinds = ("hypothesis_report",)
    hint = Hint(
        "No hypothesis is being tested. Write one down, and it is backtested and then watched.",
        (f'hypothesis add "{STOCK_EXAMPLE}"',),
    )

    def views(self) -> Sequence[View]:
        from aftercast.hypotheses import results

        return [View(schemas.EVENTS, results.events), View(schemas.STATUS, results.verdicts)]

    def section(self, home: Home) -> Content:
        from aftercast.hypotheses.report import section

        return section.gather(home)

    def week(self, home: Home, scope: WeekScope) -> WeekPart:
        from aftercast.hypotheses.report import week

        return week.week_part(home, scope)

    def price_needs(self, home: Home, now: datetime) -> Sequence[Need]:
        return [n for record in load_hypotheses(home) for n in daily_needs(record, now).values()]

    def recompute(self, home: Home) -> Sequence[Difference]:
        from aftercast.hypotheses import recompute

        return recompute.recompute(home)

    def look_ahead(self, home: Home, most_dates: int | None) -> Sequence[Difference]:
        from aftercast.hypotheses import recompute

        return recompute.look_ahead(home, most_dates)

    def count_records(self, home: Home) -> RecordCount:
        states = [record.state for record in load_hypotheses(home)]
        with home.ledger.read() as conn:
            changed_at = last_recorded(conn, [tables.hypotheses, tables.hypothesis_endings])
        counts = {"hypotheses": len(states), "being tested": states.count("testing")}
        return RecordCount(counts, changed_at)
