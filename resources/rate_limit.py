"""A service's rate limit, once it has been met: nothing more is asked until it lifts."""

import time
from datetime import timedelta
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
        self._problem, self._until = "", 0.0

    def met(self, problem: str, retry_after: float | None) -> FeedPaused:
        """Begin the pause, and return the error to raise."""
        if retry_after and self._home:
            now, length = self._home.now(), timedelta(seconds=retry_after)
            problem += f" It asked for a pause until {readable_time(now + length)}."
            with self._home.ledger.write() as conn:
                record_pause(conn, self._feed, now, length, problem)
        self._problem = problem
        self._until = time.monotonic() + max(retry_after or 0.0, _QUIET_SECONDS)
        return FeedPaused(problem)

    def raise_if_on(self) -> None:
        if time.monotonic() < self._until:
            raise FeedPaused(self._problem)
        if self._home and self._earlier and self._earlier.holds(self._home.now()):
            raise FeedPaused(self._earlier.problem)

    @cached_property
    def _earlier(self) -> Pause | None:
        assert self._home
        with self._home.ledger.read() as conn:
            return read_pauses(conn).get(self._feed)
