"""Carrying out plans in this process, as real runs on the home's Dagster instance."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from aftercast.home import Home
from pipelines import planner
from pipelines.planner import Plan
from pipelines.run_report import Listener, RunReport


def run_outstanding(
    home: Home,
    only: Collection[str] | None = None,
    listener: Listener | None = None,
    verbose: bool = False,
) -> RunReport:
    """Run what the planner finds, or `only` those assets of it. No alert is delivered."""
    plans = planner.outstanding(home)
    if only is not None:
        plans = [replace(p, assets=tuple(name for name in p.assets if name in only)) for p in plans]
    return run_plans(home, [plan for plan in plans if plan.assets], listener, verbose)


def run_backfill(
    home: Home, first: date, last: date, listener: Listener | None = None, verbose: bool = False
) -> RunReport:
    return run_plans(home, planner.backfill(home, first, last), listener, verbose)


def run_plans(
    home: Home, plans: Sequence[Plan], listener: Listener | None = None, verbose: bool = False
) -> RunReport:
    report = RunReport(list(plans))
    if plans:
        # Dagster takes a second to import, which a run with nothing to do is spared.
        from pipelines.execution import execute

        execute(home, report, listener, verbose)
    return report
