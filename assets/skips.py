"""Skips, the ones that are due, and what their stocks did."""

import dagster as dg

from aftercast.engine.stages import Update
from aftercast.home import Home
from aftercast.skips.schemas import SKIPS
from aftercast.skips.stages import COUNTERFACTUAL_STAGE, DUE_STAGE
from aftercast.skips.unscored import stuck_skips
from aftercast.skips.update import update_counterfactuals, update_due_skips
from aftercast.wording import counted, first_few
from assets.checks import RETRIED, Problem, nothing_waiting
from assets.display import Display
from assets.metadata import of_table
from assets.stage import Results, materialize, table_options
from resources.store import Store

skips = dg.AssetSpec(
    "skips",
    description="Setups that were considered and not traded.",
    group_name="records",
    metadata=of_table(SKIPS),
)

NO_EXPIRY = "No skip's window ends on this day."
DUE = Display(DUE_STAGE, ("ticker", "skip_date", "expiry", "due_at"), NO_EXPIRY)
RESULTS = Display(
    COUNTERFACTUAL_STAGE,
    ("ticker", "outcome_class", "end_move_pct", "status", "skip_date", "skip_reason", "detail"),
    NO_EXPIRY,
    counted="status",
)


def _stuck(home: Home, _: Update) -> list[Problem]:
    fix = f"{RETRIED} A mistyped skip is corrected with `aftercast skip edit ID`."
    causes = stuck_skips(home).groupby("detail", dropna=False)["ticker"]
    return [
        Problem(
            f"{counted(len(tickers), 'skip')} of {first_few(sorted(set(tickers)))} "
            f"cannot be scored: {cause}.",
            fix,
        )
        for cause, tickers in causes
    ]


ALL_SCORED = nothing_waiting(COUNTERFACTUAL_STAGE, _stuck)


@dg.asset(group_name="skips", **table_options(DUE_STAGE))
def due_skips(context: dg.AssetExecutionContext, store: Store) -> Results:
    """List the skips whose window has ended. A partition has those whose window ended that day."""
    yield from materialize(context, store, DUE, update_due_skips)


@dg.asset(group_name="skips", **table_options(COUNTERFACTUAL_STAGE, ALL_SCORED))
def counterfactuals(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Score each due skip on the bars of its own window.

    A partition has the skips whose window ended that day, whenever they were entered.
    """
    yield from materialize(context, store, RESULTS, update_counterfactuals, ALL_SCORED)
