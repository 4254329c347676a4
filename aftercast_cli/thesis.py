"""`thesis`: the holdings, and why each is held."""

import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aftercast.wording import shortened
from aftercast_cli.common import FormatOption, command_group, date_option, open_home
from aftercast_cli.limits import LimitOption, first
from aftercast_cli.output import WIDEST_CELL, Format, emit, say, warn
from aftercast_cli.thesis_import import ask_unit, import_

if TYPE_CHECKING:
    from aftercast.home import Home

app = command_group("Record what you hold, and why.")

Ticker = Annotated[str, typer.Argument(metavar="TICKER", help="The holding's symbol.")]

app.command("import")(import_)


@app.command("set")
def set_(
    ctx: typer.Context,
    ticker: Ticker,
    rationale: Annotated[str | None, typer.Option(help="Why you hold it.")] = None,
    pillar: Annotated[
        str | None, typer.Option(help="The part of your strategy it belongs to; '' for none.")
    ] = None,
    weight: Annotated[
        str | None, typer.Option(metavar="PERCENT", help="Its target weight, such as 8 or 0.5%.")
    ] = None,
    fair_value: Annotated[
        str | None, typer.Option(metavar="PRICE", help="Per share, as it is quoted on that date.")
    ] = None,
    score: Annotated[
        str | None,
        typer.Option(metavar="N", help="Your conviction, -6 to 6; `auto` to have it computed."),
    ] = None,
    entry_price: Annotated[
        str | None,
        typer.Option(
            metavar="PRICE", help="Your cost per share of that date, if no trade gives it."
        ),
    ] = None,
    on: Annotated[
        date | None, date_option("--date", "--since", help="As of this day. Default: now.")
    ] = None,
    reopen: Annotated[bool, typer.Option("--reopen", help="Hold a closed one again.")] = False,
) -> None:
    """Add a holding, or change its thesis."""
    from aftercast.breakers.records.theses import set_thesis

    home = open_home(ctx)
    saved = set_thesis(
        home,
        ticker,
        rationale=rationale,
        pillar=pillar,
        weight=weight and _settled(home, ticker, weight),
        fair_value=fair_value,
        score=score,
        entry_price=entry_price,
        on=on,
        reopen=reopen,
    )
    symbol = saved.holding.ticker
    say(
        f"{symbol}: saved {', '.join(saved.changed)}." if saved.changed else f"{symbol}: no change."
    )
    if not saved.holding.breakers:
        warn(f"It has no breakers yet. `aftercast breaker set {symbol}` helps you write them.")


def _settled(home: "Home", ticker: str, weight: str) -> str:
    """Return the weight in percent, asking about one that may be a fraction."""
    from aftercast.breakers.records.holdings import find_holding
    from aftercast.breakers.rules import weights

    if not weights.may_be_a_fraction(weight):
        return weight
    if sys.stdin.isatty():
        return f"{weights.in_percent(weight, ask_unit(weights.bare(weight) or 0))}%"
    with home.ledger.read() as conn:
        holding = find_holding(home, conn, ticker)
    weights.require_clear(weight, holding.latest("weight") if holding else None)
    warn(f"The weight was read as {weight}%. If it is a fraction, give it in percent.")
    return weight


@app.command()
def close(
    ctx: typer.Context,
    ticker: Ticker,
    on: Annotated[
        date | None, date_option("--date", help="The day you sold it. Default: today.")
    ] = None,
) -> None:
    """Mark a holding as sold. Its breakers stop, and their history stays."""
    from aftercast.breakers.records.theses import close_thesis

    holding = close_thesis(open_home(ctx), ticker, on)
    say(f"{holding.ticker} is closed as of {holding.closed_on}. Its breakers stop after that day.")


@app.command("list")
def list_(
    ctx: typer.Context, output: FormatOption = Format.TABLE, limit: LimitOption = None
) -> None:
    """Show the holdings, by weight."""
    from aftercast.breakers.records.theses import list_theses
    from aftercast.breakers.schemas import THESES

    rows = list_theses(open_home(ctx))
    if output is Format.TABLE:
        rows = [row | {"rationale": shortened(row["rationale"] or "", WIDEST_CELL)} for row in rows]
    columns = {name: name for name in ("ticker", "status", "pillar", "weight", "breakers")}
    columns |= {"fair_value": "fair value", "fair_value_date": "as of", "rationale": "rationale"}
    empty = "No holdings yet. Use `aftercast thesis set TICKER` or `aftercast thesis import FILE`."
    with first(rows, limit, output) as shown:
        emit(shown, output, THESES, columns, empty)


@app.command()
def export(
    ctx: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="The target-portfolio.json to update or make. Default: print it."
        ),
    ] = None,
) -> None:
    """Write the breakers back as target-portfolio.json, keeping its other fields."""
    from aftercast.breakers.portfolio_json.exporting import export_theses

    exported = export_theses(open_home(ctx), file)
    warn(*exported.notes)
    if file:
        say(f"Wrote {file}.")
    else:
        # As bytes, since JSON is UTF-8 whatever the terminal's encoding.
        sys.stdout.buffer.write(exported.content)
