"""The Graphiti mirror, in homes that name a graph."""

from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.mirror.update import update_mirror
from assets.factory import StageAsset
from resources.graphiti.connection import GraphitiConnection

ASSETS = (
    StageAsset(
        MIRROR_STAGE,
        update_mirror,
        "skips",
        deps=["counterfactuals"],
        resources={"graphiti": GraphitiConnection},
        enabled=lambda home: home.settings.graphiti.url is not None,
    ),
)
