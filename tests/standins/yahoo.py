"""Yahoo's chart, profile and search endpoints, serving price files as on a chosen day.

with YahooStandIn(market / "daily", as_of=date(2022, 6, 1)) as yahoo:
    monkeypatch.setenv("AFTERCAST_YAHOO_URL", yahoo.url)
    yahoo.add("ACME", {date(2022, 5, 31): 10.0, date(2022, 6, 1): 10.5})
"""

import csv
import itertools
import math
import threading
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from tests.standins.server import Response, StandIn

CHART = "/v8/finance/chart/"
PROFILE = "/v10/finance/quoteSummary/"
SEARCH = "/v1/finance/search"
_CRUMB = "crumb"
_UNAUTHORIZED = {"finance": {"result": None, "error": {"code": "Unauthorized"}}}
_NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
# A symbol's ending, then its currency, its zone and the time of day that its bars are stamped.
_MARKETS = [
    (".L", "GBp", "Europe/London", time(8)),
    (".T", "JPY", "Asia/Tokyo", time(9)),
    (".AX", "AUD", "Australia/Sydney", time(10)),
    (".CA", "EGP", "Africa/Cairo", time(10)),
    (".PA", "EUR", "Europe/Paris", time(9)),
    (".MC", "EUR", "Europe/Madrid", time(9)),
    (".DE", "EUR", "Europe/Berlin", time(9)),
    ("JPY=X", "JPY", "Europe/London", time(0)),
    ("=X", "USD", "Europe/London", time(0)),
    ("-USD", "USD", "UTC", time(0)),
    ("", "USD", "America/New_York", time(9, 30)),
]


@dataclass(frozen=True)
class Bar:
    """Restated for every split among its symbol's bars, as in a downloaded file."""

    day: date
    close: float | None
    open: float | None = None
    high: float | None = None
    low: float | None = None
    volume: float = 1000
    dividend: float = 0.0
    split: float = 0.0
    adj_close: float | None = None
    dividend_currency: str = ""


@cache
def read_bars(path):
    def bar(row):
        def number(name):
            return float(row[name]) if row.get(name) not in (None, "", "null") else None

        prices = (number(name) for name in ("Close", "Open", "High", "Low"))
        events = (number(name) or 0.0 for name in ("Volume", "Dividends", "Stock Splits"))
        return Bar(date.fromisoformat(row["Date"][:10]), *prices, *events, number("Adj Close"))

    with path.open(newline="") as file:
        return tuple(map(bar, csv.DictReader(file)))


