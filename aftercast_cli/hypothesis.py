"""`hypothesis`: from a sentence to a verdict."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from aftercast.errors import AftercastError, UsageError
from aftercast_cli.common import (
    FormatOption,
    YesOption,
    command_group,
    confirm,
    date_option,
    open_home,
    progress_bar,
)
from aftercast_cli.limits import LimitOption, newest
from aftercast_cli.output import Format, emit, say, warn

if TYPE_CHECKING:
    from aftercast.home import Home
    from pipelines.operations.hypotheses import Proposal

app = command_group(
    "Test hunches about stocks, indexes and coins: backtested at once, then watched."
)


Direction = Literal["rises", "falls", "moves"]
Source = Literal["coingecko", "binance", "file"]
Phase = Literal["backtest", "live"]
Number = Annotated[
    int | None, typer.Argument(metavar="[ID]", help="As `hypothesis status` shows it.")
]
Since = Annotated[
    date | None,
    date_option(help="Where the backtest starts. Default: ten years ago; for coins alone, one."),
]
SourceOption = Annotated[Source | None, typer.Option(help="Where coins' hourly prices come from.")]
CoinOption = Annotated[
    list[str] | None,
    typer.Option(metavar="SYMBOL=ID", help="Which of CoinGecko's coins a symbol means."),
]
PhaseOption = Annotated[Phase | None, typer.Option(help="Only this phase.")]
Reason = Annotated[str | None, typer.Option(help="Why, for the record.")]

_EVENT_COLUMNS = {
    "hypothesis_id": "id",
    "phase": "phase",
    "triggered_at": "triggered",
    "trigger_move_pct": "trigger",
    "entry_price": "entry",
    "exit_price": "exit",
    "outcome_move_pct": "outcome",
    "result": "result",
}


def _part(metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"Instead of TEXT: {help_text}")


@app.command()
def add(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(help="The hypothesis, in quotes.")] = None,
    since: Since = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how it is read.")] = False,
    source: SourceOption = None,
    coin: CoinOption = None,
    trigger: Annotated[str | None, _part("SYMBOL", "the symbol to watch.")] = None,
    trigger_direction: Annotated[Direction | None, _part("WAY", "rises, falls or moves.")] = None,
    trigger_pct: Annotated[float | None, _part("N", "by more than this percentage.")] = None,
    lookback: Annotated[str | None, _part("SPAN", "over this long, like 24h or 2d.")] = None,
    outcome: Annotated[str | None, _part("SYMBOL", "the one that should follow.")] = None,
    outcome_direction: Annotated[Direction | None, _part("WAY", "rises, falls or moves.")] = None,
    outcome_pct: Annotated[float | None, _part("N", "by more than this. Default: 0.")] = None,
    horizon: Annotated[str | None, _part("SPAN", "this long after the trigger.")] = None,
    any_point: Annotated[
        bool, typer.Option("--any-point", help="Instead of TEXT: any price on the way counts.")
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Register a hypothesis, and backtest it.

    For example: "when SPY drops more than 2% in a day, it rises within a week"
    """
    from aftercast.hypotheses.sentences.flags import as_fields
    from pipelines.operations.backtests import add_hypothesis
    from pipelines.operations.hypotheses import propose_hypothesis

    required = {
        "trigger": trigger,
        "trigger_direction": trigger_direction,
        "trigger_pct": trigger_pct,
        "lookback": lookback,
        "outcome": outcome,
        "outcome_direction": outcome_direction,
        "horizon": horizon,
    }
    sentence = _sentence(text, required, outcome_pct, any_point)
    home = open_home(ctx)
    proposal = propose_hypothesis(home, sentence, since, source, _coins(coin))
    tell = say if output is Format.TABLE else warn
    tell(*proposal.lines())
    if dry_run:
        if output is not Format.TABLE:
            emit([as_fields(proposal.reading.text, proposal.reading.theory)], output)
        return
    _warn_of_a_slow_feed(home, proposal)
    with progress_bar() as listener:
        registration = add_hypothesis(home, proposal, listener, ctx.obj.verbose)
    tell(*registration.lines(home))
    if output is not Format.TABLE:
        status(ctx, registration.record.hypothesis_id, output=output)
    if registration.failures:
        raise AftercastError("\n".join(registration.failures))


