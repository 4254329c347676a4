"""The demo's hypotheses."""

from aftercast.home import Home
from pipelines.demo.market import SimulatedMarket


def seed(home: Home, market: SimulatedMarket) -> None:
    """Stores prices and records. The pipeline runs afterwards, at market.NOW."""


def summary(home: Home) -> list[str]:
    """A heading line, then a few short lines."""
    return []
