"""The stages `due_skips` and `counterfactuals`."""

import pandas as pd
import sqlalchemy as sa

from aftercast.clock import as_utc, naive
from aftercast.engine.parts import compute_parts
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from aftercast.skips import alerts, messages, selection, writing
from aftercast.skips.grading import score_part
from aftercast.skips.plans.grading import late_plans
from aftercast.skips.revisions import check_revisions, read_affected
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.windows.grading import in_parts, with_excess
from aftercast.wording import counted


def update_due_skips(home: Home, work: Work) -> Update:
    """List the skips whose window has ended, and ask for a run when the next one's does."""
    with home.ledger.read() as conn:
        records = selection.with_due_at(conn, selection.read_expiries(conn, work))
        stale = selection.stale_rows(conn, work)
    due = records["due_at"] <= naive(work.now)
    wake_at = None if due.all() else as_utc(records.loc[~due, "due_at"].min().to_pydatetime())
    rows = records[due].drop(columns="instrument_id").rename(columns={"date": "skip_date"})
    return Update(rows, stale, wake_at=wake_at)


def update_counterfactuals(home: Home, work: Work) -> Update:
    """Select skips, grade them, keep the bars that they used, raise alerts, and write it all."""
    with home.ledger.read() as conn:  # One snapshot for all that the run works on.
        unscored = selection.read_to_grade(home, conn, work)
        recheck = final = selection.read_final(conn, selection.in_partitions(work))
        lacking = selection.read_final(conn, *selection.may_get_excess(work))
        confirmed = selection.read_final(conn, *selection.newly_confirmed(work))
        if not work.everything:
            recheck = pd.concat([read_affected(conn, work.changes), confirmed])
            recheck = recheck.drop_duplicates("id", ignore_index=True)
        edited = selection.read_final(conn, *selection.newly_edited(work))
        unplanned = selection.read_final(conn, *selection.may_get_plan(work))
        stale, last_result = selection.stale_rows(conn, work), writing.last_result(conn)

    revised = check_revisions(home, recheck, work.now)
    filled = with_excess(home, lacking, work.now, hourly=True) if len(lacking) else lacking
    filled = filled.dropna(subset="excess_move_pct")
    planned = late_plans(home, unplanned)
    parts = compute_parts(home, COUNTERFACTUALS.name, in_parts(unscored), work.now, score_part)
    scored = pd.concat(part[part["status"] == "scored"] for part in parts)
    rest = pd.concat(part[part["status"] != "scored"] for part in parts)
    del unscored, recheck, unplanned, parts  # In a backfill they are the whole history.

    raised, digest = alerts.new_alerts(home, work.now, scored, rest, confirmed)
    raised += revised.alerts

    def write(conn: sa.Connection) -> None:
        writing.save_statuses(conn, rest, last_result)
        writing.save_additions(conn, filled, writing.EXCESS)
        writing.save_additions(conn, planned, writing.PLAN)
        revised.store(conn)

    pending = rest[rest["status"] == "pending"]
    return Update(
        writing.table_rows(scored, rest, [final, edited], filled, planned),
        stale,
        alerts=[*raised, *digest],
        appends=lambda conn: writing.save_results(conn, home, work.now, scored),
        ledger=write,
        summary=f"Scored {counted(len(scored), 'skip')}." if len(scored) else None,
        warnings=alerts.warnings(scored, rest, raised),
        waiting=messages.unscored_line(pending) if len(pending) else None,
        metadata={"scored": len(scored), "pending": len(pending)},
    )
