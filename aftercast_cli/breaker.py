"""`breaker`: the conditions under which a thesis no longer holds."""

import shlex
import sys
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercast.errors import UsageError
from aftercast_cli.breaker_reviews import AnyTicker, BreakerId, history, override, rescore, review
from aftercast_cli.common import (
    FormatOption,
    YesOption,
    command_group,
    confirm,
    date_option,
    in_place_of,
    open_home,
)
from aftercast_cli.limits import LimitOption, first
from aftercast_cli.output import Format, emit, say, warn
from aftercast_cli.thesis import Ticker

if TYPE_CHECKING:
    from aftercast.breakers.evaluation.latest_status import BreakerStatus

app = command_group("Decide what would prove you wrong, and have it watched.")

Whose = Annotated[
    str, typer.Argument(metavar="TICKER", help="The holding's symbol. Not with --all or --pillar.")
]
_ALL, _PILLAR = "For every open holding.", "For every open holding in this pillar."
_NOT_BOTH = "Give a ticker, or --all or --pillar, not both."
_INTERRUPTED = 130


@app.command("set")
def set_(ctx: typer.Context, ticker: Ticker) -> None:
    """Write a holding's breakers in a conversation. Nothing is saved until you say yes."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(
            "`breaker set` is a conversation, and needs a terminal. In a script, use "
            "`aftercast breaker add TICKER --metric rsi --operator '<' --threshold 30`."
        )
    try:
        from aftercast.breakers.records.saving import save_breakers
        from aftercast_cli.interview.conversation import Conversation
        from pipelines.operations.breakers import propose_breakers

        home = open_home(ctx)
        warn("Reading the thesis and its prices…")
        briefing = propose_breakers(home, ticker)
        warn(*briefing.warnings)
        plan = Conversation(home, briefing).approved_plan()
    except (KeyboardInterrupt, EOFError):
        say("\nNothing was saved.")
        raise typer.Exit(_INTERRUPTED) from None
    if plan is None:
        say("Nothing was saved.")
        return
    save_breakers(home, plan)
    say("Saved. `aftercast run` evaluates the automatic ones; `aftercast breaker list` shows all.")


@app.command()
def add(
    ctx: typer.Context,
    ticker: Whose,
    metric: Annotated[
        str,
        typer.Option(
            help="price, drawdown, relative return, vs 200dma, vs cost, revenue growth, gross, "
            "operating or net margin, rsi, dcfFairValueGapPct, trendState, momentumPercentile or "
            "pillarAvgScore, which are watched for you; or any name, for one that you review"
            " yourself."
        ),
    ],
    operator: Annotated[str, typer.Option(help="below, above, or in quotes < <= > >= == in.")],
    threshold: Annotated[str, typer.Option(help="A number or a state; for `in`, a list: A,B.")],
    horizon: Annotated[
        str | None, typer.Option(help="How long: 5, 2 weeks, 3 quarters. If manual, any text.")
    ] = None,
    id: Annotated[
        str | None, typer.Option(help="Its name. An existing one changes that breaker.")
    ] = None,
    note: Annotated[str | None, typer.Option(help="Why this would prove you wrong.")] = None,
    type: Annotated[
        str | None, typer.Option(metavar="auto|manual", help="Default: as its metric implies.")
    ] = None,
    cadence: Annotated[
        int | None, typer.Option(metavar="DAYS", help="How often a manual one is reviewed.")
    ] = None,
    status: Annotated[
        str | None, typer.Option(help="How a manual one stands. Default: UNKNOWN.")
    ] = None,
    since: Annotated[
        date | None, date_option("--since", help="Watch it from this day. Default: today.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help=_ALL, **in_place_of(ticker="*"))] = False,
    pillar: Annotated[
        str | None, typer.Option(metavar="NAME", help=_PILLAR, **in_place_of(ticker="*"))
    ] = None,
) -> None:
    """Add or change one breaker, without questions, for a holding, a pillar or all holdings."""
    from aftercast.breakers.records.cautions import cautions
    from aftercast.breakers.records.saving import add_breaker
    from aftercast.breakers.rules.sentences import AUTOMATIC_METRICS, NOT_WATCHED, describe

    fields: dict[str, Any] = {"metric": metric, "operator": operator, "threshold": threshold}
    fields |= {"horizon": horizon, "id": id, "note": note, "type": type}
    fields |= {"review_cadence_days": cadence}
    if ticker == "*":
        from aftercast_cli.breaker_many import add_to_many

        add_to_many(open_home(ctx), pillar, since, status, fields)
        return
    if every or pillar is not None:
        raise UsageError(_NOT_BOTH)
    breaker, saved = add_breaker(open_home(ctx), ticker, since, status, **fields)
    say(f"{saved.holding.ticker}: {', '.join(saved.changed) or f'{breaker.id} is unchanged'}.")
    say(describe(breaker))
    if not breaker.automatic:
        say(NOT_WATCHED)
        if not saved.holding.reviews_of(breaker.id):
            review = f"aftercast breaker review {shlex.join([saved.holding.ticker, breaker.id])}"
            say(f"It is UNKNOWN until you run `{review}` with --value or --status.")
        say(AUTOMATIC_METRICS)
    warn(*cautions(saved.home, saved.holding, breaker))


@app.command("list")
def list_(
    ctx: typer.Context,
    ticker: AnyTicker = None,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show how each breaker stands: triggered ones first, by the holding's weight."""
    from aftercast.breakers.evaluation.latest_status import breaker_statuses

    standings = breaker_statuses(open_home(ctx), ticker)
    rows = [_for_reading(s) if output is Format.TABLE else s.fields for s in standings]
    columns = ("ticker", "breaker", "status", "streak", "value", "condition", "remarks")
    empty = "No breakers yet. Try `aftercast breaker set TICKER`."
    with first(rows, limit, output) as shown:
        emit(shown, output, columns=columns, empty=empty)


