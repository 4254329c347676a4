"""CoinGecko and Binance on loopback, as far as their documentation describes them.

Both serve `prices`: by coin id or market name, a pandas Series of closes indexed by the naive UTC
hour at which each became known.
"""

import numpy as np
import pandas as pd

from tests.standins.server import Response, StandIn

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS


def _milliseconds(moment):
    return int(pd.Timestamp(moment).timestamp() * 1000)


def _columns(series):
    return series.index.to_numpy().astype("datetime64[ms]").astype("int64"), series.to_numpy()


class CoinGecko(StandIn):
    """Samples come up to four minutes after the hour. `now` is the service's own clock."""

    def __init__(self, prices, now, listed=()):
        super().__init__()
        self.prices, self.now = prices, now
        self.pro_days = 10_000  # how far back a pro key's plan reaches
        self.listed = list(listed)  # (id, symbol, name, rank)

    def answer(self, request):
        if request.path.endswith("/search"):
            names = ("id", "symbol", "name", "market_cap_rank")
            wanted = request.query["query"].lower()
            found = [coin for coin in self.listed if wanted in f"{coin[1]} {coin[2]}".lower()]
            return Response.of({"coins": [dict(zip(names, coin, strict=True)) for coin in found]})
        coin = request.path.split("/coins/")[1].removesuffix("/market_chart/range")
        if coin not in self.prices:
            return Response.of({"error": "coin not found"}, 404)
        start, end = (int(request.query[name]) * 1000 for name in ("from", "to"))
        now = _milliseconds(self.now)
        reach = self.pro_days if "x-cg-pro-api-key" in request.headers else 365
        if start < now - reach * DAY_MS:
            return Response.of({"error": {"status": {"error_code": 10012}}}, 401)
        stamps, prices = _columns(self.prices[coin])
        if end - start > 90 * DAY_MS:
            daily = stamps % DAY_MS == 0
            stamps, prices = stamps[daily], prices[daily]
        elif end - start <= DAY_MS:
            minutes = np.arange(start, end, 300_000)
            stamps, prices = minutes, np.interp(minutes, stamps, prices)
        else:
            stamps = stamps + 1 + (stamps // HOUR_MS * 7919) % 240_000
        served = (stamps >= start) & (stamps <= min(end, now))
        samples = zip(stamps[served].tolist(), prices[served].tolist(), strict=True)
        return Response.of({"prices": list(samples), "market_caps": [], "total_volumes": []})


class Binance(StandIn):
    """It also serves the hour that is still open, at a price that is not final."""

    def __init__(self, prices, now, most_rows=1000):
        super().__init__()
        self.prices, self.now, self.most_rows = prices, now, most_rows

    def answer(self, request):
        if request.query["symbol"] not in self.prices:
            return Response.of({"code": -1121, "msg": "Invalid symbol."}, 400)
        closes_at, prices = _columns(self.prices[request.query["symbol"]])
        opens, now = closes_at - HOUR_MS, _milliseconds(self.now)
        prices = np.where(closes_at > now, prices * 1.5, prices)
        end = min(int(request.query.get("endTime", now)), now)
        served = np.flatnonzero((opens >= int(request.query["startTime"])) & (opens <= end))
        limit = min(int(request.query.get("limit", 500)), self.most_rows)
        return Response.of(
            [
                [int(opens[i]), *[str(prices[i])] * 4, "10.0", int(closes_at[i]) - 1, "0", 1]
                for i in served[:limit]
            ]
        )
