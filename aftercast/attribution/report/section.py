"""What each house view's tilts have added."""

from aftercast.attribution.archive.audit import read_audit_log
from aftercast.attribution.archive.folders import find_folders
from aftercast.attribution.archive.view_hashes import HOW_TO_ALLOW
from aftercast.attribution.archive.views import read_view_folder
from aftercast.attribution.report.charts import path_chart, waterfall_chart
from aftercast.attribution.report.messages import explained
from aftercast.attribution.report.rows import MOST_PORTFOLIOS, ViewRows
from aftercast.attribution.results import view_statuses
from aftercast.attribution.rules.attribution import hash_warning
from aftercast.drilldown import Details
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.section import Content, Level, Notice
from aftercast.wording import shortened


def gather(home: Home) -> Content:
    every, notices = view_statuses(home), _left_out_for_their_hashes(home)
    if not every:
        return Content(notices=notices)
    drawn = [
        (view, view.parts_bps and waterfall_chart(view.parts_bps), path_chart(view.rows))
        for view in every[: home.settings.report.most_charts]
    ]
    limit = home.settings.attribution.dropped_weight_warning_pct
    for view in (view for view in every if view.active):
        if view.waiting:
            notices.append(Notice(Level.CHECK, "The house view cannot be valued", view.waiting))
        if (dropped := view.largest_dropped_weight_pct) > limit:
            headline = f"Up to {dropped:.0f}% of the house view's portfolio has no prices"
            notices.append(Notice(Level.CHECK, headline, "`aftercast attribute` names them."))
    wording = {"explained": explained, "hash_warning": hash_warning}
    behind = ViewRows(every)
    details = {"portfolio": Details(behind.details, MOST_PORTFOLIOS)}
    values = {"drawn": drawn, "count": len(every), **wording}
    return Content(values, notices, behind.lists(), details)


def _left_out_for_their_hashes(home: Home) -> list[Notice]:
    """Name each view that fails its hash, and say if it was attributed all the same."""
    try:
        folders = find_folders(home)
        damaged = read_view_folder(home, folders).damaged
        view_ids = dict.fromkeys(file.view_id for file in damaged if file.hash_mismatch)
        rows = read_audit_log(folders.audit_log) if view_ids else []
    except AftercastError:
        return []  # `verify` and `attribute` report a folder or a log that cannot be read.
    allowed = {
        str(row.get("view_id")): f"It was attributed on request on {str(row.get('ts'))[:10]}, "
        "with tilts that may not be the ones approved. "
        for row in rows
        if row.get("hash_mismatches") and row.get("report_hash")
    }
    return [
        Notice(
            Level.CHECK,
            f"The house view {shortened(view_id, 40)} does not match its hash",
            f"{allowed.get(view_id, '')}It is left out of this page. {HOW_TO_ALLOW}",
        )
        for view_id in view_ids
    ]
