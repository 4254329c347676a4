"""Small made-up markets for tests."""

from datetime import date

import numpy as np
import pandas as pd

from aftercast.market.calendars import trading_days
from aftercast.market.importing import import_prices
from aftercast.market.markets import market_of
from aftercast.market.series import PriceSeries


def bars(symbol="ACME", first="2024-01-02", last="2024-04-30", price=100.0, steps=None, gaps=()):
    """Flat bars on the symbol's trading days.

    `steps` maps a date to the price from then on. `gaps` are (first, last) spans without bars.
    """
    days = trading_days(market_of(symbol), date.fromisoformat(first), date.fromisoformat(last))
    close = np.full(len(days), float(price))
    for day, level in sorted((steps or {}).items()):
        close[days >= np.datetime64(day)] = level
    frame = pd.DataFrame({"date": days.astype("datetime64[us]"), "close": close})
    frame = frame.assign(open=close, high=close, low=close)
    for gap in gaps:
        frame = frame[~frame["date"].between(*gap)]
    return frame.reset_index(drop=True)


def store(home, symbol="ACME", frame=None, basis="as-traded", replace=False, **shape):
    series = PriceSeries(symbol, bars(symbol, **shape) if frame is None else frame)
    [outcome] = import_prices(home, [series], basis=basis, replace=replace)
    return outcome
