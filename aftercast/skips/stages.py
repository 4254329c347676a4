"""The stages of skips, and what each reads."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.skips import schemas
from aftercast.skips.records import TOPIC, first_expiry

DUE_STAGE = Stage(schemas.DUE_SKIPS, Cadence.DAILY, (TOPIC,), first_expiry)

COUNTERFACTUAL_STAGE = Stage(
    schemas.COUNTERFACTUALS,
    Cadence.DAILY,
    (TOPIC, DUE_STAGE.name, PRICE_BARS.name),
    first_expiry,
    fingerprint=lambda home: home.settings.skips,
    samples=(CRYPTO_BARS.name,),
)
