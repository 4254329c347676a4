"""A service's rate limit, once it has been met: nothing more is asked until it lifts."""

import threading
import time
from datetime import datetime, timedelta
from functools import cached_property

from aftercast.clock import readable_time
from aftercast.home import Home
from aftercast.market.series import FeedPaused
from aftercast.store.health import Pause, read_pauses, record_pause

# How long one client keeps quiet when the service does not say.
_QUIET_SECONDS = 120.0


class RateLimit:
    """Given a home, a pause that the service asks for holds for every later run too."""

    def __init__(self, home: Home | None = None, feed: str = "") -> None:
        self._home, self._feed = home, feed
        self._problem, self._until, self._longest = "", 0.0, 0.0
        self._lock = threading.Lock()

    def met(self, problem: str, retry_after: float | None) -> FeedPaused:
        """Begin the pause, and return the error to raise.

        Requests that were under way are refused too. Of their pauses, the longest counts.
        """
        seconds = retry_after or 0.0
        with self._lock:
            if time.monotonic() < self._until and seconds <= self._longest:
                return FeedPaused(self._problem)
            # Set first, so that other threads stop while this one waits for the ledger.
            self._problem, self._longest = problem, seconds
            self._until = time.monotonic() + max(seconds, _QUIET_SECONDS)
            if seconds and self._home:
                now, length = self._home.now(), timedelta(seconds=seconds)
                self._problem = _with_end(problem, now + length)
                with self._home.ledger.write() as conn:
                    record_pause(conn, self._feed, now, length, problem)
            return FeedPaused(self._problem)

    def raise_if_on(self) -> None:
        if time.monotonic() < self._until:
            raise FeedPaused(self._problem)
        if self._home and self._earlier and (end := self._earlier.holds_until(self._home.pinned)):
            raise FeedPaused(_with_end(self._earlier.problem, end))

    @cached_property
    def _earlier(self) -> Pause | None:
        assert self._home
        with self._home.ledger.read() as conn:
            return read_pauses(conn).get(self._feed)


def _with_end(problem: str, end: datetime) -> str:
    return f"{problem} It asked for a pause until {readable_time(end)}."
