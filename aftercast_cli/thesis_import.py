"""`thesis import`: holdings and breakers from target-portfolio.json or a spreadsheet."""

import sys
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from aftercast.intake.options import ReadOptions
from aftercast.wording import counted, first_few
from aftercast_cli.common import date_option, open_home
from aftercast_cli.output import say, warn
from aftercast_cli.read_options import DryRunOption, show_counts, with_read_options

if TYPE_CHECKING:
    from aftercast.breakers.records.imported import Imported
    from aftercast.breakers.rules.weights import WeightUnit

_MOST_NAMED = 12


@with_read_options
def import_(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A target-portfolio.json, or a CSV or xlsx file.")
    ],
    projections: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder of <TICKER>.json projections.")
    ] = None,
    since: Annotated[
        date | None, date_option("--since", help="Watch them from this day. Default: today.")
    ] = None,
    weights: Annotated[
        Literal["percent", "fractions"] | None,
        typer.Option(help="Whether 0.08 is 0.08% or 8%. Default: as the weights together show."),
    ] = None,
    dry_run: DryRunOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Import holdings, their breakers and their fair values.

    A second import changes only what differs, and keeps the breakers that you made here.
    """
    from aftercast.breakers.importing import import_file
    from aftercast.breakers.rules.weights import UnclearWeight, WeightUnit

    take = partial(import_file, open_home(ctx), file, projections, since, dry_run, options=reading)
    try:
        result = take(WeightUnit(weights) if weights else None)
    except UnclearWeight as doubt:
        if not sys.stdin.isatty():
            raise
        result = take(ask_unit(doubt.weight))
    _show(result, dry_run)
    beside = file.parent / "projections"
    if projections is None and file.suffix.lower() == ".json" and beside.is_dir():
        warn(f"For fair values, add --projections {beside}")
    warn(*(f"Rejected: {problem}" for problem in result.rejected))
    if (result.added or result.changed) and not dry_run:
        warn("`aftercast run` evaluates the breakers.")
    if result.rejected:
        raise typer.Exit(1)


def ask_unit(weight: float) -> "WeightUnit":
    """Ask on the terminal which of its two readings a weight has. There is no default."""
    from aftercast.breakers.rules.typed import number
    from aftercast.breakers.rules.weights import WeightUnit, both_readings, in_percent

    units: dict[object, WeightUnit] = {in_percent(weight, unit): unit for unit in WeightUnit}
    question = f"Is a weight of {weight:g} {both_readings(weight)}? Type one of those"
    while (answer := number(typer.prompt(question, err=True))) not in units:
        pass
    return units[answer]


def _show(result: "Imported", dry_run: bool) -> None:
    from aftercast.breakers.rules.sentences import AUTOMATIC_METRICS

    line = f"{len(result.added)} added, {len(result.changed)} changed"
    show_counts("Holdings", f"{line}, {len(result.unchanged)} unchanged", dry_run)
    if result.added:
        say(f"  Added: {_some(result.added)}")
    for ticker, changes in result.changed.items():
        say(f"  {ticker}: {', '.join(changes)}")
    if result.not_held:
        names = counted(sum(map(len, result.not_held.values())), "name")
        say(f"Not held, by their role, and so not watched: {names}.")
        for role, tickers in result.not_held.items():
            say(f"  {role}: {_some(tickers)}")
        say("  One becomes a holding when the file gives it a weight or another role.")
    for tickers, why in (
        (result.weighted, "the file gives them a weight"),
        (result.held_here, "they were opened here, and not by a file"),
    ):
        if tickers:
            say(f"Held despite their role, since {why}: {_some(tickers)}.")
    if result.manual:
        say(f"Nothing watches these manual breakers: {_some([*result.manual])}.")
        if new := [name for name, has_status in result.manual.items() if not has_status]:
            say(f"  UNKNOWN until `aftercast breaker review`: {_some(new)}.")
        say(f"  {AUTOMATIC_METRICS}")
        say("  `aftercast breaker convert` offers to watch those on a price or a filed figure.")
    if result.gone:
        say(f"Gone from the file, and still watched: {', '.join(result.gone)}.")
        say("  If you sold one: `aftercast thesis close TICKER --date DATE`.")
    warn(*result.notes)


def _some(names: list[str]) -> str:
    return first_few(names, _MOST_NAMED)
