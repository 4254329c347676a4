"""The mirror's stage, and what it reads."""

from aftercast.engine.stages import Cadence, Stage
from aftercast.mirror.schemas import GRAPHITI_MIRROR
from aftercast.skips.records import TOPIC, first_expiry
from aftercast.skips.stages import COUNTERFACTUAL_STAGE

MIRROR_STAGE = Stage(
    GRAPHITI_MIRROR,
    Cadence.DAILY,
    (TOPIC, COUNTERFACTUAL_STAGE.name),
    earliest=lambda home: first_expiry(home) if home.settings.graphiti.url else None,
    fingerprint=lambda home: (home.settings.graphiti, home.settings.skips),
)
