"""The schedules."""

from collections.abc import Mapping
from typing import Any

from aftercast.home import Home
from aftercast.stages import Cadence


def build_schedules(home: Home, jobs: Mapping[Cadence, Any]) -> list[Any]:
    return []