@app.command("try")
def try_(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="The hypothesis, in quotes.")],
    since: Since = None,
    source: SourceOption = None,
    coin: CoinOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Backtest a hypothesis without registering it. It still counts as tried."""
    from pipelines.operations.hypotheses import propose_hypothesis
    from pipelines.operations.tries import try_hypothesis

    home = open_home(ctx)
    proposal = propose_hypothesis(home, text, since, source, _coins(coin))
    tell = say if output is Format.TABLE else warn
    tell(*proposal.lines())
    _warn_of_a_slow_feed(home, proposal)
    tried = try_hypothesis(home, proposal)
    tell(*tried.lines)
    if output is not Format.TABLE:
        emit([tried.status], output)


@app.command()
def show(
    ctx: typer.Context,
    number: Number = None,
    phase: PhaseOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show the path after a hypothesis's trigger, its result by year, and nearby settings."""
    from aftercast.hypotheses import studies
    from aftercast.hypotheses.records import PHASES
    from aftercast.hypotheses.schemas import STUDY
    from pipelines.operations.hypotheses import pick_hypothesis

    home = open_home(ctx)
    which = pick_hypothesis(home, number).hypothesis_id, [phase] if phase else PHASES
    if output is Format.TABLE:
        say(studies.study_report(home, *which))
    else:
        emit(studies.study_table(home, *which), output, STUDY)


@app.command()
def status(
    ctx: typer.Context,
    number: Number = None,
    include_archived: Annotated[
        bool, typer.Option("--all", help="Include archived hypotheses.")
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show each hypothesis's tally, base rate, moves and verdict, live and in the backtest."""
    from aftercast.hypotheses import results
    from aftercast.hypotheses.schemas import STATUS

    home = open_home(ctx)
    if output is Format.TABLE:
        say(results.status_report(home, number, include_archived=include_archived))
    else:
        emit(results.status(home, number, include_archived=include_archived), output, STATUS)


@app.command()
def events(
    ctx: typer.Context,
    number: Number = None,
    phase: PhaseOption = None,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show each time a trigger held, and what followed."""
    from aftercast.hypotheses import results
    from aftercast.hypotheses.schemas import EVENTS

    rows = results.events(open_home(ctx), number, phase)
    empty = "No events. `aftercast hypothesis status` says whether prices are missing."
    with newest(rows, limit, output, "triggered_at") as shown:
        emit(shown, output, EVENTS, _EVENT_COLUMNS, empty)


@app.command()
def reset(
    ctx: typer.Context, number: Number = None, reason: Reason = None, yes: YesOption = False
) -> None:
    """Stop testing a hypothesis, and archive it with its log."""
    from pipelines.operations.hypotheses import pick_hypothesis, reset_hypothesis

    home = open_home(ctx)
    record = pick_hypothesis(home, number)
    confirm(f"Archive hypothesis {record.hypothesis_id} ({record.text})?", yes)
    say(reset_hypothesis(home, record.hypothesis_id, reason))


@app.command()
def void(
    ctx: typer.Context, number: Number = None, reason: Reason = None, yes: YesOption = False
) -> None:
    """Withdraw a mistyped hypothesis. Possible until its first live event settles."""
    from pipelines.operations.backtests import void_hypothesis
    from pipelines.operations.hypotheses import pick_hypothesis

    home = open_home(ctx)
    record = pick_hypothesis(home, number)
    confirm(f"Void hypothesis {record.hypothesis_id} ({record.text})?", yes)
    say(void_hypothesis(home, record.hypothesis_id, reason))


def _sentence(
    text: str | None, required: dict[str, Any], outcome_pct: float | None, any_point: bool
) -> str:
    from aftercast.hypotheses.sentences.flags import compose_sentence
    from aftercast.hypotheses.theory import EXAMPLE

    missing = [f"--{name.replace('_', '-')}" for name, value in required.items() if value is None]
    in_parts = len(missing) < len(required) or outcome_pct is not None or any_point
    if in_parts == (text is not None):
        raise UsageError(f'Give the hypothesis either as flags or as a sentence: "{EXAMPLE}"')
    if text is not None:
        return text
    if missing:
        raise UsageError(f"A hypothesis given as flags also needs {', '.join(missing)}.")
    return compose_sentence(**required, outcome_pct=outcome_pct, any_point=any_point)


def _warn_of_a_slow_feed(home: "Home", proposal: "Proposal") -> None:
    feed = proposal.feed or home.settings.hypotheses.feed
    if feed == "coingecko" and not (home.offline or proposal.reading.theory.daily):
        from resources.feeds.coingecko import slow_fetch_notice

        if notice := slow_fetch_notice(home):
            warn(notice)


def _coins(written: list[str] | None) -> dict[str, str]:
    pairs = [choice.partition("=") for choice in written or ()]
    if not all(symbol and coin_id for symbol, _, coin_id in pairs):
        raise UsageError("--coin takes a symbol and its CoinGecko id, like --coin UNI=uniswap.")
    return {symbol.strip(): coin_id.strip().lower() for symbol, _, coin_id in pairs}
