"""Tools for skips. Like the commands, each imports pandas only when it is called."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from aftercast.home import Home
from aftercast.plain import plain, plain_rows
from aftercast.skips import records
from aftercast.skips.drafts import SkipDraft, read_window
from aftercast.skips.entry import logged_text, own_only, price_fields, typed_fields
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.scorecard.schema import SCORECARD, SCORECARD_HISTORY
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
Day = Annotated[
    str | None,
    Field(description='Like 2024-10-01, or "yesterday". Default: today, where it trades.'),
]
Window = Annotated[
    int | str | None, Field(description='Calendar days until scoring, or like "2w".')
]
Level = Annotated[float | None, Field(strict=True, description="A price of the user's plan.")]
Size = Annotated[float | None, Field(strict=True, description="The plan's number of shares.")]


class Logged(BaseModel):
    new: bool = Field(description="False if exactly this skip was there already.")
    summary: str
    skip: Row


class ScorecardPage(BaseModel):
    how_to_read: str
    groups: Page = Field(description="Those with a verdict first. Pass on each one's `why`.")
    total: Row | None = Field(description="All these skips as one row.")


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
    date: Day = None,
    window_days: Window = None,
    side: Literal["long", "short"] = "long",
    split_adjusted: Annotated[
        bool, Field(description="The price was read off today's split-adjusted chart.")
    ] = False,
    setup_type: Annotated[str | None, Field(description="Such as breakout or pullback.")] = None,
    setup_grade: str | None = None,
    reason_detail: str | None = None,
    thesis_at_skip: str | None = None,
    stop: Level = None,
    target: Level = None,
    entry: Level = None,
    size: Size = None,
    tags: list[str] | None = None,
    fields: Annotated[
        dict[str, FieldValue] | None, Field(description="Any fields of the user's own.")
    ] = None,
) -> Logged:
    """Log a setup that the user considered and did not trade. It is scored when its window ends.

    The same one again changes nothing. A different one with the same ticker, date, side and setup
    type is refused: edit_skip changes a skip.
    """
    amount, basis = price_fields(price, split_adjusted)
    plan = {"stop": stop, "target": target, "entry": entry, "size": size}
    notes = {"reason_detail": reason_detail, "thesis_at_skip": thesis_at_skip, "tags": tags}
    draft = SkipDraft(
        ticker,
        reason,
        amount,
        date,
        read_window(window_days),
        side,
        basis,
        setup_type=setup_type,
        setup_grade=setup_grade,
        other_fields=typed_fields(own_only(fields or {})) | typed_fields(plan | notes),
    )
    skip, new = records.add_skip(home, draft)
    return Logged(new=new, summary=logged_text(skip, new), skip=plain(skip))


def list_counterfactuals(
    home: Home,
    since: Since = None,
    reason: Annotated[str | None, Field(description="A reason, or part of one.")] = None,
    outcome_class: Annotated[str | None, Field(description=", ".join(CLASSES))] = None,
    status: Annotated[str | None, Field(description=", ".join(STATUSES))] = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
    ticker: str | None = None,
    due_since: Annotated[
        dt.date | None, Field(description="Only skips whose window has ended, from this date on.")
    ] = None,
) -> Page:
    """Skips, newest first, with what each stock did. Only the status `scored` is final.

    Moves are the stock's, in percent; the class is from the side of the trade not taken. For
    averages use skip_scorecard, which knows what chance alone would give.
    """
    from aftercast.skips.results import counterfactuals

    rows = counterfactuals(home, since, reason, outcome_class, status, ticker, due_since)
    return frame_page(rows.iloc[::-1], COUNTERFACTUALS, offset, limit)


def skip_scorecard(
    home: Home,
    by: Annotated[
        str, Field(description="reason, setup-type, grade, month, tag, any field, one tag, or all.")
    ] = "reason",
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
    from aftercast.skips.scorecard.cards import read_scorecard
    from aftercast.skips.scorecard.slices import conditions_of, find_slice
    from aftercast.skips.scorecard.text import HOW_TO_READ, doubtful_text

    chosen = find_slice(home, conditions_of(where), since)
    summed = read_scorecard(home, by, chosen)
    notes = [HOW_TO_READ, *chosen.cautions, *summed.groups.cautions]
    if not history:
        notes += summed.notes()
        if doubtful := summed.total["doubtful"].sum():
            notes.append(doubtful_text(doubtful))
    card, table = (summed.history(), SCORECARD_HISTORY) if history else (summed.rows, SCORECARD)
    return ScorecardPage(
        how_to_read=" ".join(dict.fromkeys(notes)),
        groups=frame_page(card, table, offset, limit),
        total=next(iter(plain_rows(summed.total, SCORECARD)), None),
    )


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
