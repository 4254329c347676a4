"""`doctor`: what is wrong with the set-up, and the fix."""

from dataclasses import asdict

import typer

from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.output import Format, emit, say


def doctor(ctx: typer.Context, output: FormatOption = Format.TABLE) -> None:
    """Check the settings, the store, each feed and Telegram, and name the fix for each problem."""
    from pipelines.operations.doctor import examine

    checks = []
    for check in examine(lambda: open_home(ctx)):
        checks.append(check)
        # Line by line, since a feed that is down takes a while to tell.
        if output is Format.TABLE:
            state = "PROBLEM" if check.state == "problem" else check.state
            say(f"{state:<8} {check.check:<10} {check.detail}")
            if check.fix:
                say(f"{'':<19} {check.fix}")
    if output is not Format.TABLE:
        emit([asdict(check) for check in checks], output)
    if any(check.state == "problem" for check in checks):
        raise typer.Exit(1)
