"""What each house view's tilts have added."""

from aftercast.attribution.report.charts import path_chart, waterfall_chart
from aftercast.attribution.report.messages import explained
from aftercast.attribution.results import view_statuses
from aftercast.home import Home
from aftercast.section import Content, Level, Notice


def gather(home: Home) -> Content:
    every = view_statuses(home)
    if not every:
        return Content()
    drawn = [
        (view, view.parts_bps and waterfall_chart(view.parts_bps), path_chart(view.rows))
        for view in every[: home.settings.report.most_charts]
    ]
    notices, limit = [], home.settings.attribution.dropped_weight_warning_pct
    for view in (view for view in every if view.active):
        if view.waiting:
            notices.append(Notice(Level.CHECK, "The house view cannot be valued", view.waiting))
        if (dropped := view.largest_dropped_weight_pct) > limit:
            headline = f"Up to {dropped:.0f}% of the house view's portfolio has no prices"
            notices.append(Notice(Level.CHECK, headline, "`aftercast attribute` names them."))
    return Content({"drawn": drawn, "count": len(every), "explained": explained}, notices)
