"""Bringing the trades' results and the report up to date, for `review`."""

from aftercast.home import Home
from aftercast.registry import PRICE_STAGE, REPORT_STAGE, STAGES, price_needs
from aftercast.report.page import Written, write_report
from pipelines.run_report import Listener, RunReport
from pipelines.runner import run_outstanding
from resources.feeds.daily_fetch import fetch_missing


def grade_and_report(
    home: Home, listener: Listener | None = None, verbose: bool = False
) -> tuple[RunReport, Written]:
    """Fetch prices a symbol at a time, run what is outstanding, and write the page.

    The fetch is outside the run, which could only show it as one step.
    """
    fetched = fetch_missing(home, price_needs(home, home.now()), listener)
    # A feed that has just failed, perhaps over its rate limit, is not asked again.
    left_out = (REPORT_STAGE, PRICE_STAGE) if fetched.waiting else (REPORT_STAGE,)
    names = [stage.name for stage in STAGES if stage not in left_out]
    report = run_outstanding(home, names, listener, verbose)
    report.warnings[:0] = fetched.warnings
    return report, write_report(home)
