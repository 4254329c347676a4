"""Which sources of daily bars a home uses, in the order they are tried."""

from aftercast.home import Home
from aftercast.market.series import DailyFeed


def daily_feeds(home: Home) -> list[DailyFeed]:
    """Make the daily feeds: Yahoo, then Tiingo if a key is set. None at all when offline.

    A feed remembers for a while that it is down, so ask for new ones on each run.
    """
    if home.offline:
        return []
    # yfinance is slow to import, and many runs have nothing to fetch.
    from resources.feeds.tiingo import TiingoFeed
    from resources.feeds.yahoo import YahooFeed

    tiingo = TiingoFeed.of(home)
    return [YahooFeed.of(home), *([tiingo] if tiingo else [])]
