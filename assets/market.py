"""Daily prices, for every grader that needs them."""

from aftercast.catalog import PRICE_STAGE, price_needs
from aftercast.home import Home
from aftercast.stages import Update, Work
from assets.factory import stage_asset
from resources.daily_fetch import fetch_update


@stage_asset(PRICE_STAGE, group="market")
def price_bars(home: Home, work: Work) -> Update:
    # Whatever the partitions: undoing splits takes a request that runs through today anyway.
    return fetch_update(home, price_needs(home, work.now), work.now)


ASSETS = (price_bars,)
