"""The tool that reviews a week."""

from typing import Annotated

from pydantic import Field

from aftercast.home import Home
from aftercast_cli.mcp_server.replies import PAGE_ROWS, Limit, Offset, Page, frame_page


def weekly_review(
    home: Home,
    date: Annotated[
        str | None,
        Field(description="A day of the week, like 2024-10-01, or `last`. Default: this week."),
    ] = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> Page:
    """Review a week as it stood at its end: skips due and open, breakers, hypotheses, house view.

    Warnings and summaries come first: pass each warning on. Moves of skips are from the trade's
    side, and a `provisional` one is no result.
    """
    from aftercast.report.week import WEEK_ROWS, review_week
    from aftercast.report.which_week import which_week

    review = review_week(home, which_week(date or "", home.now(), home.settings.zone))
    return frame_page(review.rows(), WEEK_ROWS, offset, limit)


READS = (weekly_review,)
WRITES = ()
