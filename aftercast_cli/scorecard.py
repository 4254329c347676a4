"""`skip scorecard`: which reasons for skipping cost money."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from aftercast.skips.scorecard_schema import SCORECARD, TOO_EARLY, UNSCORED, Grouping
from aftercast.wording import shortened, signed_pct
from aftercast_cli.common import FormatOption, date_option, open_home
from aftercast_cli.layout import text_table
from aftercast_cli.output import Format, emit, say, warn

if TYPE_CHECKING:
    import pandas as pd

MOST_NOTES = 12
_ALSO_CALLED = {"setup": "setup-type", "setup-grade": "grade"}


def _grouping(text: str) -> str:
    name = text.strip().lower().replace("_", "-").replace(" ", "-")
    name = _ALSO_CALLED.get(name, name)
    if name not in get_args(Grouping):
        raise typer.BadParameter(f"{text!r} is not one of {', '.join(get_args(Grouping))}.")
    return name


def scorecard(
    ctx: typer.Context,
    by: Annotated[
        str,
        typer.Option(parser=_grouping, metavar="WHAT", help="reason, setup-type, grade or month."),
    ] = "reason",
    since: Annotated[date | None, date_option(help="Only skips from this date on.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show which reasons for skipping cost you, and whether that is more than luck."""
    from aftercast.skips import scorecard as cards
    from aftercast.skips.scorecard_text import NO_SKIPS

    card = cards.scorecard(open_home(ctx), cast("Grouping", by), since)
    if output is not Format.TABLE:
        emit(card, output, SCORECARD)
    elif card.empty:
        warn(f"There are no skips from {since} on." if since else NO_SKIPS)
    else:
        _show(card, by.replace("-", " "))


def _show(card: "pd.DataFrame", heading: str) -> None:
    """Two tables, since one would not fit a terminal: what happened, and what it amounts to."""
    from aftercast.skips import scorecard_text as words

    rows: list[Any] = list(card.itertuples())
    counts = ["scored", *(status for status in UNSCORED if card[status].any())]
    headings = {"group": heading} | {name: name for name in counts} | words.CLASS_WORDS
    say(text_table([row._asdict() for row in rows], headings))
    figures = [
        {
            heading: row.group,
            "missed (95%)": words.rate_text(row, "missed_rate"),
            "dodged (95%)": words.rate_text(row, "dodged_rate"),
            "mean": signed_pct(row.mean_move_pct).rjust(6),
            "median": signed_pct(row.median_move_pct).rjust(6),
            "vs benchmark": f"{signed_pct(row.mean_excess_pct):>6}"
            + (f" ({span})" if (span := words.interval_text(row)) else ""),
            "verdict": row.verdict,
        }
        for row in rows
    ]
    say(f"\n{text_table(figures, {name: name for name in figures[0]})}\n")
    # The table already says enough about a row that has its interval and no verdict.
    noted = [r for r in rows if r.verdict != TOO_EARLY or words.lacks_something(r)]
    for row in noted[:MOST_NOTES]:
        say(f"{shortened(row.group, 40)}: {row.why}")
    if len(noted) > MOST_NOTES:
        say(f"{len(noted) - MOST_NOTES:,} more notes are in `why`, with --format csv.")
    say(words.HOW_TO_READ)
