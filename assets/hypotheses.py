"""Hypotheses, their events and their verdicts."""

import dagster as dg

from aftercast.hypotheses.stages import EVENTS_STAGE, VERDICTS_STAGE
from aftercast.hypotheses.update import update_events, update_verdicts
from assets.stage import Results, materialize, schema_check, table_options
from resources.store import Store

hypotheses = dg.AssetSpec(
    "hypotheses", description="Theories about coins, as they were written.", group_name="records"
)


@dg.asset(
    group_name="hypotheses", check_specs=[schema_check(EVENTS_STAGE)], **table_options(EVENTS_STAGE)
)
def hypothesis_events(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Log each time that a hypothesis's trigger held, and what followed."""
    yield from materialize(context, store, EVENTS_STAGE, update_events)


@dg.asset(
    group_name="hypotheses",
    check_specs=[schema_check(VERDICTS_STAGE)],
    **table_options(VERDICTS_STAGE),
)
def hypothesis_verdicts(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Judge each hypothesis against its base rate, which takes the prices at every check."""
    yield from materialize(context, store, VERDICTS_STAGE, update_verdicts)
