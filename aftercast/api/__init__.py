"""The Python API. It never imports Dagster or uses the network, and loads pandas only to read."""

from aftercast.api.journal import Aftercast, ImportedSkips
from aftercast.api.trades import ImportedFills, Trades

__all__ = ["Aftercast", "ImportedFills", "ImportedSkips", "Trades"]
