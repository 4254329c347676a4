"""The home's own Dagster instance."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from aftercast.home import INSTANCE_FOLDER, Home
from pipelines.cluster import require_cluster

if TYPE_CHECKING:
    import dagster as dg


def packaged_file(name: str) -> Path:
    """`dagster.yaml` or `workspace.yaml`: inside an installed package, or atop the checkout."""
    installed = Path(__file__).with_name(name)
    return installed if installed.exists() else Path(__file__).parents[1] / name


def instance_folder(home: Home) -> Path:
    """The folder to use as `DAGSTER_HOME`, with this release's `dagster.yaml` in it."""
    if home.settings.storage.postgres:
        require_cluster("`storage.postgres`")
    folder = home.path / INSTANCE_FOLDER
    folder.mkdir(exist_ok=True)
    config, wanted = folder / "dagster.yaml", packaged_file("dagster.yaml").read_bytes()
    if not config.exists() or config.read_bytes() != wanted:
        draft = config.with_suffix(f".{secrets.token_hex(4)}")
        draft.write_bytes(wanted)
        draft.replace(config)
    return folder


def open_instance(home: Home) -> "dg.DagsterInstance":
    import dagster as dg

    # Two processes making Dagster's databases at once trip over each other.
    with home.lock("dagster"):
        return dg.DagsterInstance.from_config(str(instance_folder(home)))
