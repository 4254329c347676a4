"""Asking Yahoo which listing an ISIN, a CUSIP or a bare symbol means."""

from datetime import timedelta
from functools import cache

from aftercast.market.series import NoSuchData
from aftercast.trades.fitting import Ranges, best_fit, fetched_ranges
from aftercast.trades.listings import CUSIP, isin_of
from aftercast.trades.resolving import Unresolved
from resources.feeds.yahoo import YahooFeed


def find_symbol(feed: YahooFeed, name: Unresolved) -> str | None:
    """Find the listing that fits these fills. Raises `FeedDown`, which settles nothing.

    The search often knows only a security's home listing, so its symbol is tried on the fills'
    own exchange too.
    """
    start = min(each.day for each in name.prints) - timedelta(days=7)

    @cache
    def ranges(symbol: str) -> Ranges | None:
        try:
            return fetched_ranges(feed.history(symbol, start))
        except NoSuchData:
            return None

    hits = []
    if identifier := name.security_id:
        hits = feed.search(isin_of(identifier)) if CUSIP.fullmatch(identifier) else []
        hits = hits or feed.search(identifier)
    abroad = [symbol for hit in hits[:1] for symbol in name.spellings(hit.partition(".")[0])]
    return best_fit(name, dict.fromkeys([*hits, *name.guesses(), *abroad]), ranges)
