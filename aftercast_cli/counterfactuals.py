"""`counterfactuals`: every skip, with what became of it."""

import json
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from aftercast.errors import UsageError
from aftercast_cli.common import Format, FormatOption, date_option, emit, open_home, warn

if TYPE_CHECKING:
    import pandas as pd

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
    episodes: Annotated[
        bool,
        typer.Option("--episodes", help="Print final results as JSON Lines for Graphiti."),
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show every skip with its status, and what the stock did."""
    from aftercast.skips import results
    from aftercast.skips.schemas import COUNTERFACTUALS

    if episodes and output is Format.CSV:
        raise UsageError("--episodes prints JSON Lines, so it cannot go with --format csv.")
    home = open_home(ctx)
    rows = results.counterfactuals(home, since, reason, outcome_class, status)
    if episodes:
        _print_episodes(rows, status or "scored", home.settings.graphiti.group_id)
        return
    emit(rows, output, COUNTERFACTUALS, _COLUMNS, "No such skips. `aftercast skip add` logs one.")
    if output is Format.TABLE:
        causes = rows.groupby("detail", sort=False)["skip_id"].agg(["first", "size"])
        for detail, first, count in causes.tail(MOST_DETAILS).itertuples():
            warn(f"{first}{f' and {count - 1} more' if count > 1 else ''}: {detail}.")
        if len(causes) > MOST_DETAILS:
            warn(f"{len(causes) - MOST_DETAILS} earlier causes are in `detail`, with --format csv.")


def _print_episodes(rows: "pd.DataFrame", status: str, group_id: str) -> None:
    from aftercast.mirror.shapes import UNDECIDED, episode
    from aftercast.plain import plain_rows
    from aftercast.skips.schemas import COUNTERFACTUALS

    if status in UNDECIDED:
        raise UsageError(f"A skip that is {status} has no result, and so no episode.")
    wanted = rows["status"] == status
    for result in plain_rows(rows[wanted], COUNTERFACTUALS):
        print(json.dumps(episode(result, group_id)))
    if not wanted.all():
        counts = rows.loc[~wanted, "status"].value_counts()
        warn(f"Not final, so left out: {', '.join(f'{n} {name}' for name, n in counts.items())}.")
