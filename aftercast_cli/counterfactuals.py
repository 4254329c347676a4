"""`counterfactuals`: every skip, with what became of it."""

import json
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercast.errors import UsageError
from aftercast.wording import counted, first_few
from aftercast_cli.common import FormatOption, date_option, open_home
from aftercast_cli.limits import LimitOption, newest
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
    "plan": "plan",
    "skip_reason": "reason",
}
MOST_DETAILS = 10


def counterfactuals(
    ctx: typer.Context,
    ticker: Annotated[str | None, typer.Argument(help="Only this ticker's skips.")] = None,
    since: Annotated[date | None, date_option(help="Only skips from this date on.")] = None,
    due_since: Annotated[
        date | None, date_option(help="Only skips whose window has ended, from this date on.")
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Only this reason, or part of one.")] = None,
    outcome_class: Annotated[
        str | None, typer.Option("--class", help="Only this class, such as missed_winner.")
    ] = None,
    status: Annotated[str | None, typer.Option(help="Only this status, such as pending.")] = None,
    episodes: Annotated[
        bool,
        typer.Option("--episodes", help="Print final results as JSON Lines for Graphiti."),
    ] = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show every skip with its status, and what the stock did."""
    from aftercast.skips import results
    from aftercast.skips.schemas import COUNTERFACTUALS

    if episodes and output is Format.CSV:
        raise UsageError("--episodes prints JSON Lines, so it cannot go with --format csv.")
    home = open_home(ctx)
    rows = results.counterfactuals(home, since, reason, outcome_class, status, ticker, due_since)
    if episodes:
        with newest(rows, limit, Format.JSON) as shown:
            _print_episodes(shown, status or "scored", home.settings.graphiti.group_id)
        return
    if output is not Format.TABLE:
        with newest(rows, limit, output) as shown:
            emit(shown, output, COUNTERFACTUALS)
    elif len(rows):
        with newest(rows, limit, output) as shown:
            _show(shown)
        warn_of_revisions(home, rows["skip_id"])
    elif (everything := results.counterfactuals(home)).empty:
        warn("No skips yet. Log one with `aftercast skip add`.")
    else:
        reasons = first_few(list(everything["skip_reason"].value_counts().index), 8)
        known = f" The reasons are {reasons}." if reason else ""
        warn(f"No skip fits, out of {len(everything):,}.{known}")


def _show(rows: "pd.DataFrame") -> None:
    """Print each skip with its class if final and else its status, then why any is not scored."""
    from aftercast.skips.plans.text import plan_text
    from aftercast.skips.schemas import COUNTERFACTUALS

    result = rows["outcome_class"].where(rows["status"] == "scored", rows["status"])
    result = result.mask(rows["price_doubtful"], result + " (doubtful price)")
    planned: Any = rows[rows["plan_result"].notna()].to_dict("index")
    plans = rows.index.map({row: plan_text(plan, brief=True) for row, plan in planned.items()})
    idle = {"side": (rows["side"] == "long").all(), "plan": not planned}
    columns = {name: word for name, word in _COLUMNS.items() if not idle.get(name)}
    emit(rows.assign(result=result, plan=plans), Format.TABLE, COUNTERFACTUALS, columns)
    details = rows["detail"].fillna("in its plan, " + rows["plan_detail"])
    causes = rows.groupby(details, sort=False)["skip_id"].agg(list)
    for detail, skip_ids in causes.tail(MOST_DETAILS).items():
        warn(f"{first_few(skip_ids, 3)}: {detail}.")
    if len(causes) > MOST_DETAILS:
        warn(
            f"--format csv has {counted(len(causes) - MOST_DETAILS, 'earlier cause')}, in `detail`."
        )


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
