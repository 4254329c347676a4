"""`up`: running unattended."""

import signal
import sys
import threading
from typing import Annotated

import typer

from aftercast_cli.common import open_home
from aftercast_cli.output import say, warn


def up(
    ctx: typer.Context,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The UI's port, on loopback. 0 takes a free one.")
    ] = 3000,
    report_port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="The report's port. Default: the next one, or else a free one."
        ),
    ] = None,
) -> None:
    """Run the schedules, the sensors, Dagster's UI and the report until stopped."""
    from pipelines.operations.inbox import inbox_folder
    from pipelines.serving import Server
    from resources.telegram.bot import NOT_SET_UP, is_set_up

    home = open_home(ctx)
    server = Server(home, port, _set_by_signals(), ctx.obj.verbose, report_port)

    def announce(url: str) -> None:
        say(f"Aftercast is up at {url}")
        say(f"Its report is at {server.report_url}")
        sys.stdout.flush()
        warn(f"Files of skips dropped in {inbox_folder(home)} are imported. Ctrl-C stops it.")
        if not is_set_up(home):
            warn(f"{NOT_SET_UP} Until then, read alerts with `aftercast alerts`.")

    warn("Starting Dagster…")
    server.serve(announce, warn)


def _set_by_signals() -> threading.Event:
    stop = threading.Event()

    def begin_stopping() -> None:
        stop.set()
        warn("Stopping…")

    # Setting it in the handler itself could deadlock with the wait that the signal interrupted.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: threading.Thread(target=begin_stopping).start())
    return stop
