"""The stages of trades, and what each reads."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.home import Home
from aftercast.market.schemas import PRICE_BARS
from aftercast.positions import POSITIONS
from aftercast.trades.live import TOPIC, first_date
from aftercast.trades.schemas import DECISIONS, ROUND_TRIPS


def _fingerprint(home: Home) -> object:
    settings = home.settings
    return settings.skips, settings.market, settings.attribution.base_currency, home.offline


POSITIONS_STAGE, DECISIONS_STAGE, ROUND_TRIPS_STAGE = STAGES = tuple(
    Stage(table, Cadence.DAILY, (TOPIC, PRICE_BARS.name), first_date, _fingerprint)
    for table in (POSITIONS, DECISIONS, ROUND_TRIPS)
)
