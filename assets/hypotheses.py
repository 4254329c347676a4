"""Hypotheses, their events and their verdicts."""

from dataclasses import replace
from functools import partial

import dagster as dg

from aftercast.hypotheses.stages import (
    DAILY_EVENTS_STAGE,
    DAILY_VERDICTS_STAGE,
    EVENTS_STAGE,
    VERDICTS_STAGE,
)
from aftercast.hypotheses.update import update_events, update_verdicts
from assets.checks import nothing_waiting, warnings_of_waiting
from assets.display import Display
from assets.stage import Results, materialize, table_options
from resources.store import Store

hypotheses = dg.AssetSpec(
    "hypotheses", description="Market hunches, as they were written.", group_name="records"
)

EVENTS = Display(
    EVENTS_STAGE,
    ("hypothesis_id", "result", "outcome_move_pct", "trigger_move_pct", "phase", "triggered_at"),
    "No trigger held then, or its prices have not come: see the verdicts' checks.",
    counted="result",
)
VERDICTS = Display(
    VERDICTS_STAGE,
    ("hypothesis_id", "verdict", "phase", "hit_rate", "base_rate", "independent", "caveat"),
    "Verdicts are stored only as they stand, so they are under the latest partition.",
    counted="verdict",
)
DAILY_EVENTS = replace(EVENTS, stage=DAILY_EVENTS_STAGE)
DAILY_VERDICTS = replace(VERDICTS, stage=DAILY_VERDICTS_STAGE)
ALL_CHECKED = nothing_waiting(VERDICTS_STAGE, warnings_of_waiting)
ALL_DAILY_CHECKED = nothing_waiting(DAILY_VERDICTS_STAGE, warnings_of_waiting)


@dg.asset(group_name="hypotheses", **table_options(EVENTS_STAGE))
def hypothesis_events(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Log each time that the trigger of a hypothesis on coins held, and what followed.

    A partition is a check time, one every six hours, and has the events triggered at it.
    """
    yield from materialize(context, store, EVENTS, update_events)


@dg.asset(group_name="hypotheses", **table_options(VERDICTS_STAGE, ALL_CHECKED))
def hypothesis_verdicts(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Judge each hypothesis on coins against its base rate, and raise its Sunday report.

    A partition is a check time, one every six hours. It shows the verdicts if it ran at that time.
    """
    yield from materialize(context, store, VERDICTS, update_verdicts, ALL_CHECKED)


@dg.asset(group_name="hypotheses", **table_options(DAILY_EVENTS_STAGE))
def daily_hypothesis_events(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Log each close at which the trigger of a hypothesis on daily bars held, and what followed.

    A partition has the events triggered on that day.
    """
    yield from materialize(context, store, DAILY_EVENTS, partial(update_events, daily=True))


@dg.asset(group_name="hypotheses", **table_options(DAILY_VERDICTS_STAGE, ALL_DAILY_CHECKED))
def daily_hypothesis_verdicts(context: dg.AssetExecutionContext, store: Store) -> Results:
    """Judge each hypothesis on daily bars against its base rate, and raise its Sunday report.

    A partition is a day. It shows the verdicts if it ran on that day.
    """
    judge = partial(update_verdicts, daily=True)
    yield from materialize(context, store, DAILY_VERDICTS, judge, ALL_DAILY_CHECKED)
