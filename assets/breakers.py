"""Theses, the metrics of their holdings, and how their breakers stood each day."""

from aftercast.breakers.evaluation.update import update_evaluations, update_metrics
from aftercast.breakers.grader import EVALUATIONS_STAGE, METRICS_STAGE
from aftercast.breakers.schemas import THESES
from assets.factory import StageAsset, records_asset

ASSETS = (
    records_asset("theses", "breakers", "Holdings, why they are held, and their breakers.", THESES),
    StageAsset(METRICS_STAGE, update_metrics, "breakers", deps=["theses", "price_bars"]),
    StageAsset(EVALUATIONS_STAGE, update_evaluations, "breakers", deps=["holding_metrics"]),
)
