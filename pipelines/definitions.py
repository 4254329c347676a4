"""What Dagster loads: the definitions for the home that `AFTERCAST_HOME` names."""

from aftercast.home import Home
from pipelines.build import build_defs

__all__ = ["build_defs", "defs"]

defs = build_defs(Home.open())
