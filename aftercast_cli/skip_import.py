"""`skip import`: many skips from one file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from aftercast.errors import UsageError
from aftercast.intake.options import ReadOptions
from aftercast.market.series import Basis
from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.output import Format, emit, say
from aftercast_cli.read_options import DryRunOption, show_counts, show_reading, with_read_options

if TYPE_CHECKING:
    from aftercast.skips.drafts import PriceBasis
    from aftercast.skips.importing import SkipReport


@with_read_options
def import_skips(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="CSV, xlsx, JSON or JSON Lines; - for standard input.")
    ],
    price: Annotated[
        Literal["close"] | None,
        typer.Option(help="Use each day's close, whatever prices the file has."),
    ] = None,
    basis: Annotated[
        Basis,
        typer.Option(help="`adjusted` if the prices are from today's split-adjusted chart."),
    ] = "as-traded",
    dry_run: DryRunOption = False,
    output: FormatOption = Format.TABLE,
    *,
    reading: ReadOptions,
) -> None:
    """Add the skips in a file. Good rows are kept, and each bad one is named."""
    from aftercast.skips import importing as skips

    if price and basis == "adjusted":
        raise UsageError("--price close uses no price from the file, so --basis does not apply.")
    price_basis: PriceBasis = "adjusted" if basis == "adjusted" else "quoted"
    report = skips.import_skips(
        open_home(ctx), file, reading, "close" if price else price_basis, dry_run
    )
    show_reading(report.origin, report.notes, report.rejected)
    if output is Format.TABLE:
        _summarise(report, dry_run)
    else:
        counts = {"added": report.added, "known": report.known, "rejected": len(report.rejected)}
        rest = {"passed_over": report.passed_over, "import_id": report.import_id}
        emit([{"file": report.origin, **counts, **rest}], output)
    if report.rejected:
        raise typer.Exit(1)


def _summarise(report: "SkipReport", dry_run: bool) -> None:
    line = f"{report.added} added, {report.known} already known, {len(report.rejected)} rejected"
    if report.passed_over:
        line += f", {report.passed_over} passed over as not skips"
    show_counts("Skips", line, dry_run)
    if report.import_id:
        undo = f"aftercast skip void --import {report.import_id}"
        say(f"`aftercast run` scores those that are due; `{undo}` takes them back.")
