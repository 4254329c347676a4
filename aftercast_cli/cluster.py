"""`cluster`: a home on more than one machine."""

import shlex
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aftercast.errors import UsageError
from aftercast.wording import counted
from aftercast_cli.common import FormatOption, YesOption, command_group, confirm, open_home
from aftercast_cli.output import Format, emit, say, warn

if TYPE_CHECKING:
    from aftercast.home import Home
    from aftercast.settings.storage import StorageSettings

app = command_group("Use more than one machine: Postgres, a shared folder and workers.")


@app.command()
def move(
    ctx: typer.Context,
    postgres: Annotated[
        str,
        typer.Option(
            metavar="URL",
            help="Like postgresql://user@host/database. Password: $AFTERCAST_POSTGRES_PASSWORD.",
        ),
    ],
    redis: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="For workers, like redis://host. Password: $AFTERCAST_REDIS_PASSWORD.",
        ),
    ] = None,
    shared_folder: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A new folder that every machine mounts, for the home's files and its .env.",
        ),
    ] = None,
    yes: YesOption = False,
) -> None:
    """Move this home to Postgres and a shared folder. Safe to interrupt and to repeat."""
    home = _open(ctx)
    from aftercast.home import home_path
    from pipelines.cluster import files, moving

    storage = _storage(postgres, redis)
    shared = shared_folder and home_path(shared_folder)
    named = home_path(ctx.obj.home)
    if moving.has_moved(home):
        files.tidy(named, home.path)
        say(f"This home is on {home.settings.storage.postgres} already. Nothing was copied.")
        return
    if shared and named != home.path:
        raise UsageError(f"This home is in {home.path} already: leave --shared-folder out.")
    also = f", and its files and .env to {shared}" if shared else ""
    confirm(f"Move the ledger of {home.path} to {postgres}{also}?", yes)
    moved = moving.move(home, storage, shared)
    say(
        f"Moved and compared {moved.ledger_rows:,} rows of the ledger, {moved.history_rows:,} of "
        f"Dagster's history and {counted(moved.files, 'file')}."
    )
    say(f"A backup from before the move is in {moved.backup}")
    if redis:
        folder = shlex.quote(str(shared or home.path))
        say(f"Start workers on any machine with: aftercast --home {folder} cluster worker")


@app.command()
def worker(ctx: typer.Context) -> None:
    """Carry out the steps of this home's runs, one at a time, until stopped."""
    home = _open(ctx)
    from pipelines.cluster.worker import Worker

    Worker(home, partial(say, flush=True)).serve()
    warn("Stopped.")


@app.command()
def status(ctx: typer.Context, output: FormatOption = Format.TABLE) -> None:
    """Show the workers that are alive, and the asset that each is working on."""
    home = _open(ctx)
    from pipelines.cluster.broker import Broker

    with closing(Broker(home)) as broker:
        rows = [{"worker": name, "asset": at or None} for name, at in broker.workers().items()]
    emit(rows, output, empty="No worker is running. `aftercast cluster worker` starts one.")


def _open(ctx: typer.Context) -> "Home":
    from pipelines.cluster import require_cluster

    require_cluster(f"`aftercast cluster {ctx.info_name}`")
    return open_home(ctx)


def _storage(postgres: str, redis: str | None) -> "StorageSettings":
    from pydantic import ValidationError

    from aftercast.parsing.problems import plain_problem
    from aftercast.settings.storage import StorageSettings

    try:
        # An empty setting means "none", but here one must be named.
        return StorageSettings(postgres=postgres or "?", redis=redis)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = plain_problem(problem["msg"])
        raise UsageError(f"--{problem['loc'][0]}: {cause}.") from None