class YahooStandIn(StandIn):
    """Change `as_of` to let days pass. Set `unfinished` to serve that day's bar mid-session.

    As at Yahoo, `/` sets a cookie with its 404, a crumb takes that cookie, and a profile takes
    both. Prices take neither.
    """

    def __init__(self, folder=None, as_of=None):
        super().__init__()
        self.folder = folder
        self.as_of = as_of
        self.unfinished = False
        self.profiles = {}  # symbol -> (sector, country)
        self.isins = {}  # ISIN -> symbols
        self.gate = threading.Event()  # while it is cleared, requests for prices are kept waiting
        self.gate.set()
        self.cookie = "A3"  # the name of the one that it sets
        self._bars = {}
        self._replies = {}

    @property
    def named_url(self):
        """Its address under a name with `yahoo` in it: yfinance caches no other host's cookies.

        curl takes any name that ends in `.localhost` for loopback, and looks nothing up.
        """
        return self.url.replace("127.0.0.1", "query.yahoo.localhost")

    def limit(self, allowed, retry_after=None):
        """From now on, answer so many requests for prices and meet all others with 429."""
        self.recover()
        turns = itertools.count()
        headers = {} if retry_after is None else {"Retry-After": retry_after}
        refusal = Response.of("Too Many Requests", 429, headers)
        self.fail(refusal, match=lambda request: CHART in request.path and next(turns) >= allowed)

    def serve(self, folder):
        """Serve these price files, and nothing that was added."""
        self.folder = folder
        self._bars.clear()

    def add(self, symbol, bars):
        """Serve these `Bar`s, or a mapping from day to close."""
        if isinstance(bars, dict):
            bars = [Bar(day, close) for day, close in bars.items()]
        self._bars[symbol] = tuple(bars)

    def delist(self, symbol):
        """Forget its whole history, as Yahoo does."""
        self._bars[symbol] = None

    def replay(self, symbol, path, status=200):
        """Answer every chart request for the symbol with a recorded reply."""
        self._replies[symbol] = Response.of(path.read_bytes(), status)

    def asked(self):
        """The symbol and first UTC day of each request for a span of prices, in order."""
        return [
            (
                r.path.removeprefix(CHART),
                datetime.fromtimestamp(int(r.query["period1"]), UTC).date(),
            )
            for r in self.requests
            if "period1" in r.query
        ]

    def answer(self, request):
        if request.path.startswith(CHART):
            self.gate.wait()
            return self._chart(request.path.removeprefix(CHART), request.query)
        has_cookie = f"{self.cookie}=" in request.headers.get("cookie", "")
        if request.path.startswith(PROFILE):
            if not has_cookie or request.query.get("crumb") != _CRUMB:
                return Response.of(_UNAUTHORIZED, 401)
            return self._profile(request.path.removeprefix(PROFILE))
        if request.path == SEARCH:
            symbols = self.isins.get(request.query["q"], ())
            return Response.of({"quotes": [{"symbol": symbol} for symbol in symbols], "news": []})
        if request.path == "/v1/test/getcrumb":
            return Response.of(_CRUMB) if has_cookie else Response.of(_UNAUTHORIZED, 401)
        if request.path == "/":
            domain = "; Domain=.yahoo.localhost" * ("yahoo" in request.headers["host"])
            cookie = f"{self.cookie}=d=made-up; Max-Age=31557600{domain}; Path=/; HttpOnly"
            return Response.of("<html></html>", 404, {"Set-Cookie": cookie})
        if request.path == "/v7/finance/quote":
            return Response.of({"quoteResponse": {"result": [], "error": None}})
        return Response.of("<html></html>", 200 if request.path == "/consent" else 404)

    def _all_bars(self, symbol):
        if symbol not in self._bars and self.folder and (self.folder / f"{symbol}.csv").exists():
            return read_bars(self.folder / f"{symbol}.csv")
        return self._bars.get(symbol)

    def _profile(self, symbol):
        if symbol not in self.profiles:
            return Response.of({"quoteSummary": {"result": None, "error": _NOT_FOUND}}, 404)
        profile = dict(zip(("sector", "country"), self.profiles[symbol], strict=True))
        return Response.of({"quoteSummary": {"result": [{"assetProfile": profile}], "error": None}})

    def _chart(self, symbol, query):
        if symbol in self._replies:
            return self._replies[symbol]
        bars = self._all_bars(symbol)
        if bars is None:
            return Response.of({"chart": {"result": None, "error": _NOT_FOUND}}, 404)
        _, currency, zone, opening = next(m for m in _MARKETS if symbol.endswith(m[0]))
        today = self.as_of or date.max
        if symbol.endswith("=X"):
            bars = as_yahoo_has_rates(bars, today)
        unsplit = math.prod(bar.split for bar in bars if bar.day > today and bar.split)
        earliest = date(1970, 1, 1) + timedelta(int(query.get("period1", -9e9)) // 86_400 - 1)
        stamped = {
            int(datetime.combine(bar.day, opening, ZoneInfo(zone)).timestamp()): bar
            for bar in bars
            if earliest <= bar.day <= today
        }
        first, last = max(stamped, default=0), math.inf
        if "period1" in query:
            first, last = int(query["period1"]), int(query["period2"])
        shown = {
            stamp: _mid_session(bar) if self.unfinished and bar.day == today else bar
            for stamp, bar in stamped.items()
            if first <= stamp < last
        }
        meta = {
            "symbol": symbol,
            "currency": currency,
            "instrumentType": "EQUITY",
            "exchangeTimezoneName": zone,
            "validRanges": ["1d", "5d", "1mo", "1y", "max"],
        }
        chart = {"meta": meta, **_columns(shown, unsplit)}
        return Response.of({"chart": {"result": [chart], "error": None}})


def as_yahoo_has_rates(bars, today=date.max):
    """Open each day at the close before, and give that open as the close of a finished day."""
    shown = []
    for before, bar in zip((*bars[:1], *bars), bars, strict=False):
        if bar.close and (opened := bar.open or before.close):
            low, high = sorted((opened, bar.close))
            close = opened if bar.day < today else bar.close
            bar = Bar(bar.day, close, opened, bar.high or high, bar.low or low, volume=0)
        shown.append(bar)
    return shown


def _mid_session(bar):
    price = (bar.open or bar.close) * 1.013
    return replace(bar, close=price, high=price, low=bar.open, volume=bar.volume // 3)


def _columns(bars, unsplit):
    if not bars:
        return {"indicators": {"quote": [{}], "adjclose": [{}]}}
    quote = {
        name: [bar.close and (getattr(bar, name) or bar.close) * unsplit for bar in bars.values()]
        for name in ("open", "high", "low", "close", "adj_close")
    }
    adjusted = quote.pop("adj_close")
    quote["volume"] = [round(bar.volume / unsplit) for bar in bars.values()]
    events = {
        "dividends": {
            str(stamp): {
                "date": stamp,
                "amount": bar.dividend * unsplit,
                "currency": bar.dividend_currency,
            }
            for stamp, bar in bars.items()
            if bar.dividend
        },
        "splits": {
            str(stamp): {"date": stamp, "numerator": bar.split, "denominator": 1.0}
            for stamp, bar in bars.items()
            if bar.split
        },
    }
    return {
        "timestamp": list(bars),
        "events": {kind: listed for kind, listed in events.items() if listed},
        "indicators": {"quote": [quote], "adjclose": [{"adjclose": adjusted}]},
    }
