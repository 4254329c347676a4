"""Hypotheses, the hourly prices they need, their events and their verdicts."""

from aftercast.hypotheses.grader import BARS_STAGE, EVENTS_STAGE, VERDICTS_STAGE
from aftercast.hypotheses.update import update_events, update_verdicts
from assets.factory import StageAsset, records_asset
from resources.feeds.binance import BinanceFeed
from resources.feeds.coingecko import CoinGeckoFeed
from resources.feeds.hourly_fetch import update_crypto_bars

_FEEDS = {"coingecko": CoinGeckoFeed.of, "binance": BinanceFeed.of}

ASSETS = (
    records_asset("hypotheses", "hypotheses", "Theories about coins, each as it was written."),
    StageAsset(BARS_STAGE, update_crypto_bars, "market", resources=_FEEDS),
    StageAsset(EVENTS_STAGE, update_events, "hypotheses", deps=["hypotheses", "crypto_bars"]),
    StageAsset(VERDICTS_STAGE, update_verdicts, "hypotheses", deps=["hypothesis_events"]),
)
