"""The stages of skips, and what each reads."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.home import Home
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.skips import schemas
from aftercast.skips.records import TOPIC, first_expiry


def _has_parts(home: Home) -> bool:
    from aftercast.engine.parts import has_offer

    return has_offer(home, schemas.COUNTERFACTUALS.name)


def _assist_scoring(home: Home) -> None:
    from aftercast.engine.parts import take_parts
    from aftercast.skips.grading import score_part

    take_parts(home, schemas.COUNTERFACTUALS.name, score_part)


DUE_STAGE = Stage(schemas.DUE_SKIPS, Cadence.DAILY, (TOPIC,), first_expiry)

COUNTERFACTUAL_STAGE = Stage(
    schemas.COUNTERFACTUALS,
    Cadence.DAILY,
    (TOPIC, DUE_STAGE.name, PRICE_BARS.name),
    first_expiry,
    fingerprint=lambda home: home.settings.skips,
    samples=(CRYPTO_BARS.name,),
    assist=_assist_scoring,
    has_parts=_has_parts,
)
