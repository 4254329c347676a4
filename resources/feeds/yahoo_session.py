"""The transport under yfinance: redirectable, bounded, and open about what Yahoo replied.

yfinance raises the same exceptions for an unknown symbol as for an outage, so the reply itself
is kept for `resources.feeds.yahoo` to judge.
"""

import logging
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yfinance
from curl_cffi import CurlOpt
from curl_cffi.requests import Response, Session
from curl_cffi.requests.exceptions import Timeout
from yfinance.data import YfData

from resources.http import MAX_BODY_BYTES, Reply, is_loopback

_DATA_PATHS = ("/v8/finance/chart/", "/v10/finance/quoteSummary/", "/v1/finance/search")
_COOKIE_REST_SECONDS = 300
# yfinance meets any error with new cookies and a second request, which cannot help with these.
_FINAL_STATUSES = (404, 429)

# The threads share one session, so replies are told apart by thread.
_heard = threading.local()
_set_up_lock = threading.Lock()


def last_reply() -> Reply | None:
    """Give what Yahoo answered to this thread's last request for data, if it answered."""
    reply: Reply | None = getattr(_heard, "reply", None)
    return reply


def forget_reply() -> None:
    _heard.reply = None


class _Answered(Exception):
    """Ends a request that yfinance would repeat. `last_reply` has the answer."""


class Connection(YfData):  # type: ignore[misc]
    """yfinance's requests, with cookies and a crumb, for which a bad cookie cache is an empty one.

    It saves whatever cookies Yahoo set, and then fails on loading any that lack `A3`.
    """

    def _load_cookie_curlCffi(self) -> bool:
        with suppress(Exception):
            return bool(super()._load_cookie_curlCffi())
        return False

    def _save_cookie_curlCffi(self) -> bool:
        # Or, until one loads from the cache, it would fetch a cookie before every request.
        self._cookie = True
        with suppress(Exception):
            return bool(super()._save_cookie_curlCffi())
        return False


class _YahooSession(Session[Response]):
    def __init__(self, base_url: str | None, timeout: float) -> None:
        super().__init__(
            impersonate="chrome",
            trust_env=not (base_url and is_loopback(base_url)),
            curl_options={CurlOpt.MAXFILESIZE_LARGE: MAX_BODY_BYTES},
        )
        self._redirect_to = base_url
        self._deadline = timeout
        self._no_cookies_until = 0.0

    def request(self, method: Any, url: str, *args: Any, **options: Any) -> Any:
        parts = urlsplit(url)
        wants_data = parts.path.startswith(_DATA_PATHS)
        if self._redirect_to:
            # Every host is replaced, since those of the cookie steps are written into yfinance.
            url = self._redirect_to.rstrip("/") + parts._replace(scheme="", netloc="").geturl()
        # Threads take the cookie steps in turn, so each would sit out a stall of its own.
        if not wants_data and time.monotonic() < self._no_cookies_until:
            raise Timeout("The cookie service stalled, or was limiting requests, a moment ago.")
        forget_reply()
        options["timeout"] = self._deadline
        try:
            response = super().request(method, url, *args, **options)
        except Timeout:
            if not wants_data:
                self._no_cookies_until = time.monotonic() + _COOKIE_REST_SECONDS
            raise
        # Accepting the consent page that some countries get ends in a redirect to the data.
        if wants_data or any(path in urlsplit(response.url).path for path in _DATA_PATHS):
            headers = {name.lower(): value or "" for name, value in response.headers.items()}
            _heard.reply = Reply("Yahoo", response.status_code, headers, response.content)
            if response.status_code in _FINAL_STATUSES:
                raise _Answered
        elif response.status_code == 429:
            # Prices are often served without a crumb, so the request for them decides.
            self._no_cookies_until = time.monotonic() + _COOKIE_REST_SECONDS
            raise Timeout("The cookie service is limiting requests.")
        return response


def connect(base_url: str | None, timeout: float, cache_folder: Path) -> Connection:
    """Set yfinance up, and give the connection that every request goes through."""
    with _set_up_lock:
        return _connection(base_url, timeout, cache_folder)


# Kept for the process's life, with its cookies and their crumb.
@cache
def _connection(base_url: str | None, timeout: float, cache_folder: Path) -> Connection:
    yfinance.set_tz_cache_location(str(cache_folder))
    # Its warnings are about steps that it recovers from; what matters is raised.
    logging.getLogger("yfinance").setLevel(logging.CRITICAL)
    # Past its metaclass, which would hand one session's crumb to every other.
    made: Connection = type.__call__(Connection, _YahooSession(base_url, timeout))
    return made
