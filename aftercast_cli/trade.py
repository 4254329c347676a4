"""`trade`: the fills of the trades that were taken."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercast.errors import UsageError
from aftercast.intake.options import ReadOptions
from aftercast.wording import counted
from aftercast_cli.common import (
    FormatOption,
    YesOption,
    command_group,
    confirm,
    date_option,
    open_home,
)
from aftercast_cli.limits import LimitOption, newest
from aftercast_cli.output import Format, emit, say, warn
from aftercast_cli.read_options import DryRunOption, with_read_options
from aftercast_cli.trade_options import AccountOption, FilesArgument, PriceOption, ShortsOption

if TYPE_CHECKING:
    from aftercast.home import Home
    from pipelines.operations.trades import ImportReport

app = command_group("Grade the trades you took, from your broker's file.")

_HEADINGS = {
    "fill_id": "fill",
    "account": "account",
    "ticker": "ticker",
    "time": "time",
    "side": "side",
    "nature": "nature",
    "quantity": "quantity",
    "price": "price",
    "currency": "currency",
    "fees": "fees",
    "fees_currency": "fees in",
    "import_id": "import",
    "voided_at": "voided",
}
_ALWAYS = ("fill_id", "ticker", "side", "quantity", "price")
_USUAL = (None, 0, "trade", "default")


@app.command("import")
@with_read_options
def import_(
    ctx: typer.Context,
    files: FilesArgument,
    account: AccountOption = None,
    price: PriceOption = None,
    shorts: ShortsOption = False,
    dry_run: DryRunOption = False,
    output: FormatOption = Format.TABLE,
    *,
    reading: ReadOptions,
) -> None:
    """Add the fills in brokers' exports. What is already known is not added again."""
    from aftercast.trades.importing import ImportOptions
    from pipelines.operations.trades import import_trades

    options = ImportOptions(reading, account, bool(price), shorts, dry_run)
    _show(import_trades(open_home(ctx), files, options), output)


@app.command()
def add(
    ctx: typer.Context,
    ticker: Annotated[str, typer.Argument(help="Such as NVDA, REL.L, BTC-USD or an ISIN.")],
    side: Annotated[str, typer.Option(help="buy, sell, short or cover.")],
    quantity: Annotated[str, typer.Option(help="Shares or coins, as traded.")],
    price: Annotated[str, typer.Option(help="As traded, or `close` for that day's close.")],
    day: Annotated[
        str | None,
        typer.Option(
            "--date",
            metavar="DATE",
            help="With a time if you like. Default: today, where it trades.",
        ),
    ] = None,
    account: Annotated[str | None, typer.Option(metavar="NAME", help="Default: `default`.")] = None,
    currency: Annotated[
        str | None, typer.Option(help="The price's, if not the listing's. GBp is pence.")
    ] = None,
    fees: Annotated[
        str, typer.Option(help="In the price's currency, or with their own: £5.")
    ] = "0",
    setup_type: Annotated[str | None, typer.Option(help="Such as breakout or pullback.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why you traded.")] = None,
    stop: Annotated[str | None, typer.Option(help="The planned stop.")] = None,
    target: Annotated[str | None, typer.Option(help="The planned target.")] = None,
) -> None:
    """Record one fill."""
    from aftercast.trades.records import add_fill

    home = open_home(ctx)
    added = add_fill(
        home,
        ticker,
        side,
        quantity,
        price,
        day,
        account=account,
        currency=currency,
        fees=fees,
        setup_type=setup_type,
        reason=reason,
        stop=stop,
        target=target,
    )
    _show_added(home, *added)


