"""Skips, the ones that are due, and what their stocks did."""

import dagster as dg

from aftercast.skips.schemas import SKIPS
from aftercast.skips.stages import COUNTERFACTUAL_STAGE, DUE_STAGE
from aftercast.skips.update import update_counterfactuals, update_due_skips
from assets.metadata import of_table
from assets.stage import Results, materialize, schema_check, table_options
from resources.store import Store

skips = dg.AssetSpec(
    "skips",
    description="Setups that were considered and not traded.",
    group_name="records",
    metadata=of_table(SKIPS),
)


@dg.asset(group_name="skips", check_specs=[schema_check(DUE_STAGE)], **table_options(DUE_STAGE))
def due_skips(context: dg.AssetExecutionContext, store: Store) -> Results:
    """List the skips whose window has ended, under the day on which it ended."""
    yield from materialize(context, store, DUE_STAGE, update_due_skips)


@dg.asset(
    group_name="skips",
    check_specs=[schema_check(COUNTERFACTUAL_STAGE)],
    **table_options(COUNTERFACTUAL_STAGE),
)
def counterfactuals(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Score each due skip on the bars of its own window."""
    yield from materialize(context, store, COUNTERFACTUAL_STAGE, update_counterfactuals)
