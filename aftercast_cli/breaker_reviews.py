"""`breaker review`, `override`, `rescore` and `history`: what was found, and what was done."""

from datetime import date
from typing import Annotated

import typer

from aftercast.errors import UsageError
from aftercast.wording import counted
from aftercast_cli.common import (
    FormatOption,
    YesOption,
    confirm,
    date_option,
    in_place_of,
    open_home,
)
from aftercast_cli.limits import LimitOption, newest
from aftercast_cli.output import Format, emit, say, warn
from aftercast_cli.thesis import Ticker

AnyTicker = Annotated[str | None, typer.Argument(metavar="[TICKER]", help="Only this holding.")]
BreakerId = Annotated[str, typer.Argument(metavar="ID", help="As `breaker list` shows it.")]


def review(
    ctx: typer.Context,
    ticker: Ticker,
    id: BreakerId,
    status: Annotated[
        str, typer.Option(help="OK, WATCHING or TRIGGERED. Not needed with --value.")
    ],
    value: Annotated[
        str | None,
        typer.Option(
            metavar="FIGURE",
            help="The figure that you found, such as 108% or 1.2B. The status follows from it.",
            **in_place_of(status=""),
        ),
    ] = None,
    note: Annotated[str, typer.Option(help="What you found.")] = "",
    by: Annotated[str, typer.Option(metavar="NAME", help="Who reviewed it.")] = "user",
    on: Annotated[date | None, date_option("--date", help="When. Default: today.")] = None,
) -> None:
    """Record how a manual breaker stands: the value that you found, or a status."""
    from aftercast.breakers.records.saving import review_breaker

    say(*review_breaker(open_home(ctx), ticker, id, status, note, by, on, value).sentences())


def override(
    ctx: typer.Context,
    ticker: Ticker,
    id: BreakerId,
    rationale: Annotated[str, typer.Option("--rationale", "--reason", help="Why you hold anyway.")],
    on: Annotated[date | None, date_option("--date", help="When. Default: now.")] = None,
) -> None:
    """Log that a breaker is triggered and you hold anyway. The decision is graded later."""
    from aftercast.breakers.evaluation.overrides import override_breaker

    days = override_breaker(open_home(ctx), ticker, id, rationale, on)
    say(f"Logged. It is graded on {' and '.join(map(str, days))}, by the move since.")
    say("`aftercast breaker history --overrides` shows the grades.")


def rescore(ctx: typer.Context, ticker: Ticker, yes: YesOption = False) -> None:
    """Grade again those overrides whose final grade a run found at odds with today's prices."""
    from aftercast.breakers.evaluation.override_grades import reopen_revised
    from aftercast.breakers.records.holdings import read_holdings

    home = open_home(ctx)
    (holding,) = read_holdings(home, ticker).values()
    confirm(f"Replace the revised grades of {holding.ticker}'s overrides?", yes)
    if count := reopen_revised(home, holding):
        say(f"The next `aftercast run` replaces {counted(count, 'grade')}.")
    else:
        say(f"No run has found a grade of {holding.ticker}'s overrides to be revised.")


def history(
    ctx: typer.Context,
    ticker: AnyTicker = None,
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Only this breaker.")] = None,
    since: Annotated[
        date | None, date_option("--since", help="Only rows from this date on.")
    ] = None,
    reviews: Annotated[
        bool, typer.Option("--reviews", help="Show manual breakers' reviews instead.")
    ] = False,
    overrides: Annotated[
        bool, typer.Option("--overrides", help="Show overrides and their grades instead.")
    ] = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show each automatic breaker's value, streak and status by day, or a manual one's figures."""
    if reviews and overrides:
        raise UsageError("Give --reviews or --overrides, not both.")
    from aftercast.breakers import results, schemas

    home = open_home(ctx)
    if overrides:
        columns = {name: name for name in ("date", "ticker", "breaker_id", "days", "status")}
        columns |= {"end_move_pct": "move", "verdict": "verdict", "rationale": "rationale"}
        with newest(results.overrides(home, ticker, id, since), limit, output, "date") as found:
            rows, table = results.with_one_value(found, schemas.OVERRIDES)
            emit(rows, output, table, columns, "No overrides yet.")
        return
    reviewed = results.reviews(home, ticker, id, since)
    if not reviews:
        found, has_figures = results.history(home, ticker, id, since), reviewed["figure"].count()
        if len(found) or not has_figures:
            with newest(found, limit, output, "date") as latest:
                rows, table = results.with_one_value(latest, schemas.HISTORY)
                emit(rows, output, table, empty="No history yet. `aftercast run` makes it.")
            warn(*(["--reviews shows the figures of manual breakers."] if has_figures else []))
            return
    shown = ("date", "ticker", "breaker_id", "figure", "status", "set_by", "note")
    with newest(reviewed, limit, output, "date") as latest:
        emit(latest, output, schemas.REVIEWS, shown, "No reviews yet.")
