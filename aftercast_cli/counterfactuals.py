"""`counterfactuals`: every skip, with what became of it."""

from datetime import date
from typing import Annotated

import typer

from aftercast_cli.common import Format, FormatOption, date_option, emit, open_home, warn

app = typer.Typer()

_COLUMNS = {
    "skip_id": "skip",
    "side": "side",
    "expiry": "expiry",
    "status": "status",
    "end_move_pct": "move",
    "excess_move_pct": "excess",
    "outcome_class": "class",
    "skip_reason": "reason",
}
MOST_DETAILS = 10


@app.command()
def counterfactuals(
    ctx: typer.Context,
    since: Annotated[date | None, date_option(help="Only skips from this date on.")] = None,
    reason: Annotated[str | None, typer.Option(help="Only this reason.")] = None,
    outcome_class: Annotated[str | None, typer.Option("--class", help="Only this class.")] = None,
    status: Annotated[str | None, typer.Option(help="Only this status.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show every skip with its status, and what the stock did."""
    from aftercast.skips import results
    from aftercast.skips.schemas import COUNTERFACTUALS

    rows = results.counterfactuals(open_home(ctx), since, reason, outcome_class, status)
    emit(rows, output, COUNTERFACTUALS, _COLUMNS, "No such skips. `aftercast skip add` logs one.")
    if output is Format.TABLE:
        causes = rows.groupby("detail", sort=False)["skip_id"].agg(["first", "size"])
        for detail, first, count in causes.tail(MOST_DETAILS).itertuples():
            warn(f"{first}{f' and {count - 1} more' if count > 1 else ''}: {detail}.")
        if len(causes) > MOST_DETAILS:
            warn(f"{len(causes) - MOST_DETAILS} earlier causes are in `detail`, with --format csv.")
