"""Tools for tidying the skip journal."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from aftercast.home import Home
from aftercast.plain import plain
from aftercast.skips import editing, reasons, records
from aftercast.skips.entry import own_only
from aftercast_cli.mcp_server.replies import PAGE_ROWS, Limit, Offset, Page, Row, page
from aftercast_cli.mcp_server.skips import FieldValue, Window


class EditedSkip(BaseModel):
    summary: str = Field(description="What changed, and what follows from it.")
    skip: Row


class Regrouped(BaseModel):
    summary: str


def edit_skip(
    home: Home,
    skip: Annotated[str, Field(description="A skip_id such as NVDA-2024-10-01, or a ticker.")],
    reason: str | None = None,
    price: Annotated[float, Field(strict=True)] | Literal["close"] | None = None,
    date: Annotated[str | None, Field(description="The corrected date.")] = None,
    window_days: Window = None,
    side: Literal["long", "short"] | None = None,
    setup_type: str | None = None,
    setup_grade: str | None = None,
    fields: Annotated[
        dict[str, FieldValue] | None,
        Field(description="stop, target, entry, size, or any of the user's own. Null clears one."),
    ] = None,
    add_tags: list[str] | None = None,
    remove_tags: list[str] | None = None,
    why: Annotated[str | None, Field(description="Why it changes, for its history.")] = None,
) -> EditedSkip:
    """Change a skip, only as the user asked. It keeps its id, and explain_skip shows its history.

    A new label changes no grade. A new price, date, window or side is graded again by the next
    run. A label changed after the result was known is counted as such in the scorecard.
    """
    skip_id = records.find_skip(home, skip)
    edit = editing.SkipEdit(
        reason=reason,
        price=price,
        date=date,
        window=window_days,
        side=side,
        setup_type=setup_type,
        setup_grade=setup_grade,
        fields={name: "" if v is None else v for name, v in own_only(fields or {}).items()},
        add_tags=add_tags or (),
        remove_tags=remove_tags or (),
    )
    summary = str(editing.edit_skip(home, skip_id, edit, why))
    return EditedSkip(summary=summary, skip=plain(records.list_skips(home, [skip_id])[0]))


def list_skip_reasons(home: Home, offset: Offset = 0, limit: Limit = PAGE_ROWS) -> Page:
    """The user's reasons for skipping, commonest first. Reuse one when logging a skip.

    `similar_to` names a reason that this one may be another spelling of.
    """
    return page(reasons.list_reasons(home), offset, limit)


def merge_skip_reasons(home: Home, merge: list[str], into: str) -> Regrouped:
    """Count the reasons in `merge` as `into`, which may be a new name. No record changes."""
    return Regrouped(summary=reasons.merge_reasons(home, merge, into))


def split_skip_reason(home: Home, reason: str) -> Regrouped:
    """Take a reason out of its merge or, given the name that others were merged into, undo it."""
    return Regrouped(summary=reasons.split_reason(home, reason))


READS = (list_skip_reasons,)
WRITES = (edit_skip, merge_skip_reasons, split_skip_reason)
