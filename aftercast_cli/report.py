"""`report`: the results as one page."""

from pathlib import Path
from typing import Annotated

import typer

from aftercast.errors import AftercastError
from aftercast_cli.common import open_home
from aftercast_cli.output import say


def report(
    ctx: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write it. Default: report.html in the home."),
    ] = None,
) -> None:
    """Write the results as one HTML page that needs no network, and print its path."""
    from aftercast.report.page import write_report

    page = write_report(open_home(ctx), output and output.expanduser().absolute())
    say(str(page.path))
    if page.problems:
        raise AftercastError("\n".join(page.problems))
