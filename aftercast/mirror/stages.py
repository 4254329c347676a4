"""How the mirror plugs into the pipeline."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.grader import View
from aftercast.mirror.schemas import GRAPHITI_MIRROR
from aftercast.skips.grader import COUNTERFACTUAL_STAGE
from aftercast.skips.records import first_expiry

MIRROR_STAGE = Stage(
    GRAPHITI_MIRROR,
    Cadence.DAILY,
    COUNTERFACTUAL_STAGE.topics,
    earliest=lambda home: first_expiry(home) if home.settings.graphiti.url else None,
    fingerprint=lambda home: (home.settings.graphiti, home.settings.skips),
)

MIRROR_VIEW = View(GRAPHITI_MIRROR, lambda home: home.warehouse.read(GRAPHITI_MIRROR))
