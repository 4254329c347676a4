"""The stages of hypotheses, and what each reads."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.home import Home
from aftercast.hypotheses.records import TOPIC, earliest_start
from aftercast.hypotheses.schemas import EVENTS, VERDICTS
from aftercast.market.schemas import CRYPTO_BARS


def _fingerprint(home: Home) -> object:
    return home.settings.hypotheses, home.settings.timezone, home.offline


BARS_STAGE = Stage(
    CRYPTO_BARS, Cadence.SIX_HOURLY, (TOPIC,), earliest_start, lambda home: home.offline
)
EVENTS_STAGE = Stage(
    EVENTS, Cadence.SIX_HOURLY, (TOPIC, CRYPTO_BARS.name), earliest_start, _fingerprint
)
VERDICTS_STAGE = Stage(
    VERDICTS, Cadence.SIX_HOURLY, (TOPIC, CRYPTO_BARS.name), earliest_start, _fingerprint
)
