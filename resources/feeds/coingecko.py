"""Price samples from CoinGecko, without a key or with a demo or pro one.

CoinGecko picks the spacing of its samples from the span asked for: five minutes for the latest
day, a day for over 90 days, an hour in between. Every request here keeps in between, so that a
series is the same whether it was fetched six hours at a time or all at once.
"""

from datetime import datetime, timedelta
from typing import Any, Self

import pandas as pd

from aftercast.clock import real_now
from aftercast.home import Home
from aftercast.hypotheses.records import COINGECKO
from aftercast.market.coins import COIN_ID, Coin, split_pair
from aftercast.market.series import FeedDown, NoSuchData
from resources.feeds.hourly import bars_from
from resources.http import HttpClient, Patience, Reply, is_loopback
from resources.rate_limit import RateLimit

DEMO_KEY, PRO_KEY = "COINGECKO_API_KEY", "COINGECKO_PRO_API_KEY"

_URL = "https://api.coingecko.com/api/v3"
_PRO_URL = "https://pro-api.coingecko.com/api/v3"
# An hour short of the limit, which keeps moving while requests wait their turn.
_FREE_REACH = timedelta(days=365, hours=-1)
# That of Basic, the cheapest paid plan. A key does not say which plan it has.
_BASIC_REACH = timedelta(days=730, hours=-1)
_SHORTEST_HOURLY_SPAN = timedelta(days=2)
_KEYLESS_CALLS_PER_MINUTE = 5
_BEYOND_REACH = 10012
_KEY_ADVICE = f"A demo key goes in {DEMO_KEY} and a pro key in {PRO_KEY}."
_REFUSALS = {
    10002: f"CoinGecko did not accept the key, or wants one. {_KEY_ADVICE}",
    10005: "CoinGecko says that this key's plan does not include price history.",
    10010: f"CoinGecko says that the key is a pro key. {_KEY_ADVICE}",
    10011: f"CoinGecko says that the key is a demo key. {_KEY_ADVICE}",
    _BEYOND_REACH: "CoinGecko refused prices from under 365 days ago. Check this machine's clock.",
    1020: "CoinGecko's firewall turned this machine away.",
}


class CoinGeckoFeed:
    name = COINGECKO
    page = timedelta(days=89)

    def __init__(
        self,
        url: str | None,
        patience: Patience,
        now: datetime,
        *,
        demo_key: str | None = None,
        pro_key: str | None = None,
        calls_per_minute: float | None = None,
        limit: RateLimit | None = None,
    ) -> None:
        self.reach: datetime | None = None if pro_key else now - _FREE_REACH
        self._reaches = [_BASIC_REACH, _FREE_REACH] if pro_key else [_FREE_REACH]
        url = url or (_PRO_URL if pro_key else _URL)
        key, plan, allowed = (pro_key, "pro", 250) if pro_key else (demo_key, "demo", 30)
        # CoinGecko's limits are not a local server's, unless the user says so.
        paced = calls_per_minute or not is_loopback(url)
        self._http = HttpClient(
            "CoinGecko",
            url,
            headers={f"x-cg-{plan}-api-key": key} if key else {},
            secrets=[key or ""],
            patience=patience,
            limit=limit,
            interval=60 / (calls_per_minute or (allowed if key else _KEYLESS_CALLS_PER_MINUTE))
            if paced
            else 0.0,
        )

    @classmethod
    def of(cls, home: Home) -> Self:
        """Make the client from the home's settings and keys."""
        return cls(
            home.service_url(cls.name),
            Patience.of(home),
            home.now(),
            demo_key=home.secret(DEMO_KEY),
            pro_key=home.secret(PRO_KEY),
            calls_per_minute=home.settings.hypotheses.coingecko_calls_per_minute,
            limit=RateLimit(home, cls.name),
        )

    @property
    def is_slow(self) -> bool:
        return self._http.interval >= 60 / _KEYLESS_CALLS_PER_MINUTE

    def close(self) -> None:
        self._http.close()

    def coins_called(self, symbol: str) -> list[Coin]:
        """List every coin with this symbol, the largest by market value first."""
        content = self._content(self._http.get("search", {"query": symbol}))
        try:
            coins = [
                Coin(coin["id"], symbol, str(coin["name"]), coin.get("market_cap_rank"))
                for coin in content["coins"]
                if coin["symbol"].upper() == symbol and COIN_ID.fullmatch(coin["id"])
            ]
            return sorted(coins, key=lambda coin: (coin.rank or float("inf"), coin.id))
        except (LookupError, TypeError, AttributeError):
            raise FeedDown("CoinGecko sent something other than a list of coins.") from None

    def prices(self, symbol: str, source: str, start: datetime, end: datetime) -> pd.DataFrame:
        coin_id = source.partition(":")[2]
        reply = self._range(coin_id, symbol, start, end)
        while reply and _error_code(reply) == _BEYOND_REACH and self._reaches:
            # The limit goes by the real date, whatever the clock is pinned to.
            self.reach = real_now() - self._reaches.pop(0)
            reply = self._range(coin_id, symbol, start, end)
        if reply and reply.status == 404 and "coin" in reply.text.lower() and _is_json(reply):
            raise NoSuchData(f"CoinGecko has no coin with the id {coin_id}.")
        try:
            samples = self._content(reply)["prices"] if reply else []
            rows = [(stamp, None, None, None, price, None) for stamp, price in samples]
        except (LookupError, TypeError, ValueError):
            raise FeedDown("CoinGecko sent something other than prices.") from None
        return bars_from("CoinGecko", rows, timedelta(0), start, end)

    def _range(self, coin_id: str, symbol: str, start: datetime, end: datetime) -> Reply | None:
        """Fetch a span of samples, or None when all of it is out of reach."""
        start = min(start, end - _SHORTEST_HOURLY_SPAN)
        if self.reach:
            start = max(start, self.reach)
        if start >= end:
            return None
        query = {"from": int(start.timestamp()), "to": int(end.timestamp())}
        currency = split_pair(symbol)[1].lower()
        path = f"coins/{coin_id}/market_chart/range"
        return self._http.get(path, {"vs_currency": currency, **query})

    def _content(self, reply: Reply) -> Any:
        code = _error_code(reply)
        if code in _REFUSALS:
            raise FeedDown(_REFUSALS[code])
        if code == 429:
            raise FeedDown("CoinGecko is limiting requests.")
        if reply.status != 200:
            raise FeedDown(f"CoinGecko answered with an error (HTTP {reply.status}).")
        return reply.json()


def slow_fetch_notice(home: Home) -> str | None:
    """Say what to tell a user who is about to wait for a first year of prices."""
    if not CoinGeckoFeed.of(home).is_slow:
        return None
    return (
        "Without a key, CoinGecko takes about a minute for a year of each new coin. "
        f"A free demo key in {DEMO_KEY}, or --source binance, is quicker."
    )


def _is_json(reply: Reply) -> bool:
    return reply.body.lstrip().startswith(b"{")


def _error_code(reply: Reply) -> int | None:
    """Find CoinGecko's own error code, which it nests in several ways."""
    if b"error code: 1020" in reply.body[:2000].lower():
        return 1020
    if b"error_code" not in reply.body[:2000] or not _is_json(reply):
        return None
    content = reply.json()
    for key in ("error", "status"):
        if isinstance(content.get(key), dict):
            content = content[key]
    code = content.get("error_code")
    return code if isinstance(code, int) else None
