"""`classify`: holdings' sectors, regions and themes, from a file."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from aftercast.intake.options import ReadOptions
from aftercast_cli.common import date_option, open_home
from aftercast_cli.output import warn
from aftercast_cli.read_options import DryRunOption, show_counts, show_reading, with_read_options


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
