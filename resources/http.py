"""The HTTP client of every service: paced, retried, bounded in time and size, and hiding secrets.

What a reply means belongs to each service's own client.
"""

import json
import ssl
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from aftercast.clock import as_utc, backoff, real_now
from aftercast.home import Home
from aftercast.market.series import FeedDown, FeedPaused
from resources.rate_limit import RateLimit
from resources.redaction import keep_secret

MAX_BODY_BYTES = 32 * 2**20
# No pause that a service asks for is believed beyond this.
LONGEST_BAN_SECONDS = 86_400.0
# Binance answers 418 once a 429 has been ignored.
_RATE_LIMITED = (418, 429)
_OUTAGE_SECONDS = 120.0


@dataclass(frozen=True)
class Patience:
    """How long to keep trying, in seconds, before calling a service down."""

    timeout: float = 15.0
    attempts: int = 3
    backoff: float = 1.0
    longest_wait: float = 60.0

    @classmethod
    def of(cls, home: Home) -> Self:
        feeds = home.settings.feeds
        return cls(
            feeds.timeout_seconds, feeds.attempts, feeds.backoff_seconds, feeds.longest_wait_seconds
        )

    def pause_after(self, attempt: int) -> float:
        """Return the pause after failed attempt number `attempt`, counted from 1."""
        return backoff(attempt, self.backoff, self.longest_wait)


class Outage:
    """Remembers that a service is down, so that the rest of a batch fails without asking."""

    def __init__(self) -> None:
        self._problem, self._until = "", 0.0

    def begin(self, problem: str) -> None:
        self._problem, self._until = problem, time.monotonic() + _OUTAGE_SECONDS

    def raise_if_on(self) -> None:
        if time.monotonic() < self._until:
            raise FeedPaused(self._problem)


@dataclass(frozen=True)
class Reply:
    service: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def text(self) -> str:
        return self.body.decode("utf-8", errors="replace")

    def json(self) -> Any:
        """Parse the body. An error page in its place raises `FeedDown`."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise FeedDown(
                f"{self.service} sent something other than data (HTTP {self.status})."
            ) from None

    @property
    def retry_after(self) -> float | None:
        """Read the seconds to wait from the Retry-After header, in either of its forms."""
        value = self.headers.get("retry-after", "").strip()
        if value.isdecimal():
            return min(float(value), LONGEST_BAN_SECONDS)
        try:
            left = (as_utc(parsedate_to_datetime(value)) - real_now()).total_seconds()
            return min(max(0.0, left), LONGEST_BAN_SECONDS)
        except (ValueError, OverflowError):
            return None


def is_loopback(url: str) -> bool:
    try:
        return urlsplit(url).hostname in ("127.0.0.1", "::1", "localhost")
    except ValueError:
        return False


class HttpClient:
    """Requests to one service. Raises only `FeedDown`, and is safe across threads.

    `interval` is the least time between two requests. `secrets` appear in no error or log.
    """

    def __init__(
        self,
        service: str,
        base_url: str,
        *,
        headers: Mapping[str, str] | None = None,
        secrets: Sequence[str] = (),
        patience: Patience | None = None,
        interval: float = 0.0,
        limit: RateLimit | None = None,
    ) -> None:
        self.service = service
        self.patience = patience or Patience()
        self.interval = interval
        self._base_url = base_url.rstrip("/")
        self._headers = {"User-Agent": "aftercast", **(headers or {})}
        self._lock = threading.Lock()
        self._next_turn = 0.0
        self._limit = limit or RateLimit()
        self._client: httpx.Client | None = None
        for secret in secrets:
            keep_secret(secret)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            client, self._client = self._client, None
        if client:
            client.close()

    def get(self, path: str, params: Mapping[str, Any] | None = None) -> Reply:
        """Send a GET, retrying lost connections and 5xx. Return any other status.

        A rate limit ends the asking, unless its Retry-After is short enough to wait out.
        """
        for attempt in range(1, self.patience.attempts + 1):
            self._limit.raise_if_on()
            last, limited, asked_for = attempt == self.patience.attempts, False, None
            try:
                reply = self.send("GET", path, params=params)
            except FeedDown as down:
                problem = str(down)
            else:
                limited, asked_for = reply.status in _RATE_LIMITED, reply.retry_after
                if reply.status < 500 and not limited:
                    return reply
                cause = "is limiting requests" if limited else "has a server error"
                problem = f"{self.service} {cause} (HTTP {reply.status})."
            pause = max(self.patience.pause_after(attempt), asked_for or 0.0)
            if pause > self.patience.longest_wait or (limited and (last or asked_for is None)):
                raise self._limit.met(problem, asked_for)
            if not last:
                time.sleep(pause)
        raise FeedDown(problem)

    def send(self, method: str, path: str, **request: Any) -> Reply:
        """Make one paced attempt, and return any status. `request` is `params` or `json`."""
        self._wait_for_turn()
        timeout = self.patience.timeout
        try:
            return self._exchange(method, path, timeout, request)
        except httpx.TimeoutException:
            cause = f"did not answer within {timeout:g} seconds"
        except httpx.ConnectError:
            cause = "could not be reached"
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError):
            cause = "could not be asked: its address or key is malformed"
        except (httpx.HTTPError, OSError):
            cause = "dropped the connection"
        # Raised out here so that httpx's exception, which holds the URL, is not chained to it.
        raise FeedDown(f"{self.service} {cause}.")

    def _exchange(self, method: str, path: str, timeout: float, request: dict[str, Any]) -> Reply:
        # httpx's timeout is per read, so a trickle of bytes would never trip it.
        deadline = time.monotonic() + timeout
        url = f"{self._base_url}/{path.lstrip('/')}"
        body = bytearray()
        with self._connect().stream(method, url, timeout=timeout, **request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise FeedDown(f"{self.service} sent a reply too large to be real.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("deadline passed")
        return Reply(self.service, response.status_code, response.headers, bytes(body))

    def _connect(self) -> httpx.Client:
        with self._lock:
            if self._client is None:
                # A proxy in the environment is for the outside world, not for this machine.
                trust_env = not is_loopback(self._base_url)
                self._client = httpx.Client(
                    headers=self._headers, trust_env=trust_env, verify=_tls_context(trust_env)
                )
            return self._client

    def _wait_for_turn(self) -> None:
        with self._lock:
            turn = max(self._next_turn, time.monotonic())
            self._next_turn = turn + self.interval
        time.sleep(max(0.0, turn - time.monotonic()))


@cache
def _tls_context(trust_env: bool) -> ssl.SSLContext:
    """Load the trusted certificates once. That takes longer than most requests do."""
    return httpx.create_ssl_context(trust_env=trust_env)
