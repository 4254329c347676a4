"""The prices that holdings call for."""

from datetime import datetime, timedelta

from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.rules.lookback import history_start
from aftercast.home import Home
from aftercast.market.coverage import Need


def price_needs(home: Home, now: datetime) -> list[Need]:
    settings = home.settings.breakers
    # An override is still graded after the holding is sold.
    after_sale = timedelta(days=max(settings.override_grade_days, default=0))
    return [
        Need(
            holding.instrument_id,
            history_start(holding, holding.held[0][0], settings),
            min(holding.held[-1][1], now.date()) + after_sale,
        )
        for holding in read_holdings(home).values()
    ]
