"""Asking Yahoo for the sector and country of holdings that have none, once for each."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from aftercast.attribution.loading.classes import YAHOO, ClassHistory, from_yahoo, store_classes
from aftercast.attribution.rules.records import Classes
from aftercast.home import Home
from aftercast.market.instruments import describe
from aftercast.market.series import FeedDown, NoSuchData


def fetch_classes(home: Home, instrument_ids: Collection[int]) -> None:
    """Store each answer, "none" included. An outage stores nothing, so it is asked again."""
    if home.offline or not instrument_ids:
        return
    # yfinance is slow to import, and most runs have nothing to ask.
    from resources.feeds.yahoo import YahooFeed

    feed, today = YahooFeed.of(home), home.now().date()

    def ask(symbol: str) -> Classes | None:
        try:
            profile = feed.profile(symbol)
        except NoSuchData:
            return from_yahoo(None, None, today)
        except FeedDown:
            return None
        return from_yahoo(profile.sector, profile.country, today)

    with home.ledger.read() as conn:
        instruments = describe(conn, instrument_ids)
    with ThreadPoolExecutor(home.settings.feeds.parallel_requests) as pool:
        answers = list(pool.map(ask, [each.symbol for each in instruments.values()]))
    with home.ledger.write() as conn:
        # Another run may have asked meanwhile, and the first answer stands.
        history = ClassHistory(conn)
        new = {
            instrument_id: classes
            for instrument_id, classes in zip(instruments, answers, strict=True)
            if classes is not None and not history.entries(instrument_id, YAHOO)
        }
        store_classes(conn, home, new)
