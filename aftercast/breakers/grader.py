"""How breakers plug into the pipeline."""

from aftercast.breakers import schemas
from aftercast.breakers.evaluation.needs import earliest, price_needs
from aftercast.breakers.records.holdings import BREAKERS, THESES
from aftercast.engine.stages import Cadence, Stage
from aftercast.grader import Grader, View, deferred
from aftercast.home import Home
from aftercast.market.schemas import PRICE_BARS


def _fingerprint(home: Home) -> object:
    return home.settings.breakers


METRICS_STAGE = Stage(
    schemas.HOLDING_METRICS, Cadence.DAILY, (THESES, PRICE_BARS.name), earliest, _fingerprint
)
EVALUATIONS_STAGE = Stage(
    schemas.BREAKER_EVALUATIONS,
    Cadence.DAILY,
    (BREAKERS, schemas.HOLDING_METRICS.name),
    earliest,
    _fingerprint,
)

GRADER = Grader(
    "breakers",
    stages=(METRICS_STAGE, EVALUATIONS_STAGE),
    views=(
        View(schemas.THESES, deferred("aftercast.breakers.results:theses")),
        View(schemas.STANDINGS, deferred("aftercast.breakers.results:standings")),
        View(schemas.METRICS_VIEW, deferred("aftercast.breakers.results:holding_metrics")),
        View(schemas.HISTORY, deferred("aftercast.breakers.results:history")),
        View(schemas.REVIEWS, deferred("aftercast.breakers.results:reviews")),
        View(schemas.OVERRIDES, deferred("aftercast.breakers.results:overrides")),
    ),
    price_needs=price_needs,
    recompute=deferred("aftercast.breakers.evaluation.recompute:recompute"),
    look_ahead=deferred("aftercast.breakers.evaluation.recompute:look_ahead"),
)
