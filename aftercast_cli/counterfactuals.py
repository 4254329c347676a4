"""`counterfactuals`: every skip, with what became of it."""

import json
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from aftercast.errors import UsageError
from aftercast.wording import first_few
from aftercast_cli.common import FormatOption, date_option, open_home
from aftercast_cli.output import Format, emit, warn
from aftercast_cli.skip_corrections import warn_of_revisions

if TYPE_CHECKING:
    import pandas as pd


_COLUMNS = {
    "skip_id": "skip",
    "side": "side",
    "expiry": "expiry",
    "end_move_pct": "move",
    "excess_move_pct": "excess",
    "result": "result",
    "skip_reason": "reason",
}
MOST_DETAILS = 10


def counterfactuals(
    ctx: typer.Context,
    since: Annotated[date | None, date_option(help="Only skips from this date on.")] = None,
    reason: Annotated[str | None, typer.Option(help="Only this reason.")] = None,
    outcome_class: Annotated[
        str | None, typer.Option("--class", help="Only this class, such as missed_winner.")
    ] = None,
    status: Annotated[str | None, typer.Option(help="Only this status, such as pending.")] = None,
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
    if output is not Format.TABLE:
        emit(rows, output, COUNTERFACTUALS)
    elif len(rows):
        _show(rows)
        warn_of_revisions(home, rows["skip_id"])
    elif (everything := results.counterfactuals(home)).empty:
        warn("No skips yet. Log one with `aftercast skip add`.")
    else:
        reasons = first_few(list(everything["skip_reason"].value_counts().index), 8)
        known = f" The reasons are {reasons}." if reason else ""
        warn(f"No skip fits, out of {len(everything):,}.{known}")


def _show(rows: "pd.DataFrame") -> None:
    """Print each skip with its class if final and else its status, then why any is not scored."""
    from aftercast.skips.schemas import COUNTERFACTUALS

    result = rows["outcome_class"].where(rows["status"] == "scored", rows["status"])
    result = result.mask(rows["price_doubtful"], result + " (doubtful price)")
    all_long = (rows["side"] == "long").all()
    columns = {name: word for name, word in _COLUMNS.items() if name != "side" or not all_long}
    emit(rows.assign(result=result), Format.TABLE, COUNTERFACTUALS, columns)
    causes = rows.groupby("detail", sort=False)["skip_id"].agg(list)
    for detail, skip_ids in causes.tail(MOST_DETAILS).items():
        warn(f"{first_few(skip_ids, 3)}: {detail}.")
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
