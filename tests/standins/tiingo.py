"""Tiingo's daily prices endpoint, serving price files as traded, up to a chosen day."""

import math
from datetime import date

from tests.standins.server import Response, StandIn
from tests.standins.yahoo import read_bars

KEY = "tiingo-key-for-tests"
OVER_ALLOWANCE = Response.of("Error: You have run over your hourly request allocation.")


class TiingoStandIn(StandIn):
    def __init__(self, folder=None, as_of=None):
        super().__init__()
        self.folder = folder
        self.as_of = as_of
        self._bars = {}

    def add(self, symbol, bars):
        self._bars[symbol] = tuple(bars)

    def answer(self, request):
        if request.headers.get("authorization") != f"Token {KEY}":
            return Response.of({"detail": "Invalid token."}, 403)
        symbol = request.path.split("/")[3]
        bars = self._bars.get(symbol)
        if bars is None and self.folder and (self.folder / f"{symbol}.csv").exists():
            bars = read_bars(self.folder / f"{symbol}.csv")
        if bars is None:
            return Response.of({"detail": f"Error: Ticker '{symbol}' not found"}, 404)
        first, last = date.fromisoformat(request.query["startDate"]), self.as_of or date.max
        splits = [bar for bar in bars if bar.split]
        return Response.of([_row(bar, splits) for bar in bars if first <= bar.day <= last])


def _row(bar, splits):
    later = math.prod(split.split for split in splits if split.day > bar.day)
    prices = {name: getattr(bar, name) or bar.close for name in ("open", "high", "low", "close")}
    return {
        "date": f"{bar.day}T00:00:00.000Z",
        **{name: price * later for name, price in prices.items()},
        "adjClose": bar.adj_close or bar.close,
        "volume": round(bar.volume / later),
        "divCash": bar.dividend * later,
        "splitFactor": bar.split or 1.0,
    }
