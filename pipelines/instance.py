"""The home's own Dagster instance."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from aftercast.errors import AftercastError
from aftercast.files import replace_file
from aftercast.home import Home
from aftercast.store.layout import INSTANCE_FOLDER
from pipelines.cluster import require_cluster

if TYPE_CHECKING:
    import dagster as dg


def packaged_file(name: str) -> Path:
    """Find `dagster.yaml` or `workspace.yaml`, in an installed package or atop the checkout."""
    installed = Path(__file__).with_name(name)
    return installed if installed.exists() else Path(__file__).parents[1] / name


def instance_folder(home: Home) -> Path:
    """Prepare the folder to use as `DAGSTER_HOME`, with this release's `dagster.yaml` in it."""
    if home.settings.storage.postgres:
        require_cluster("`storage.postgres`")
    folder = home.path / INSTANCE_FOLDER
    folder.mkdir(exist_ok=True)
    config, wanted = folder / "dagster.yaml", packaged_file("dagster.yaml").read_bytes()
    if not config.exists() or config.read_bytes() != wanted:
        replace_file(config, wanted)
    return folder


@contextmanager
def explaining_history(home: Home) -> Iterator[None]:
    """Turn a failure of Dagster's own databases, as on a full disk, into an error with a fix."""
    try:
        yield
    except Exception as raised:
        # On Postgres, Dagster wraps the error once it has given up connecting.
        wrapped = isinstance(raised.__cause__, sa.exc.DatabaseError)
        error = raised.__cause__ if wrapped else raised
        if not isinstance(error, sa.exc.DatabaseError | sqlite3.DatabaseError):
            raise
        cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
        fix = (
            f"It holds no records: delete {home.path / INSTANCE_FOLDER}"
            if "malformed" in cause or "not a database" in cause
            else "Check that it can be reached and written to, and that the disk has room"
        )
        raise AftercastError(
            f"Dagster's run history cannot be used: {cause}. {fix}, then try again."
        ) from None


def open_instance(home: Home) -> "dg.DagsterInstance":
    import dagster as dg

    # Two processes making Dagster's databases at once trip over each other.
    with home.lock("dagster"):
        return dg.DagsterInstance.from_config(str(instance_folder(home)))
