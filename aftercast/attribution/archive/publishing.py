"""Keeping a house view in the home, in Parallax's layout, for people who have no archive."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from aftercast.attribution.archive.audit import appending
from aftercast.attribution.archive.folders import file_name, find_folders, own_folders, writing
from aftercast.attribution.archive.views import (
    ViewFolder,
    parse_tilts,
    parse_view,
    read_view_folder,
    view_hash,
)
from aftercast.attribution.archive.yaml_fields import as_number, load, mapping_at, text_at
from aftercast.attribution.rules.records import HouseView
from aftercast.attribution.rules.taxonomy import GROUPS, KNOWN_REGIONS, SECTORS, plain_key
from aftercast.clock import format_time, real_now
from aftercast.errors import DamageError, InputError
from aftercast.files import make_private_folder, write_private
from aftercast.home import Home
from aftercast.intake.values import read_date

LOCK = "house_views"

_TILT_GROUPS = (*GROUPS, "factors", "styles")
_SHORT_NAMES = {
    "id": "view_id",
    "name": "view_name",
    "effective": "effective_date",
    "expires": "valid_through",
    "sector": "sectors",
    "region": "regions",
    "theme": "themes",
}
_METADATA = (
    "view_id",
    "view_name",
    "effective_date",
    "valid_through",
    "auto_expire_days",
    "calibration_status",
)
_KEYS = (*_METADATA, *_TILT_GROUPS, "excludes", "metadata", "tilts")
_EXAMPLE = "`sectors: {energy: -2, health_care: 1}`"


@dataclass(frozen=True)
class Published:
    view: HouseView
    archived: HouseView | None
    warnings: list[str]


def add_view(home: Home, file: Path) -> Published:
    """Publish the view in a file, naming the file in any error."""
    try:
        return publish_view(home, load(file))
    except ValueError as error:
        raise InputError(f"{file}: {error}.") from None


def publish_view(home: Home, stated: Mapping[str, Any]) -> Published:
    """Make a view active, as the next version of the one it names or else of the active one.

    Raises `ValueError` for what is wrong with `stated`.
    """
    folders = own_folders(home)
    with home.lock(LOCK), writing("the view"):
        view_folder = own_view_folder(home)
        document = _complete(_sorted_out(stated), view_folder, home)
        view = parse_view(document, home.settings.attribution.default_life_days)
        if view.effective and view.expiry and view.expiry < view.effective:
            raise ValueError(f"it expires on {view.expiry}, before it takes effect")
        make_private_folder(folders.views)
        with appending(folders.audit_log) as log:
            archived, logged = view_folder.active, False
            if archived and _said(load(folders.active_view)) == _said(document):
                # A repeat, perhaps of a command that was cut short before its audit row.
                view, archived = archived, None
                logged = log.has(action="save", view_id=view.view_id, version_id=view.version_id)
            else:
                if archived:
                    name = f"{file_name(archived.view_id)}-{file_name(archived.version_id)}"
                    content = folders.active_view.read_bytes()
                    write_private(folders.archive / name / "view.yaml", content)
                write_private(folders.active_view, as_yaml(document))
            if not logged:
                log.append(
                    audit_row(home, view, "aftercast-view-add", "save", applied=False)
                    | {"view_hash": document["metadata"]["view_hash"]}
                )
    return Published(view, archived, [*_warnings(view), *elsewhere(home)])


def own_view_folder(home: Home) -> ViewFolder:
    """Read the home's own views, and refuse to go on if any of them is damaged."""
    view_folder = read_view_folder(home, own_folders(home))
    if view_folder.damaged:
        raise DamageError(f"{view_folder.problems[0]} Restore it, or move it aside.")
    return view_folder


def elsewhere(home: Home) -> list[str]:
    """Return a warning if `attribute` reads other folders than the home's own."""
    own, used = own_folders(home), find_folders(home)
    if own == used:
        return []
    other = used.views if used.views != own.views else used.chains
    return [
        f"This was saved in the home, but {other} is read first. To use the home's, pass "
        f"--view-dir {own.views} --chains-dir {own.chains} to `attribute`, or set "
        "`use_parallax = false` and no folder under [attribution]."
    ]


def audit_row(
    home: Home, view: HouseView, skill: str, action: str, applied: bool
) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "ts": format_time(home.now()),
        # An auditor should see that the clock was pinned, and when the row was really written.
        **({"entered_at": format_time(real_now())} if home.pinned else {}),
        "view_id": view.view_id,
        "version_id": view.version_id,
        "skill": skill,
        "action": action,
        "applied": applied,
    }


def as_yaml(document: Mapping[str, Any]) -> bytes:
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(dict(document), Dumper=dumper, sort_keys=False, allow_unicode=True).encode()


