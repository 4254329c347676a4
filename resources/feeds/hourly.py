"""What every feed of hourly prices offers, and the shape of its answer."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Protocol

import numpy as np
import pandas as pd

from aftercast.clock import naive
from aftercast.market.series import FeedDown

_PRICES = ["open", "high", "low", "close"]


class CryptoFeed(Protocol):
    name: str
    # The longest span to ask for at once.
    page: timedelta
    # The earliest time that it has prices for, if it has such a limit.
    reach: datetime | None

    def prices(self, symbol: str, source: str, start: datetime, end: datetime) -> pd.DataFrame:
        """Fetch prices that became known after `start`, up to and including `end`.

        The columns are those of `crypto_bars`, less the instrument and the source. Raises
        `NoSuchData` or `FeedDown`, and nothing else.
        """
        ...

    def close(self) -> None: ...


def bars_from(
    service: str, rows: Sequence[Sequence[Any]], length: timedelta, start: datetime, end: datetime
) -> pd.DataFrame:
    """Build the frame for rows of milliseconds, open, high, low, close and volume.

    A row without a usable close is no bar, and one that closes after `end` is not finished.
    """
    try:
        bars = pd.DataFrame(
            np.array(rows, dtype=np.float64).reshape(len(rows), 6),
            columns=["time", *_PRICES, "volume"],
        )
        milliseconds = bars["time"].astype("int64")
    except (TypeError, ValueError, OverflowError):
        raise FeedDown(f"{service} sent something other than prices.") from None
    # Stamps in another unit would all fall outside the span, and pass for "no prices".
    if not milliseconds.between(1e12, 1e13).all():
        raise FeedDown(f"{service} sent times that are not in milliseconds.")
    bars["time"] = milliseconds.to_numpy().astype("datetime64[ms]").astype("datetime64[us]")
    bars["known_at"] = bars["time"] + length
    bars[_PRICES] = bars[_PRICES].where(np.isfinite(bars[_PRICES]) & (bars[_PRICES] > 0))
    bars["volume"] = bars["volume"].where(np.isfinite(bars["volume"]) & (bars["volume"] >= 0))
    for edge in ("high", "low"):
        bars[edge] = bars[edge].fillna(bars["close"])
    wanted = bars["known_at"].between(naive(start), naive(end), inclusive="right")
    bars = bars[wanted & bars["close"].notna()].drop_duplicates("time", keep="last")
    return bars.sort_values("time", ignore_index=True)
