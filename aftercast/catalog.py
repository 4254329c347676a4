"""Every grader, stage and public table. Importing it loads neither pandas nor Dagster."""

from collections.abc import Sequence
from datetime import date, datetime

from aftercast.attribution.grader import GRADER as ATTRIBUTION
from aftercast.breakers.grader import GRADER as BREAKERS
from aftercast.clock import as_utc
from aftercast.grader import View, deferred
from aftercast.home import Home
from aftercast.hypotheses.grader import GRADER as HYPOTHESES
from aftercast.market.coverage import Need
from aftercast.market.schemas import PRICE_BARS, PRICES
from aftercast.mirror.stages import STAGES as MIRROR_STAGES
from aftercast.report.stages import STAGES as REPORT_STAGES
from aftercast.skips.grader import GRADER as SKIPS
from aftercast.stages import Cadence, Stage

GRADERS = (SKIPS, HYPOTHESES, BREAKERS, ATTRIBUTION)
_GRADER_STAGES = [stage for grader in GRADERS for stage in grader.stages]


def price_needs(home: Home, now: datetime) -> Sequence[Need]:
    return [need for grader in GRADERS for need in grader.price_needs(home, now)]


def _earliest_daily_record(home: Home) -> date | None:
    dates = (stage.earliest(home) for stage in _GRADER_STAGES if stage.cadence is Cadence.DAILY)
    return min((as_utc(first) for first in dates if first), default=None)


PRICE_STAGE = Stage(
    PRICE_BARS,
    Cadence.DAILY,
    topics=(),
    earliest=_earliest_daily_record,
    fingerprint=lambda home: home.offline,
)

STAGES = (PRICE_STAGE, *_GRADER_STAGES, *MIRROR_STAGES, *REPORT_STAGES)

VIEWS = {
    view.table.name: view
    for view in (
        View(PRICES, deferred("aftercast.market.results:prices")),
        *(view for grader in GRADERS for view in grader.views),
    )
}
