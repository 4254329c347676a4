"""Skips, the ones that are due, and what their stocks did."""

from aftercast.skips.grader import COUNTERFACTUAL_STAGE, DUE_STAGE
from aftercast.skips.schemas import SKIPS
from aftercast.skips.update import update_counterfactuals, update_due_skips
from assets.factory import StageAsset, records_asset

ASSETS = (
    records_asset("skips", "skips", "Setups that were considered and not traded.", SKIPS),
    StageAsset(DUE_STAGE, update_due_skips, "skips", deps=["skips"]),
    StageAsset(
        COUNTERFACTUAL_STAGE, update_counterfactuals, "skips", deps=["due_skips", "price_bars"]
    ),
)
