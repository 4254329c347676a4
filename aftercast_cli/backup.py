"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from aftercast.errors import DamageError
from aftercast.wording import first_few
from aftercast_cli.common import global_options, open_home
from aftercast_cli.output import say, warn


def backup(
    ctx: typer.Context, file: Annotated[Path, typer.Argument(help="A new zip file.")]
) -> None:
    """Save the home to one file, without its secrets. Runs may go on meanwhile."""
    from aftercast.store.backup import write_backup

    home = open_home(ctx)
    saved = write_backup(home.path, home.settings, home.ledger, file.absolute())
    say(f"Saved {file} ({file.stat().st_size / 1e6:.1f} MB). Your .env is not in it.")
    for folder in saved.elsewhere:
        warn(f"{folder} is not in it either: back that folder up yourself.")
    _fail_if_lacking(saved.damaged)


def restore(
    ctx: typer.Context, file: Annotated[Path, typer.Argument(help="A file made by `backup`.")]
) -> None:
    """Unpack a backup into a new or empty home."""
    from aftercast.home import home_path
    from aftercast.integrity import restore

    folder = home_path(global_options(ctx).home)
    damaged = restore.restore(file, folder)
    say(f"Restored {folder}. Put your secrets back in its .env, then `aftercast run` catches up.")
    _fail_if_lacking(damaged)


def _fail_if_lacking(damaged: list[str]) -> None:
    if damaged:
        raise DamageError(
            f"The backup has every record, but lacks damaged files: {first_few(damaged)}. "
            "`aftercast verify` says what to do."
        )
