"""`prices`: the stored bars, and what happened to a symbol's shares."""

import re
from datetime import date
from typing import Annotated

import typer

from aftercast.errors import InputError, UsageError
from aftercast_cli.common import (
    Format,
    FormatOption,
    as_date,
    command_group,
    date_option,
    emit,
    open_home,
    say,
)
from aftercast_cli.prices_import import import_prices

app = command_group("Import, inspect and correct prices.")
events = command_group("Say what a step in the prices was.")

app.command("import")(import_prices)
app.add_typer(events, name="event")


@app.command()
def show(
    ctx: typer.Context,
    symbol: str,
    since: Annotated[date | None, date_option(help="Only bars from this date on.")] = None,
    hourly: Annotated[bool, typer.Option("--hourly", help="Hourly bars, not daily.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show a symbol's bars as they traded: daily ones, or hourly if it has no others."""
    from aftercast.clock import naive
    from aftercast.market.results import hourly_prices, known_instrument, prices

    home = open_home(ctx)
    instrument_id = known_instrument(home, symbol)
    bars = prices(home, [instrument_id]).drop(columns="symbol")
    if hourly or bars.empty:
        bars = hourly_prices(home, instrument_id)
    if since:
        bars = bars[bars.iloc[:, 0] >= naive(since)]
    emit(bars, output, empty=f"No bars for {symbol}. Add some with `aftercast prices import`.")


@events.command("add")
def add_event(
    ctx: typer.Context,
    symbol: str,
    day: Annotated[
        date, typer.Argument(parser=as_date, metavar="DATE", help="The first day after it.")
    ],
    split: Annotated[
        str | None, typer.Option(help="New shares per old: 4, 3:2 or 1:10. 1 means no split.")
    ] = None,
    spinoff: Annotated[
        float | None, typer.Option(help="The value per share of a spin-off or other payout.")
    ] = None,
    real_move: Annotated[bool, typer.Option("--real-move", help="The price did move so.")] = False,
) -> None:
    """Record a split, a spin-off or a real move. It replaces what you said of that day before."""
    from aftercast.market.events import add_event

    if [split is not None, spinoff is not None, real_move].count(True) != 1:
        raise UsageError("Say what it was, with one of --split, --spinoff and --real-move.")
    home = open_home(ctx)
    if split is not None:
        add_event(home, symbol, day, "split", _ratio(split))
    else:
        add_event(home, symbol, day, "real_move" if real_move else "spinoff", spinoff)
    say("Recorded. The next run uses it; a skip that is already scored takes `skip rescore`.")


@app.command()
def rename(
    ctx: typer.Context,
    old: str,
    new: str,
    day: Annotated[
        date | None, date_option("--date", help="The first day as NEW. Default: tomorrow.")
    ] = None,
) -> None:
    """Follow a ticker's change of name, such as FB to META."""
    from aftercast.market.renaming import rename

    say(rename(open_home(ctx), old, new, day))


def _ratio(text: str) -> float:
    try:
        new, *old = (float(part) for part in re.split(r"[:/]|-?for-?", text, maxsplit=1))
        return new / old[0] if old else new
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{text!r} is not a split. Write it like 4, 3:2 or 1:10.") from None