@app.command()
@with_read_options
def opening(
    ctx: typer.Context,
    ticker: Annotated[str | None, typer.Argument(help="What was held.")] = None,
    quantity: Annotated[str | None, typer.Option(help="As held on that date.")] = None,
    price: Annotated[
        str, typer.Option(help="Its average cost, or `close` for that day's close.")
    ] = "close",
    short: Annotated[bool, typer.Option("--short", help="It was held short.")] = False,
    file: Annotated[
        Path | None, typer.Option(help="A sheet of ticker, quantity and, if known, price.")
    ] = None,
    day: Annotated[
        date | None, date_option("--date", help="Default: just before the account's first fill.")
    ] = None,
    account: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the only one.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Record what was held before the imported history begins."""
    from aftercast.trades.importing import ImportOptions
    from aftercast.trades.records import add_fill
    from pipelines.operations.trades import import_trades

    home = open_home(ctx)
    if file and not (ticker or quantity or short or price != "close"):
        options = ImportOptions(reading, account, opening=True, opened=day)
        _show(import_trades(home, [file], options), Format.TABLE)
    elif ticker and quantity and not file:
        side = "short" if short else "buy"
        added = add_fill(
            home, ticker, side, quantity, price, day, account=account, nature="opening"
        )
        _show_added(home, *added)
    else:
        raise UsageError("Give a ticker with --quantity, or only a sheet with --file.")


@app.command("list")
def list_(
    ctx: typer.Context,
    everything: Annotated[
        bool, typer.Option("--all", help="Include voided fills, and what is no decision.")
    ] = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show the fills as they were recorded."""
    from aftercast.trades.fill_schema import FILLS
    from aftercast.trades.records import list_fills

    fills = list_fills(open_home(ctx), everything)
    # A column that says only the usual thing of every fill is left out.
    columns = {
        name: heading
        for name, heading in _HEADINGS.items()
        if name in _ALWAYS or any(fill[name] not in _USUAL for fill in fills)
    }
    for fill in fills if output is Format.TABLE else ():
        # `--shorts` lets every sale of a file go short, also those that only close a long.
        fill["side"] = "sell/short" if fill["short"] else fill["side"]
    with newest(fills, limit, output) as shown:
        emit(shown, output, FILLS, columns, "No fills yet. See `aftercast trade import`.")


@app.command()
def void(
    ctx: typer.Context,
    fill: Annotated[str | None, typer.Argument(help="A fill's id.")] = None,
    import_id: Annotated[
        int | None, typer.Option("--import", min=1, max=2**31 - 1, help="Void a whole import.")
    ] = None,
    reason: Annotated[str | None, typer.Option(help="What was wrong with it.")] = None,
    yes: YesOption = False,
) -> None:
    """Take a mistaken fill out of every result. It can then be imported again."""
    from aftercast.trades.records import find_fills, void_fills

    home = open_home(ctx)
    ids = find_fills(home, fill, import_id)
    named = ids[0] if len(ids) == 1 else counted(len(ids), "fill")
    confirm(f"Void {named}?", yes)
    void_fills(home, ids, reason)
    say(f"Voided {named}.")


@app.command()
def resolve(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(help="An ISIN, a CUSIP or a bare symbol.")] = None,
    symbol: Annotated[str | None, typer.Argument(help="What it means, such as REL.L.")] = None,
    currency: Annotated[str | None, typer.Option(help="Only for its fills in this.")] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Say which symbol a file's name means. Alone, look for the open ones and list the rest."""
    from aftercast.trades.resolving import resolve_name, unresolved
    from pipelines.operations.trades import find_listings

    home = open_home(ctx)
    if name and symbol:
        say(resolve_name(home, name, symbol, currency))
    elif name or currency:
        raise UsageError("Give the name and its symbol, as in: trade resolve US0378331005 AAPL")
    else:
        warn(*find_listings(home))
        emit(
            [each.as_row() for each in unresolved(home)], output, empty="Every fill has a listing."
        )


def _show_added(home: "Home", fill: dict[str, Any], new: bool) -> None:
    from aftercast.trades.records import recorded_text
    from pipelines.operations.trades import settle_listings

    say(recorded_text(fill, new))
    warn(*settle_listings(home, {fill["ticker"]}))


def _show(report: "ImportReport", output: Format) -> None:
    if output is Format.TABLE:
        say(*report.lines(), flush=True)
    else:
        emit([file.figures() for file in report.files], output)
    warn(*report.warnings())
    if not report.is_clean:
        raise typer.Exit(1)
