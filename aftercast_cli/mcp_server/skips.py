"""Tools for skips. Like the commands, each imports pandas only when it is called."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from aftercast.home import Home
from aftercast.plain import plain
from aftercast.skips import records
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.entry import logged_text, price_fields
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.scorecard.schema import SCORECARD, SCORECARD_HISTORY, Grouping
from aftercast.windows.outcomes import CLASSES, STATUSES
from aftercast_cli.mcp_server.replies import (
    PAGE_ROWS,
    Explained,
    Limit,
    Offset,
    Page,
    Row,
    Ticker,
    explained,
    frame_page,
)

Since = Annotated[dt.date | None, Field(description="Only skips from this date on.")]
FieldValue = str | bool | int | float | None


class Logged(BaseModel):
    new: bool = Field(description="False if exactly this skip was there already.")
    summary: str
    skip: Row


class ScorecardPage(BaseModel):
    how_to_read: str
    groups: Page = Field(description="Those with a verdict first. Pass on each one's `why`.")


def log_skip(
    home: Home,
    ticker: Ticker,
    price: Annotated[
        Annotated[float, Field(strict=True)] | Literal["close"],
        Field(description='As quoted that day, or "close" for that day\'s close. Never a guess.'),
    ],
    reason: Annotated[
        str, Field(description="A few words, reused across skips: they are grouped.")
    ],
    date: Annotated[dt.date | None, Field(description="Default: today, where it trades.")] = None,
    window_days: Annotated[int | None, Field(description="Calendar days until scoring.")] = None,
    side: Literal["long", "short"] = "long",
    split_adjusted: Annotated[
        bool, Field(description="The price was read off today's split-adjusted chart.")
    ] = False,
    setup_type: Annotated[str | None, Field(description="Such as breakout or pullback.")] = None,
    setup_grade: str | None = None,
    reason_detail: str | None = None,
    thesis_at_skip: str | None = None,
) -> Logged:
    """Log a setup that the user considered and did not trade. It is scored when its window ends.

    A skip is never edited. The same one again changes nothing, and a different one for the same
    ticker and date is refused.
    """
    amount, basis = price_fields(price, split_adjusted)
    draft = SkipDraft(
        ticker,
        reason,
        amount,
        date,
        window_days,
        side,
        basis,
        setup_type=setup_type,
        setup_grade=setup_grade,
        other_fields={"reason_detail": reason_detail, "thesis_at_skip": thesis_at_skip},
    )
    skip, new = records.add_skip(home, draft)
    return Logged(new=new, summary=logged_text(skip, new), skip=plain(skip))


def list_counterfactuals(
    home: Home,
    since: Since = None,
    reason: str | None = None,
    outcome_class: Annotated[str | None, Field(description=", ".join(CLASSES))] = None,
    status: Annotated[str | None, Field(description=", ".join(STATUSES))] = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> Page:
    """Skips, newest first, with what each stock did. Only the status `scored` is final.

    Moves are the stock's, in percent; the class is from the side of the trade not taken. For
    averages use skip_scorecard, which knows what chance alone would give.
    """
    from aftercast.skips.results import counterfactuals

    rows = counterfactuals(home, since, reason, outcome_class, status)
    return frame_page(rows.iloc[::-1], COUNTERFACTUALS, offset, limit)


def skip_scorecard(
    home: Home,
    by: Grouping = "reason",
    since: Since = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
    where: Annotated[
        dict[str, FieldValue | list[FieldValue]] | None,
        Field(description='Only skips with these values, in any field: {"grade": ["A", "B"]}.'),
    ] = None,
    history: Annotated[
        bool, Field(description="The rows for each Friday, oldest first, with `as_of`.")
    ] = False,
) -> ScorecardPage:
    """Which reasons for skipping cost the user money, and whether that is more than luck.

    Rates run from 0 to 1, and moves are in percent. Only `verdict` says what a mean amounts to.
    """
    from aftercast.skips.scorecard.slices import conditions_of, find_slice
    from aftercast.skips.scorecard.tally import scorecard
    from aftercast.skips.scorecard.text import HOW_TO_READ, doubtful_text

    chosen = find_slice(home, conditions_of(where), since)
    card, notes = scorecard(home, by, chosen, history), [HOW_TO_READ, *chosen.cautions]
    if not history and (doubtful := card["doubtful"].sum()):
        notes.append(doubtful_text(doubtful))
    groups = frame_page(card, SCORECARD_HISTORY if history else SCORECARD, offset, limit)
    return ScorecardPage(how_to_read=" ".join(notes), groups=groups)


def explain_skip(
    home: Home,
    skip: Annotated[str, Field(description="A skip_id such as NVDA-2024-10-01, or a ticker.")],
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> Explained:
    """Where a skip's result came from: the record, the bars, the arithmetic and the rule."""
    from aftercast.skips import explain

    return explained(explain.explain_skip(home, records.find_skip(home, skip)), offset, limit)


READS = (list_counterfactuals, skip_scorecard, explain_skip)
WRITES = (log_skip,)
