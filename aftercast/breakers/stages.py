"""The stages of breakers, and what each reads."""

from aftercast.breakers import schemas
from aftercast.breakers.evaluation.needs import earliest
from aftercast.breakers.records.holdings import THESES
from aftercast.engine.stages import Cadence, Stage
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
    (THESES, METRICS_STAGE.name, PRICE_BARS.name),
    earliest,
    _fingerprint,
)
