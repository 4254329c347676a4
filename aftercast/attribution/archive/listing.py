"""`view list`: every version in a view folder. It reads files only, so pandas stays out."""

from collections import Counter
from typing import Any

from aftercast.attribution.archive.chains import remembered_chains
from aftercast.attribution.archive.folders import Folders
from aftercast.attribution.archive.views import read_view_folder
from aftercast.home import Home

FIELDS = (
    "view_id",
    "version_id",
    "view_name",
    "status",
    "effective_date",
    "valid_through",
    "chains",
    "tilts",
)


def list_views(home: Home, folders: Folders) -> tuple[list[dict[str, Any]], list[str]]:
    """List the readable versions, oldest first, and what is wrong with the others."""
    view_folder = read_view_folder(home, folders)
    files = remembered_chains(home, folders)
    chains = Counter((file.view_id, file.chain.view.version_id) for file in files if file.chain)
    rows = []
    for version in view_folder.versions:
        view = version.view
        expired = view.expiry is not None and view.expiry < home.now().date()
        values = (
            view.view_id,
            view.version_id,
            view.name,
            ("expired" if expired else "active") if version.active else "archived",
            view.effective,
            view.expiry,
            chains[view.view_id, view.version_id],
            ", ".join(f"{tilt.key} {tilt.size:+d}" for tilt in view.tilts),
        )
        rows.append(dict(zip(FIELDS, values, strict=True)))
    return rows, view_folder.problems
