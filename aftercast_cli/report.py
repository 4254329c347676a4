"""`report`: the results as one page."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aftercast.errors import AftercastError
from aftercast_cli.common import open_home
from aftercast_cli.output import say, warn


def report(
    ctx: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write it. Default: report.html in the home."),
    ] = None,
    show: Annotated[
        bool,
        typer.Option("--open", help="Open it in a browser: the served one, while `up` is running."),
    ] = False,
) -> None:
    """Write the results as one HTML page that needs no network, and print its path."""
    import webbrowser

    from aftercast.daemon import report_url
    from aftercast.report.page import write_report

    home = open_home(ctx)
    with closing(replace(home, run_reads={})) as reading:
        page = write_report(reading, output and output.expanduser().absolute())
    say(str(page.path))
    if show:
        url = (None if output else report_url(home)) or page.path.absolute().as_uri()
        warn(f"Opened {url}" if webbrowser.open(url) else f"No browser was found to open {url}")
    if page.problems:
        raise AftercastError("\n".join(page.problems))
