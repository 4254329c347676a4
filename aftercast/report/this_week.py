"""The week that the report page opens with."""

from functools import partial
from operator import attrgetter

import pandas as pd

from aftercast.drilldown import Key, ListField, RowList
from aftercast.home import Home
from aftercast.report.week import WeekReview, review_week
from aftercast.report.week_text import NOTHING
from aftercast.report.which_week import which_week
from aftercast.section import Content
from aftercast.weekly import Listing

_STYLES = {
    "subject": ListField("", "", "name"),
    "date": ListField("", "", "day", minor=True),
    "status": ListField("", "", "choice"),
    "move_pct": ListField("", "", "pct"),
    "excess_pct": ListField("", "", "pct"),
}
_IN_WORDS = ListField("", "", "text", minor=True)


def gather(home: Home) -> Content:
    week = which_week("this", home.now(), home.settings.zone)
    review = review_week(home, week, context=False)
    return Content({"review": review, "nothing": NOTHING}, lists={"week": partial(_rows, review)})


def _rows(review: WeekReview, key: Key) -> RowList | None:
    for grader, part in review.parts:
        for listing in part.listings:
            if key == (grader.name, listing.kind) and listing.items:
                week = review.scope.week
                return RowList(
                    f"{grader.title} this week: {listing.heading.lower()}",
                    f"From {week.first} to {week.last}."
                    + " These figures are provisional." * listing.provisional,
                    _fields(listing),
                    pd.DataFrame(map(vars, listing.items)),
                    attrgetter("opens"),
                    f"week {week.friday}",
                    among_others=True,
                )
    return None


def _fields(listing: Listing) -> list[ListField]:
    columns = sorted(listing.columns.items(), key=lambda column: column[0] != "subject")
    return [
        _STYLES.get(name, _IN_WORDS)._replace(column=name, heading=heading.capitalize())
        for name, heading in columns
    ]
