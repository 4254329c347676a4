"""The `report` stage: keep what scorecards read, rewrite the page, raise the Friday digest."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import sqlalchemy as sa

from aftercast.engine.progress import start_over
from aftercast.engine.stages import Update, Work
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.hypotheses.stages import VERDICTS_STAGE
from aftercast.registry import STAGES
from aftercast.report.friday import friday_digests
from aftercast.report.health import BEHIND, asset_health
from aftercast.report.page import write_report
from aftercast.skips.results import counterfactuals
from aftercast.skips.scorecard.kept_gains import keep_gains


def update_report(home: Home, work: Work) -> Update:
    update = Update(pd.DataFrame())
    if home.settings.report.refresh:
        if _hypotheses_are_behind(home):
            update.waiting = "The page was written before the hypotheses had been checked."
        page = write_report(home, before_gains=lambda: _keep_gains_last(home))
        update.warnings = page.problems
        update.metadata = {
            "page": str(page.path),
            "bytes": page.size,
            "needs attention": "\n".join(notice.headline for notice in page.notices) or "nothing",
        }
    else:
        keep_gains(home)
    # A stage that is turned off, or has no records left, would hold the log of changes for ever.
    idle = [stage.name for stage in STAGES if stage.earliest(home) is None]
    digests = friday_digests(home)

    def write(conn: sa.Connection) -> None:
        start_over(conn, idle)
        digests.store(conn)

    return replace(update, alerts=digests.alerts, ledger=write)


def _keep_gains_last(home: Home) -> None:
    """Read the skips for the page first: other workers can keep gains meanwhile, but not that."""
    with suppress(AftercastError):  # The page's own read meets it again, and shows it.
        counterfactuals(home)
    keep_gains(home)


def _hypotheses_are_behind(home: Home) -> bool:
    """Tell whether the hypotheses' own job, which may be running, has yet to catch up."""
    has_any = VERDICTS_STAGE.earliest(home) is not None
    return has_any and asset_health(home, VERDICTS_STAGE).state == BEHIND
