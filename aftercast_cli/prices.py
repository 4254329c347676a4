"""`prices`: the stored bars, and what happened to a symbol's shares."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercast.errors import InputError, UsageError
from aftercast.intake.options import ReadOptions, TradingDay
from aftercast.market.series import Basis, PriceSeries
from aftercast.wording import first_few
from aftercast_cli.common import (
    FormatOption,
    as_date,
    command_group,
    date_option,
    open_home,
    progress_bar,
)
from aftercast_cli.limits import LimitOption, newest
from aftercast_cli.output import Format, emit, say, warn
from aftercast_cli.read_options import DryRunOption, reading_lines, show_counts, with_read_options
from aftercast_cli.skip_corrections import warn_of_new_prices

if TYPE_CHECKING:
    from aftercast.intake.prices import PriceFile
    from aftercast.market.importing import ImportOutcome

app = command_group("Import, inspect and correct prices.")
events = command_group("Say what a step in the prices was.")

app.add_typer(events, name="event")

_COUNTS = ("added", "known", "replaced")
_IMPORT_COLUMNS = ("symbol", "bars", "first", "last", *_COUNTS, "file")
SymbolArgument = Annotated[str, typer.Argument(help="Such as NVDA, REL.L or BTC-USD.")]


@app.command("import")
@with_read_options
def import_prices(
    ctx: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Files or folders; - for standard input.")],
    symbol: Annotated[
        str | None, typer.Option(help="Default: a column's, else the file name's.")
    ] = None,
    currency: Annotated[
        str | None, typer.Option(help="Such as USD, or GBp for pence. Default: the symbol's.")
    ] = None,
    basis: Annotated[
        Basis | None,
        typer.Option(help="Whether prices are restated for later splits, as most exports' are."),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="For stamps without one. Default for hourly ones: UTC."),
    ] = None,
    trading_day: Annotated[
        TradingDay | None,
        typer.Option(help="Whether a daily bar is of the date in its stamp, or of the day after."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Take the file's bars where stored ones disagree.")
    ] = False,
    dry_run: DryRunOption = False,
    output: FormatOption = Format.TABLE,
    *,
    reading: ReadOptions,
) -> None:
    """Store daily or hourly prices from exported files."""
    from aftercast.intake.file_names import price_files
    from aftercast.intake.prices import PriceHints, read_each
    from aftercast.market import importing

    home = open_home(ctx)
    hints = PriceHints(symbol, currency, timezone, home.settings, trading_day)
    files, failures, suspects = [], [], list[str]()
    paths = list(price_files(paths))
    with progress_bar() as listener:
        show_progress = listener or (lambda name, done, total: None)
        for done, file in enumerate(read_each(paths, hints, reading)):
            show_progress(f"reading {paths[done].name}", done, len(paths) + 1)
            if isinstance(file, InputError):
                failures.append(str(file))
            else:
                files.append(file)
        show_progress("storing", len(paths), len(paths) + 1)
        rows = [_summary_row(file, series) for file in files for series in file.series]
        # Handed over and not kept, so that their memory is free for writing.
        series = (file.series.pop(0) for file in files for _ in range(len(file.series)))
        outcomes = importing.import_prices(home, series, basis, replace, dry_run, suspects)
    _show_import_notes(files, outcomes)
    warn(*suspects)
    if files:
        _summarise(rows, outcomes, sum(len(file.rejected) for file in files), output, dry_run)
    if not dry_run:
        warn_of_new_prices(home)
    failures += [
        f"{o.origin} was refused for {o.symbol}: {o.refused}" for o in outcomes if o.refused
    ]
    warn(*(f"Error: {failure}" for failure in failures))
    if failures or any(file.rejected for file in files):
        raise typer.Exit(1)


@app.command()
def show(
    ctx: typer.Context,
    symbol: SymbolArgument,
    since: Annotated[date | None, date_option(help="Only bars from this date on.")] = None,
    hourly: Annotated[bool, typer.Option("--hourly", help="Hourly bars, not daily.")] = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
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
    with newest(bars, limit, output) as shown:
        emit(shown, output, columns=filled or SHOWN_FIELDS, empty=empty)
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
    undo: Annotated[bool, typer.Option("--undo", help="Undo the rename of OLD to NEW.")] = False,
) -> None:
    """Follow a ticker's change of name, such as FB to META."""
    from aftercast.market.renaming import rename
    from aftercast.market.undoing.undo import undo_rename

    home = open_home(ctx)
    say(undo_rename(home, old, new) if undo else rename(home, old, new, day))


def _ratio(text: str) -> float:
    from aftercast.intake.numbers import split_ratio

    try:
        return split_ratio(text) or float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a split. Write it like 4, 3:2 or 1:10.") from None


def _show_import_notes(files: Sequence["PriceFile"], outcomes: Sequence["ImportOutcome"]) -> None:
    """Print each note once, however many files it holds for."""
    readings = _grouped((tuple(file.notes), file.origin) for file in files)
    warn(*(line for notes, names in readings for line in reading_lines(names, notes, ())))
    warn(*(line for file in files for line in reading_lines(file.origin, (), file.rejected)))
    notes = _grouped((note, o.symbol) for o in outcomes for note in o.notes)
    warn(*(f"{symbols}: {note}" for note, symbols in notes))


def _grouped(pairs: Iterable[tuple[Any, str]]) -> list[tuple[Any, str]]:
    groups: dict[Any, dict[str, None]] = {}
    for said, name in pairs:
        groups.setdefault(said, {})[name] = None
    return [(said, first_few(list(names), 4)) for said, names in groups.items()]


def _summary_row(file: "PriceFile", series: PriceSeries) -> dict[str, Any]:
    first, last = series.columns[series.stamp][[0, -1]].astype("datetime64[D]").tolist()
    return {
        "file": file.origin,
        "symbol": series.symbol,
        "bars": "hourly" if series.hourly else "daily",
        "first": first,
        "last": last,
        **dict.fromkeys(_COUNTS, 0),
        # A rejected row may not say whose it is: a file's count stands on its first symbol.
        "rejected": len(file.rejected) if series is file.series[0] else 0,
    }


def _summarise(
    rows: Sequence[dict[str, Any]],
    outcomes: Sequence["ImportOutcome"],
    rejected: int,
    output: Format,
    dry_run: bool,
) -> None:
    for row, outcome in zip(rows, outcomes, strict=True):
        row.update({name: getattr(outcome, name) for name in (*_COUNTS, "refused")})
    if output is not Format.TABLE:
        emit(rows, output, columns=_IMPORT_COLUMNS)
        return
    if stored := [row for row in rows if not row["refused"]]:
        emit(stored, output, columns=_IMPORT_COLUMNS)
    added, known, replaced = (sum(row[name] for row in rows) for name in _COUNTS)
    line = f"{added} added, {known} already known, {replaced} replaced, {rejected} rejected"
    if refused := len(rows) - len(stored):
        line += f"; {refused} series refused whole"
    show_counts("Bars", line, dry_run)
