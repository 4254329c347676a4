"""Every grader, stage and public table. Importing it loads neither pandas nor Dagster."""

from collections.abc import Sequence
from datetime import date, datetime

from aftercast.attribution.grader import GRADER as ATTRIBUTION
from aftercast.breakers.grader import GRADER as BREAKERS
from aftercast.clock import as_utc
from aftercast.engine.stages import Cadence, Stage
from aftercast.grader import View, deferred
from aftercast.home import Home
from aftercast.hypotheses.grader import GRADER as HYPOTHESES
from aftercast.market.coverage import Need
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS, PRICES
from aftercast.mirror.stages import MIRROR_STAGE, MIRROR_VIEW
from aftercast.skips.grader import GRADER as SKIPS
from aftercast.store.schema import Table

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


def _today_if_any_record(home: Home) -> date | None:
    return home.now().date() if any(stage.earliest(home) for stage in _GRADER_STAGES) else None


# Not outdated by each hourly price: the page is rewritten once a day, and for new records.
_REPORT_TOPICS = {topic for stage in _GRADER_STAGES for topic in stage.topics} - {CRYPTO_BARS.name}

REPORT_STAGE = Stage(
    Table("report", "The page `report.html` in the home, and the Friday digest.", columns=()),
    Cadence.DAILY,
    topics=tuple(sorted(_REPORT_TOPICS)),
    earliest=_today_if_any_record,
    fingerprint=lambda home: (home.settings.report, home.settings.timezone),
)

STAGES = (PRICE_STAGE, *_GRADER_STAGES, MIRROR_STAGE, REPORT_STAGE)

VIEWS = {
    view.table.name: view
    for view in (
        View(PRICES, deferred("aftercast.market.results:prices")),
        *(view for grader in GRADERS for view in grader.views),
        MIRROR_VIEW,
    )
}
