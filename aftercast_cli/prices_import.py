"""`prices import`: bars from exported files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercast.errors import InputError
from aftercast.intake.options import ReadOptions, TradingDay
from aftercast.market.series import Basis
from aftercast.wording import first_few
from aftercast_cli.common import FormatOption, open_home, progress_bar
from aftercast_cli.output import Format, emit, warn
from aftercast_cli.read_options import DryRunOption, show_counts, show_reading, with_read_options
from aftercast_cli.skip_corrections import warn_of_new_prices

if TYPE_CHECKING:
    from aftercast.intake.prices import PriceFile
    from aftercast.market.importing import ImportOutcome

_COLUMNS = ("symbol", "bars", "first", "last", "added", "known", "replaced", "file")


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
    from aftercast.intake.prices import PriceHints, price_files, read_prices
    from aftercast.market import importing
    from aftercast.market.warnings import suspect_notes

    home = open_home(ctx)
    hints = PriceHints(symbol, currency, timezone, home.settings, trading_day)
    files, failures = [], []
    paths = list(price_files(paths))
    with progress_bar() as listener:
        show_progress = listener or (lambda name, done, total: None)
        for done, path in enumerate(paths):
            show_progress(f"reading {path.name}", done, len(paths) + 1)
            try:
                files.append(read_prices(path, hints, reading))
            except InputError as error:
                failures.append(str(error))
        show_progress("storing", len(paths), len(paths) + 1)
        series = [each for file in files for each in file.series]
        outcomes = importing.import_prices(home, series, basis, replace, dry_run)
    _show_notes(files, outcomes)
    changed = {o.symbol for o in outcomes if (o.added or o.replaced) and not o.hourly}
    warn(*suspect_notes(home, () if dry_run else changed))
    if files:
        _summarise(files, outcomes, output, dry_run)
    if not dry_run:
        warn_of_new_prices(home)
    failures += [
        f"{o.origin} was refused for {o.symbol}: {o.refused}" for o in outcomes if o.refused
    ]
    for failure in failures:
        warn(f"Error: {failure}")
    if failures or any(file.rejected for file in files):
        raise typer.Exit(1)


def _show_notes(files: Sequence["PriceFile"], outcomes: Sequence["ImportOutcome"]) -> None:
    """Print each note once, however many files it holds for."""
    for notes, names in _grouped((tuple(file.notes), file.origin) for file in files):
        show_reading(names, notes, ())
    for file in files:
        show_reading(file.origin, (), file.rejected)
    for note, symbols in _grouped((note, o.symbol) for o in outcomes for note in o.notes):
        warn(f"{symbols}: {note}")


def _grouped(pairs: Iterable[tuple[Any, str]]) -> list[tuple[Any, str]]:
    groups: dict[Any, dict[str, None]] = {}
    for said, name in pairs:
        groups.setdefault(said, {})[name] = None
    return [(said, first_few(list(names), 4)) for said, names in groups.items()]


def _summarise(
    files: Sequence["PriceFile"], outcomes: Sequence["ImportOutcome"], output: Format, dry_run: bool
) -> None:
    rows = []
    pairs = [(file, series) for file in files for series in file.series]
    for (file, series), outcome in zip(pairs, outcomes, strict=True):
        stamps = series.bars["time" if series.hourly else "date"]
        rows.append(
            {
                "file": file.origin,
                "symbol": series.symbol,
                "bars": "hourly" if series.hourly else "daily",
                "first": stamps.iloc[0].date(),
                "last": stamps.iloc[-1].date(),
                "added": outcome.added,
                "known": outcome.known,
                "replaced": outcome.replaced,
                # A rejected row may not say whose it is: a file's count stands on its first symbol.
                "rejected": len(file.rejected) if series is file.series[0] else 0,
                "refused": outcome.refused,
            }
        )
    if output is not Format.TABLE:
        emit(rows, output, columns=_COLUMNS)
        return
    if stored := [row for row in rows if not row["refused"]]:
        emit(stored, output, columns=_COLUMNS)
    added, known, replaced = (sum(row[name] for row in rows) for name in _COLUMNS[4:7])
    rejected = sum(len(file.rejected) for file in files)
    line = f"{added} added, {known} already known, {replaced} replaced, {rejected} rejected"
    if refused := len(rows) - len(stored):
        line += f"; {refused} series refused whole"
    show_counts("Bars", line, dry_run)
