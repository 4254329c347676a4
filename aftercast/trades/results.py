"""Trades' results as users see them: the stored rows, or fresh ones if those are behind."""

from collections.abc import Callable

import pandas as pd

from aftercast.engine.progress import is_up_to_date
from aftercast.engine.stages import Stage
from aftercast.home import Home
from aftercast.trades import grading, stages
from aftercast.trades.journal import Journal, load_journal

Compute = Callable[[Home, Journal], pd.DataFrame]

COMPUTED_BY: dict[Stage, Compute] = {
    stages.POSITIONS_STAGE: grading.positions,
    stages.DECISIONS_STAGE: grading.decisions,
    stages.ROUND_TRIPS_STAGE: grading.round_trips,
}


def positions(home: Home) -> pd.DataFrame:
    return _current(home, stages.POSITIONS_STAGE, None)


def decisions(home: Home, journal: Journal | None = None) -> pd.DataFrame:
    return _current(home, stages.DECISIONS_STAGE, journal)


def round_trips(home: Home, journal: Journal | None = None) -> pd.DataFrame:
    return _current(home, stages.ROUND_TRIPS_STAGE, journal)


def _current(home: Home, stage: Stage, journal: Journal | None) -> pd.DataFrame:
    if stage.earliest(home) is None or is_up_to_date(home, stage):
        return home.warehouse.read(stage.table)
    rows = COMPUTED_BY[stage](home, journal or load_journal(home, home.now()))
    return rows.sort_values(list(stage.table.key), ignore_index=True)
