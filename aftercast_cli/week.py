"""`week`: the weekly review."""

from typing import TYPE_CHECKING, Annotated

import typer

from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.output import Format, emit, say, text_table

if TYPE_CHECKING:
    from aftercast.weekly import Listing

MOST_ROWS = 30


def week(
    ctx: typer.Context,
    date: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DATE]",
            help="A day of the week: last, yesterday, 2024-10-01. Default: this week, so far.",
        ),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Review a week: what came due, how open skips stand, what changed and what fired."""
    from aftercast.report.week import WEEK_ROWS, review_week
    from aftercast.report.week_text import review_text
    from aftercast.report.which_week import which_week

    home = open_home(ctx)
    review = review_week(home, which_week(" ".join(date or ()), home.now(), home.settings.zone))
    if output is Format.TABLE:
        say(review_text(review, _table_lines))
    else:
        emit(review.rows(), output, WEEK_ROWS)


def _table_lines(listing: "Listing") -> list[str]:
    from aftercast.plain import plain

    rows = [plain(vars(item)) for item in listing.items[:MOST_ROWS]]
    rest = len(listing.items) - len(rows)
    more = [f"…and {rest:,} more: --format csv has them all."] if rest else []
    has_plan = any(row["plan"] for row in rows)
    columns = {name: title for name, title in listing.columns.items() if has_plan or name != "plan"}
    return [text_table(rows, columns), *more]
