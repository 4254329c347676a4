"""Fills, and the positions, graded decisions and round trips that follow from them."""

import dagster as dg

from aftercast.trades.fill_schema import FILLS
from aftercast.trades.stages import DECISIONS_STAGE, POSITIONS_STAGE, ROUND_TRIPS_STAGE
from aftercast.trades.update import update_decisions, update_positions, update_round_trips
from assets.metadata import of_table
from assets.stage import Results, materialize, schema_check, table_options
from resources.store import Store

fills = dg.AssetSpec(
    "fills",
    description="The purchases and sales that were made, from brokers' files or by hand.",
    group_name="records",
    metadata=of_table(FILLS),
)


@dg.asset(
    group_name="trades",
    check_specs=[schema_check(POSITIONS_STAGE)],
    **table_options(POSITIONS_STAGE),
)
def positions(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Follow each position's shares and average cost. A partition has those changed that day."""
    yield from materialize(context, store, POSITIONS_STAGE, update_positions)


@dg.asset(
    group_name="trades",
    check_specs=[schema_check(DECISIONS_STAGE)],
    **table_options(DECISIONS_STAGE),
)
def trade_decisions(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Grade each decision over 30, 90 and 365 days. A partition has those made that day."""
    yield from materialize(context, store, DECISIONS_STAGE, update_decisions)


@dg.asset(
    group_name="trades",
    check_specs=[schema_check(ROUND_TRIPS_STAGE)],
    **table_options(ROUND_TRIPS_STAGE),
)
def round_trips(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Follow each position from flat to flat. A partition has the trips opened that day."""
    yield from materialize(context, store, ROUND_TRIPS_STAGE, update_round_trips)
