"""Adding and voiding a hypothesis, both of which need a run first."""

from dataclasses import replace
from datetime import timedelta

from aftercast.engine.stages import Cadence
from aftercast.errors import AftercastError, InputError
from aftercast.home import Home
from aftercast.hypotheses.coverage import coverage_of, read_coverage
from aftercast.hypotheses.records import LIVE, get_hypothesis, record_ending
from pipelines.operations.hypotheses import Proposal, Registration, registration_of, save_hypothesis
from pipelines.planner import outstanding
from pipelines.run_report import Listener, RunReport
from pipelines.runner import run_plans


def add_hypothesis(
    home: Home, proposal: Proposal, listener: Listener | None = None, verbose: bool = False
) -> Registration:
    """Save a hypothesis, and then backtest it with whatever prices can be had."""
    number, new = save_hypothesis(home, proposal)
    return registration_of(home, number, new, _run_checks(home, listener, verbose).failures)


def void_hypothesis(home: Home, hypothesis_id: int, why: str | None = None) -> str:
    """Withdraw a mistyped hypothesis, unless a live event has settled: that would hide evidence."""
    record = get_hypothesis(home, hypothesis_id)
    if record.voided:
        return f"Hypothesis {hypothesis_id} is already void."
    if record.registered_at + timedelta(hours=record.theory.outcome.hours) <= home.now():
        _refuse_if_settled(home, hypothesis_id)
    record_ending(home, record, "void", why)
    return f"Hypothesis {hypothesis_id} is void. It has no results, and does not count as tried."


def _refuse_if_settled(home: Home, number: int) -> None:
    from aftercast.hypotheses import results

    instead = f"`aftercast hypothesis reset {number}` archives it instead."
    # An event that has settled counts whether or not anyone has looked.
    _run_checks(home).raise_failures()
    if results.events(home, number, LIVE)["result"].isin(["confirmed", "refuted"]).any():
        raise InputError(f"Hypothesis {number} has a settled live event, so it stays. {instead}")
    record = get_hypothesis(home, number)
    covered = {} if home.offline else read_coverage(home)
    for symbol in record.theory.symbols:
        if (coverage := coverage_of(record, symbol, covered)).state == "down":
            raise AftercastError(
                f"Whether a live event has settled cannot be told: {coverage.problem} "
                f"Try later; or {instead}"
            )


def _run_checks(home: Home, listener: Listener | None = None, verbose: bool = False) -> RunReport:
    """Bring every hypothesis up to date, by running only the latest partition.

    Marking the earlier partitions as done is most of a long run's time, and someone is waiting
    for this one. That is left to the next `run` or to the catch-up sensor.
    """
    owed = [plan for plan in outstanding(home) if plan.cadence is Cadence.SIX_HOURLY]
    return run_plans(home, [replace(plan, start=plan.end) for plan in owed], listener, verbose)
