"""`demo`: a tour on a simulated market."""

import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from aftercast_cli.common import progress_bar
from aftercast_cli.output import say


def demo(
    folder: Annotated[
        Path | None,
        typer.Option("--dir", metavar="DIR", help="A new folder for it. Default: a temporary one."),
    ] = None,
) -> None:
    """See everything work on a simulated market. Needs no network, and leaves your home alone."""
    say("Everything here is simulated: the tickers, their prices and the decisions are invented.")
    with progress_bar() as listener:
        from aftercast.clock import format_time
        from aftercast.report.page import PAGE_FILE
        from pipelines.demo.tour import run_demo

        home, parts = run_demo(folder or Path(tempfile.mkdtemp(prefix="aftercast-demo-")), listener)
    for heading, *lines in parts:
        say(f"\n{heading}")
        for line in lines:
            say(f"  {line}")
    options = f"--home {shlex.quote(str(home.path))} --now {format_time(home.now())} --offline"
    say(f"\nLook around with any command:\n  aftercast {options} skip scorecard")
    say(f"\nOpen the report in a browser:\n  {home.path / PAGE_FILE}")
    home.close()
