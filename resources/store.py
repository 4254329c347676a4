"""The home as a Dagster resource. Secrets stay out of its config, which the UI shows."""

from contextlib import AbstractContextManager, closing
from dataclasses import replace
from typing import Any, Self

import dagster as dg
from pydantic import PrivateAttr

from aftercast.clock import format_time
from aftercast.home import Home


class Store(dg.ConfigurableResource["Store"]):
    """The home whose ledger and warehouse the assets read and write."""

    home: str
    now: str | None = None
    offline: bool = False
    _reads: dict[str, Any] | None = PrivateAttr(None)

    @classmethod
    def of(cls, home: Home) -> Self:
        now = format_time(home.pinned) if home.pinned else None
        return cls(home=str(home.path), now=now, offline=home.offline)

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        self._reads = {}

    def open(self) -> AbstractContextManager[Home]:
        """Open the home afresh, so that a running daemon sees changed settings."""
        return closing(replace(Home.open(self.home, self.now, self.offline), run_reads=self._reads))
