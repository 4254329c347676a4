"""Fills, and the positions, graded decisions and round trips that follow from them."""

import dagster as dg

from aftercast.trades.fill_schema import FILLS
from aftercast.trades.stages import DECISIONS_STAGE, POSITIONS_STAGE, ROUND_TRIPS_STAGE
from aftercast.trades.update import update_decisions, update_positions, update_round_trips
from assets.checks import nothing_waiting
from assets.display import Display
from assets.metadata import of_table
from assets.stage import Results, materialize, table_options
from resources.store import Store

fills = dg.AssetSpec(
    "fills",
    description="The purchases and sales that were made, from brokers' files or by hand.",
    group_name="records",
    metadata=of_table(FILLS),
)

POSITIONS = Display(
    POSITIONS_STAGE,
    ("ticker", "quantity", "average_cost", "currency", "account", "date"),
    "No fill changed a position on this day.",
)
DECISIONS = Display(
    DECISIONS_STAGE,
    ("ticker", "edge_pct", "horizon_days", "status", "side", "date", "account", "detail"),
    "Nothing was bought or sold on this day.",
    counted="status",
)
ROUND_TRIPS = Display(
    ROUND_TRIPS_STAGE,
    ("ticker", "return_pct", "pnl", "currency", "opened", "closed", "account", "detail"),
    "No position was opened on this day.",
)
ALL_GRADED = nothing_waiting(DECISIONS_STAGE)


@dg.asset(group_name="trades", **table_options(POSITIONS_STAGE))
def positions(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Follow each position's shares and average cost. A partition has those changed that day."""
    yield from materialize(context, store, POSITIONS, update_positions)


@dg.asset(group_name="trades", **table_options(DECISIONS_STAGE, ALL_GRADED))
def trade_decisions(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Grade each decision over 30, 90 and 365 days. A partition has those made that day."""
    yield from materialize(context, store, DECISIONS, update_decisions, ALL_GRADED)


@dg.asset(group_name="trades", **table_options(ROUND_TRIPS_STAGE))
def round_trips(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Follow each position from flat to flat. A partition has the trips opened that day."""
    yield from materialize(context, store, ROUND_TRIPS, update_round_trips)
