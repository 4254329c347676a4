"""`view` and `classify`: house views, their portfolios, and the classes that they tilt."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from aftercast.intake.options import ReadOptions
from aftercast_cli.common import FormatOption, command_group, date_option, open_home
from aftercast_cli.output import Format, emit, say, warn
from aftercast_cli.read_options import DryRunOption, show_counts, show_reading, with_read_options

app = command_group("House views, and the portfolios built under them.")

ViewDirOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder with view.yaml and audit.jsonl.")
]
ChainsDirOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder of recorded portfolios.")
]


@app.command()
def add(
    ctx: typer.Context, file: Annotated[Path, typer.Argument(help="A YAML file of tilts.")]
) -> None:
    """Make a view the active one. A changed file makes a new version and archives the old.

    Tilts are whole numbers from -2 to +2:

    \b
      name: Spring view
      effective_date: 2025-03-03
      valid_through: 2025-09-30
      sectors: {energy: -2, health_care: 1}
      regions: {japan: 1}
      themes: {automation: 2}
    """
    from aftercast.attribution.archive.publishing import add_view

    added = add_view(open_home(ctx), file)
    view = added.view
    say(
        f"{view.view_id} {view.version_id} is the active view, from {view.effective} through "
        f"{view.expiry}: {', '.join(map(str, view.tilts)) or 'no tilts'}."
    )
    if added.archived:
        say(f"{added.archived.view_id} {added.archived.version_id} was archived.")
    say("Record each portfolio built under it with `aftercast view record FILE`.")
    warn(*added.warnings)


@app.command()
@with_read_options
def record(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table of symbol, weight, and optionally score and date.")
    ],
    day: Annotated[
        date | None,
        date_option("--date", help="When it was decided. Default: its date column, else today."),
    ] = None,
    dry_run: DryRunOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Record a portfolio built under the active view. Weights are fractions or percentages."""
    from aftercast.attribution.archive.portfolios import read_portfolios, record_portfolios

    home = open_home(ctx)
    portfolios, notes = read_portfolios(home, file, day, reading)
    show_reading(file.name, notes, [])
    recorded = record_portfolios(home, portfolios, dry_run)
    for chain in recorded.chains:
        done = ("Would record" if dry_run else "Recorded") if chain.new else "Already recorded:"
        say(
            f"{done} the portfolio of {chain.day} under {chain.version_id}, as {chain.run_id} "
            f"(holdings: {chain.holdings})."
        )
    onward = "A portfolio counts from the next close. `aftercast attribute` reports on the view."
    say("Dry run, nothing written." if dry_run else onward)
    warn(*recorded.warnings)


@app.command("list")
def list_(
    ctx: typer.Context,
    view_dir: ViewDirOption = None,
    chains_dir: ChainsDirOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show every version of every view, with its tilts and number of recorded portfolios."""
    from aftercast.attribution.archive.folders import find_folders
    from aftercast.attribution.archive.listing import FIELDS, list_views

    home = open_home(ctx)
    folders = find_folders(home, view_dir, chains_dir)
    rows, problems = list_views(home, folders)
    empty = f"No view in {folders.views}. Add one with `aftercast view add FILE`."
    emit(rows, output, columns=FIELDS, empty=empty)
    warn(*problems)
    if problems:
        raise typer.Exit(1)


@with_read_options
def classify(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table of symbol, sector, region and themes (separated by |).")
    ],
    since: Annotated[
        date | None,
        date_option("--since", help="Apply changes to portfolios from this day. Default: today."),
    ] = None,
    dry_run: DryRunOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Give holdings the sectors, regions and themes that a house view tilts."""
    from aftercast.attribution.loading import classifying

    done = classifying.classify(open_home(ctx), file, since, reading, dry_run)
    show_reading(file.name, done.notes, done.rejected)
    line = f"{done.new} added, {done.changed} changed, {done.unchanged} already known"
    show_counts("Classes", f"{line}, {len(done.rejected)} rejected", dry_run)
    warn(*done.warnings)
    if done.rejected:
        raise typer.Exit(1)
