"""`prices`: the stored bars, and what happened to a symbol's shares."""

from datetime import date
from typing import Annotated

import typer

from aftercast.errors import InputError, UsageError
from aftercast_cli.common import FormatOption, as_date, command_group, date_option, open_home
from aftercast_cli.output import Format, emit, say, warn
from aftercast_cli.prices_import import import_prices
from aftercast_cli.skip_corrections import warn_of_new_prices

app = command_group("Import, inspect and correct prices.")
events = command_group("Say what a step in the prices was.")

app.command("import")(import_prices)
app.add_typer(events, name="event")

SymbolArgument = Annotated[str, typer.Argument(help="Such as NVDA, REL.L or BTC-USD.")]


@app.command()
def show(
    ctx: typer.Context,
    symbol: SymbolArgument,
    since: Annotated[date | None, date_option(help="Only bars from this date on.")] = None,
    hourly: Annotated[bool, typer.Option("--hourly", help="Hourly bars, not daily.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show a symbol's bars as they traded: daily ones, or hourly if it has no others."""
    from aftercast.clock import format_time
    from aftercast.market.results import SHOWN_FIELDS, known_instrument, shown_bars
    from aftercast.market.symbols import normalise
    from aftercast.market.warnings import suspect_notes

    home = open_home(ctx)
    instrument_id, symbol = known_instrument(home, symbol), normalise(symbol, home.settings)
    bars = shown_bars(home, instrument_id, since, hourly)
    span = f"{f'from {since} ' if since else ''}up to {format_time(home.now())}"
    empty = f"{symbol} has no {'hourly ' * hourly}bars {span}. `aftercast prices import` adds some."
    filled = [name for name in SHOWN_FIELDS[:-1] if any(bar[name] is not None for bar in bars)]
    emit(bars, output, columns=filled or SHOWN_FIELDS, empty=empty)
    if output is Format.TABLE and not hourly:
        warn(*suspect_notes(home, [symbol], since))


@events.command("add")
def add_event(
    ctx: typer.Context,
    symbol: SymbolArgument,
    day: Annotated[
        date, typer.Argument(parser=as_date, metavar="DATE", help="The first day at the new price.")
    ],
    split: Annotated[
        str | None, typer.Option(help="New shares per old: 4, 3:2 or 1:10. 1 means no split.")
    ] = None,
    spinoff: Annotated[
        float | None, typer.Option(help="The value per share of a spin-off or other payout.")
    ] = None,
    dividend: Annotated[
        float | None,
        typer.Option(help="The dividend per share, in place of a listed one. 0 means none."),
    ] = None,
    real_move: Annotated[bool, typer.Option("--real-move", help="The price did move so.")] = False,
) -> None:
    """Record a split, a payout or a real move. It replaces what you said of that day before."""
    from aftercast.market.events import add_event
    from aftercast.market.results import nothing_stored, prices
    from aftercast.market.symbols import normalise
    from aftercast.market.warnings import check_payout, suspect_notes

    if [split is not None, spinoff is not None, dividend is not None, real_move].count(True) != 1:
        raise UsageError("Say what it was: --split, --spinoff, --dividend or --real-move.")
    home = open_home(ctx)
    spelled = normalise(symbol, home.settings)
    if split is not None:
        ratio = _ratio(split)
        instrument_id = add_event(home, symbol, day, "split", ratio)
        what = "no split" if ratio == 1 else f"a split of {ratio:g} new shares per old"
    elif spinoff is not None:
        check_payout(home, spelled, day, spinoff)
        instrument_id = add_event(home, symbol, day, "spinoff", spinoff)
        what = f"a spin-off worth {spinoff:g} a share"
    elif dividend is not None:
        check_payout(home, spelled, day, dividend)
        instrument_id = add_event(home, symbol, day, "dividend", dividend)
        what = f"a dividend of {dividend:g} a share" if dividend else "no dividend"
    else:
        instrument_id, what = add_event(home, symbol, day, "real_move"), "a real move"
    say(f"Recorded for {spelled} on {day}: {what}.")
    say("The next run uses it.")
    warn_of_new_prices(home)
    if prices(home, [instrument_id]).empty:
        warn(nothing_stored(home, spelled))
    warn(*suspect_notes(home, [spelled], day))


@app.command()
def rename(
    ctx: typer.Context,
    old: Annotated[str, typer.Argument(help="The symbol that it had.")],
    new: Annotated[str, typer.Argument(help="The symbol that it has now.")],
    day: Annotated[
        date | None, date_option("--date", help="The first day as NEW. Default: tomorrow.")
    ] = None,
) -> None:
    """Follow a ticker's change of name, such as FB to META."""
    from aftercast.market.renaming import rename

    say(rename(open_home(ctx), old, new, day))


def _ratio(text: str) -> float:
    from aftercast.intake.numbers import split_ratio

    try:
        return split_ratio(text) or float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a split. Write it like 4, 3:2 or 1:10.") from None