def _said(document: Mapping[str, Any]) -> dict[str, Any]:
    """Return what tells a repeat: the metadata, with the tilts' hash, less version and time."""
    metadata = mapping_at(document, "metadata")
    return {key: metadata[key] for key in metadata if key not in ("version_id", "upload_timestamp")}


def _sorted_out(stated: Mapping[str, Any]) -> dict[str, Any]:
    """Normalise and check a view's keys, be they at the top or under `view.yaml`'s headings."""
    flat = {_SHORT_NAMES.get(plain_key(key), plain_key(key)): stated[key] for key in stated}
    tilts = {
        _SHORT_NAMES.get(plain_key(group), plain_key(group)): tilted
        for group, tilted in mapping_at(flat, "tilts").items()
    }
    for key in flat:
        if key not in _KEYS:
            raise ValueError(f"{key!r} is not part of a view. {_hint(key, _KEYS)}")
    for group in tilts:
        if group not in _TILT_GROUPS and get_close_matches(group, GROUPS, cutoff=0.8):
            raise ValueError(f"{group!r} is not a group of tilts. {_hint(group, GROUPS)}")
    tilts |= {group: flat[group] for group in _TILT_GROUPS if group in flat}
    if not any(group in tilts for group in _TILT_GROUPS) and "tilts" not in flat:
        raise ValueError(f"it has no tilts. Write them like {_EXAMPLE}")
    return {**mapping_at(flat, "metadata"), **flat, "tilts": tilts}


def _complete(stated: Mapping[str, Any], view_folder: ViewFolder, home: Home) -> dict[str, Any]:
    name = text_at(stated, "view_name")
    view_id = text_at(stated, "view_id")
    if view_id and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", view_id):
        raise ValueError(f"the id {view_id!r} may have only letters, digits, - and _, up to 60")
    if not view_id:
        fresh = file_name(plain_key(name or "house view").replace("_", "-"))[:60]
        view_id = view_folder.active.view_id if view_folder.active else fresh
    earlier = [version.view for version in view_folder.versions if version.view.view_id == view_id]
    numbers = [int(view.version_id[1:]) for view in earlier if view.version_id[1:].isdecimal()]

    effective = _typed_date(stated, "effective_date") or home.now().date()
    metadata = {
        "view_id": view_id,
        "version_id": f"v{max(numbers, default=0) + 1}",
        "view_name": name or (earlier[-1].name if earlier else view_id),
        "effective_date": effective.isoformat(),
        "calibration_status": text_at(stated, "calibration_status") or "heuristic_phase0",
        "upload_timestamp": format_time(home.now()),
    }
    if expiry := _typed_date(stated, "valid_through"):
        metadata["valid_through"] = expiry.isoformat()
    life = stated.get("auto_expire_days", home.settings.attribution.default_life_days)
    said = {"tilts": _checked(stated["tilts"]), "excludes": stated.get("excludes") or []}
    lasts = {} if expiry else {"auto_expire_days": life}
    return {"metadata": metadata | lasts | {"view_hash": view_hash(said)}, **said}


def _checked(groups: Mapping[str, Any]) -> dict[str, Any]:
    """Validate typed tilts. What only warns in an archive is refused while it can be fixed."""
    typed = {
        group: {key: _typed_size(size) for key, size in mapping_at(groups, group).items()}
        for group in GROUPS
    }
    tilts, problems = parse_tilts(typed)
    if problems:
        raise ValueError(problems[0])
    for tilt in tilts:
        if tilt.group == "sectors" and tilt.key not in SECTORS:
            raise ValueError(f"{tilt.key!r} is not a GICS sector. {_hint(tilt.key, SECTORS)}")
    modelled = {g: {tilt.key: tilt.size for tilt in tilts if tilt.group == g} for g in GROUPS}
    return modelled | {group: groups[group] for group in groups if group not in GROUPS}


def _typed_date(stated: Mapping[str, Any], key: str) -> date | None:
    """Read a date in any unambiguous spelling, since this file is written by hand."""
    try:
        return read_date(text_at(stated, key))
    except InputError as error:
        raise ValueError(f"`{key}`: {str(error).rstrip('.')}") from None


def _typed_size(size: object) -> object:
    number = as_number(size.replace("−", "-")) if isinstance(size, str) else None
    return size if number is None else number


def _hint(key: str, known: tuple[str, ...]) -> str:
    nearest = get_close_matches(key, known, n=1)
    return f"The nearest is {nearest[0]}" if nearest else f"Use one of {', '.join(known)}"


def _warnings(view: HouseView) -> list[str]:
    return [
        f"The region {tilt.key!r} is no country or bloc that Aftercast knows. It will tilt only "
        "holdings that are classified with exactly that region."
        for tilt in view.tilts
        if tilt.group == "regions" and tilt.key not in KNOWN_REGIONS
    ]
