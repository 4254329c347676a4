"""The home as a Dagster resource. Secrets stay out of its config, which the UI shows."""

from contextlib import AbstractContextManager, closing
from typing import Self

import dagster as dg

from aftercast.clock import format_time
from aftercast.home import Home


class Store(dg.ConfigurableResource["Store"]):
    """The home whose ledger and warehouse the assets read and write."""

    home: str
    now: str | None = None
    offline: bool = False

    @classmethod
    def of(cls, home: Home) -> Self:
        now = format_time(home.pinned) if home.pinned else None
        return cls(home=str(home.path), now=now, offline=home.offline)

    def open(self) -> AbstractContextManager[Home]:
        """Open the home afresh, so that a running daemon sees changed settings."""
        return closing(Home.open(self.home, self.now, self.offline))
