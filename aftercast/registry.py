"""The list of graders, and the stages that follow from it. It loads neither pandas nor Dagster."""

from collections.abc import Sequence
from datetime import date, datetime

from aftercast.attribution.grader import AttributionGrader
from aftercast.breakers.grader import BreakersGrader
from aftercast.breakers.stages import FIGURES_STAGE
from aftercast.clock import as_utc
from aftercast.engine.stages import Cadence, Stage
from aftercast.home import Home
from aftercast.hypotheses.grader import HypothesesGrader
from aftercast.market.coverage import Need
from aftercast.market.schemas import PRICE_BARS
from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.skips.grader import SkipsGrader
from aftercast.store.outbox import REVISED_KIND
from aftercast.store.schema import Table
from aftercast.trades.grader import TradesGrader

GRADERS = (SkipsGrader(), TradesGrader(), HypothesesGrader(), BreakersGrader(), AttributionGrader())

ALERT_KINDS = (
    *(kind for grader in GRADERS for kind in grader.alert_kinds),
    *(REVISED_KIND, "friday_digest", "chat", "inbox", "feed_down", "run_failed"),
)

_GRADER_STAGES = [stage for grader in GRADERS for stage in grader.stages]
_PRICED = [g for g in GRADERS if any(PRICE_BARS.name in stage.reads for stage in g.stages)]


def price_needs(home: Home, now: datetime) -> Sequence[Need]:
    return [need for grader in _PRICED for need in grader.price_needs(home, now)]


def _earliest_priced_record(home: Home) -> date | None:
    dates = (stage.earliest(home) for stage in _GRADER_STAGES if stage.cadence is Cadence.DAILY)
    return min((as_utc(first) for first in dates if first), default=None)


def _today_if_any_record(home: Home) -> date | None:
    return home.now().date() if any(stage.earliest(home) for stage in _GRADER_STAGES) else None


def _assist_report(home: Home) -> None:
    from aftercast.skips.scorecard.kept_gains import keep_gains

    keep_gains(home, finish=False)


def _shown(cadence: Cadence) -> tuple[str, ...]:
    """List the tables of this cadence that the page reads."""
    cadences = {
        stage.name: stage.cadence for stage in (PRICE_STAGE, FIGURES_STAGE, *_GRADER_STAGES)
    }
    shown = dict.fromkeys(name for grader in GRADERS for name in grader.section_reads)
    return tuple(name for name in shown if cadences[name] is cadence)


PRICE_STAGE = Stage(
    PRICE_BARS,
    Cadence.DAILY,
    reads=tuple(grader.records for grader in _PRICED),
    earliest=_earliest_priced_record,
    fingerprint=lambda home: home.offline,
)

REPORT_STAGE = Stage(
    Table("report", "The page `report.html` in the home, and the Friday digest.", columns=()),
    Cadence.DAILY,
    reads=(*(grader.records for grader in GRADERS), *_shown(Cadence.DAILY)),
    earliest=_today_if_any_record,
    fingerprint=lambda home: (home.settings.report, home.settings.timezone),
    # The page is rewritten once a day and for new records, not for each hourly price.
    samples=_shown(Cadence.SIX_HOURLY),
    assist=_assist_report,
)

STAGES = (PRICE_STAGE, FIGURES_STAGE, *_GRADER_STAGES, MIRROR_STAGE, REPORT_STAGE)