@app.command()
def remove(
    ctx: typer.Context,
    ticker: Whose,
    id: BreakerId,
    yes: YesOption = False,
    every: Annotated[bool, typer.Option("--all", help=_ALL, **in_place_of(id=""))] = False,
    pillar: Annotated[
        str | None, typer.Option(metavar="NAME", help=_PILLAR, **in_place_of(id=""))
    ] = None,
) -> None:
    """Stop watching a breaker. Its history stays. For many holdings: `remove --all ID`."""
    from aftercast.breakers.records.holdings import read_holdings
    from aftercast.breakers.records.saving import remove_breaker
    from aftercast.breakers.rules.sentences import condition

    home = open_home(ctx)
    if every or pillar is not None or ticker == "*":
        from aftercast_cli.breaker_many import remove_from_many

        if id and ticker != "*":
            raise UsageError(_NOT_BOTH)
        # Without a ticker, the id is the first argument.
        remove_from_many(home, pillar, id or ticker, yes)
        return
    (holding,) = read_holdings(home, ticker).values()
    confirm(f"Remove {holding.ticker} {id} ({condition(holding.require_breaker(id))})?", yes)
    remove_breaker(home, ticker, id)
    say(f"{holding.ticker}: removed {id}. Its history stays.")


for command in (history, review, override, rescore):
    app.command()(command)


def _for_reading(standing: "BreakerStatus") -> dict[str, Any]:
    from aftercast.breakers.rules.sentences import shorthand

    breaker, fields = standing.breaker, standing.fields
    return {
        "ticker": fields["ticker"],
        "breaker": breaker.id,
        "status": standing.status,
        "streak": f"{fields['streak']}/{breaker.days}" if breaker.automatic else None,
        "value": standing.reading,
        "condition": shorthand(breaker),
        "remarks": "; ".join(standing.remarks),
    }
