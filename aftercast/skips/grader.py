"""How skips plug into the rest of Aftercast."""

from collections.abc import Sequence
from datetime import datetime

from aftercast.grader import Difference, Grader, View
from aftercast.home import Home
from aftercast.market.coverage import Need
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.section import Content, Hint
from aftercast.skips import schemas
from aftercast.skips.records import IS_LIVE, TOPIC
from aftercast.skips.stages import COUNTERFACTUAL_STAGE, DUE_STAGE
from aftercast.store.counting import RecordCount, count_rows, last_recorded
from aftercast.store.tables import skips as tables
from aftercast.weekly import WeekPart, WeekScope


class SkipsGrader(Grader):
    name = "skips"
    title = "Skips"
    records = TOPIC
    stages = (DUE_STAGE, COUNTERFACTUAL_STAGE)
    section_reads = (COUNTERFACTUAL_STAGE.name, PRICE_BARS.name, CRYPTO_BARS.name)
    alert_kinds = ("counterfactual", "digest", "skip_check")
    hint = Hint(
        "No skips yet. Log a setup that you passed on, and it is graded when its window ends.",
        ('skip add NVDA --price close --reason "chased price"', "skip import skips.csv"),
    )

    def views(self) -> Sequence[View]:
        from aftercast.skips import results

        return [
            View(schemas.SKIPS, results.skip_records),
            View(schemas.SKIP_EDITS, results.skip_edits),
            View(schemas.DUE_SKIPS, results.due_skips),
            View(schemas.COUNTERFACTUALS, results.counterfactuals),
        ]

    def section(self, home: Home) -> Content:
        from aftercast.skips import section

        return section.gather(home)

    def week(self, home: Home, scope: WeekScope) -> WeekPart:
        from aftercast.skips import week

        return week.week_part(home, scope)

    def recompute(self, home: Home) -> Sequence[Difference]:
        from aftercast.skips import recompute

        return recompute.recompute(home)

    def price_needs(self, home: Home, now: datetime) -> Sequence[Need]:
        from aftercast.skips import selection

        return selection.price_needs(home, now)

    def count_records(self, home: Home) -> RecordCount:
        with home.ledger.read() as conn:
            counts = {"skips": count_rows(conn, tables.skips, IS_LIVE)}
            edits = tables.skip_edits, tables.skip_voids, tables.skip_confirmations
            changed_at = last_recorded(conn, [tables.skips, tables.reason_merges, *edits])
        return RecordCount(counts, changed_at)
