"""House views, and what their tilts have added."""

from aftercast.attribution.grader import SEGMENTS_STAGE
from aftercast.attribution.loading.instruments import every_roster
from aftercast.attribution.update import update_segments
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from assets.factory import StageAsset, records_asset
from resources.feeds.profiles import fetch_classes


def _classify_and_update(home: Home, work: Work) -> Update:
    if not home.offline:
        rosters = every_roster(home, work.now)
        fetch_classes(home, {each for roster in rosters for each in roster.unasked()})
    return update_segments(home, work)


ASSETS = (
    records_asset(
        "house_views",
        "attribution",
        "House views, the portfolios recorded under them, and their holdings' classes.",
    ),
    StageAsset(
        SEGMENTS_STAGE, _classify_and_update, "attribution", deps=["house_views", "price_bars"]
    ),
)
