"""How skips plug into the pipeline."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.grader import Grader, View, deferred
from aftercast.market.schemas import PRICE_BARS
from aftercast.skips import schemas
from aftercast.skips.records import TOPIC, first_expiry

DUE_STAGE = Stage(schemas.DUE_SKIPS, Cadence.DAILY, (TOPIC,), first_expiry)

COUNTERFACTUAL_STAGE = Stage(
    schemas.COUNTERFACTUALS,
    Cadence.DAILY,
    (TOPIC, PRICE_BARS.name),
    first_expiry,
    fingerprint=lambda home: home.settings.skips,
)

GRADER = Grader(
    "skips",
    stages=(DUE_STAGE, COUNTERFACTUAL_STAGE),
    views=(
        View(schemas.SKIPS, deferred("aftercast.skips.results:skip_records")),
        View(schemas.DUE_SKIPS, deferred("aftercast.skips.results:due_skips")),
        View(schemas.COUNTERFACTUALS, deferred("aftercast.skips.results:counterfactuals")),
    ),
    price_needs=deferred("aftercast.skips.selection:price_needs"),
    recompute=deferred("aftercast.skips.recompute:recompute"),
)
