"""Daily prices, for every grader that needs them."""

from aftercast.catalog import PRICE_STAGE, price_needs
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from assets.factory import StageAsset
from resources.feeds.daily_fetch import fetch_update


def _fetch(home: Home, work: Work) -> Update:
    # Whatever the partitions: undoing splits takes a request that runs through today anyway.
    return fetch_update(home, price_needs(home, work.now), work.now)


ASSETS = (StageAsset(PRICE_STAGE, _fetch, "market"),)
