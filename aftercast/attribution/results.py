"""Stored attribution, as commands, pages and the Python API read it."""

from dataclasses import dataclass

import pandas as pd

from aftercast.attribution.archive.folders import find_folders
from aftercast.attribution.archive.views import read_view_folder
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.schemas import ATTRIBUTION_SEGMENTS, SEGMENTS
from aftercast.engine.progress import ran_after_now
from aftercast.engine.stages import Cadence
from aftercast.home import Home


@dataclass(frozen=True)
class ViewStatus:
    """A view's results up to its latest day. Figures are None while it is `waiting`."""

    view_id: str
    name: str
    active: bool
    # As in `attribute`: the day it took effect, which is before its first purchase.
    start: pd.Timestamp
    end: pd.Timestamp
    segments: int
    quality: str
    active_bps: float | None
    # Sectors, regions, themes and residual, which add up to `active_bps`.
    parts_bps: dict[str, float] | None
    largest_dropped_weight_pct: float
    largest_unclassified_weight_pct: float
    waiting: str | None
    # The versions that were added although they did not match their hashes.
    hash_mismatches: list[str]
    rows: pd.DataFrame


def segments(home: Home) -> pd.DataFrame:
    """Read every view's daily series, up to now."""
    end = home.now()
    if ran_after_now(home, ATTRIBUTION_SEGMENTS.name):
        # A later run valued today at closes that may be still to come.
        end = Cadence.DAILY.last_done(end)
    return home.warehouse.read(ATTRIBUTION_SEGMENTS, end=end.date(), columns=SEGMENTS.names)


def view_statuses(home: Home) -> list[ViewStatus]:
    """List each view's latest results: the active view first, then the most recent."""
    series = segments(home)
    if series.empty:
        return []
    view_folder = read_view_folder(home, find_folders(home))
    names = {version.view.view_id: version.view.name for version in view_folder.versions}
    found = []
    for key, rows in series.groupby("view_id"):
        view_id, last = str(key), rows.iloc[-1]
        known = pd.notna(last["cumulative_active_bps"])
        approximate = (rows["counterfactual_quality"] == "approximate").any()
        parts = {part: float(last[f"cumulative_{part}_bps"]) for part in (*GROUPS, "residual")}
        versions = [each.view for each in view_folder.versions if each.view.view_id == view_id]
        effective = [version.effective for version in versions if version.effective]
        status = ViewStatus(
            view_id=view_id,
            name=names.get(view_id, view_id),
            active=view_folder.active is not None and view_folder.active.view_id == view_id,
            start=min([*map(pd.Timestamp, effective), rows["date"].min()]),
            end=last["date"],
            segments=rows["version_id"].nunique(),
            quality="approximate" if approximate else "exact",
            active_bps=float(last["cumulative_active_bps"]) if known else None,
            parts_bps=parts if known else None,
            largest_dropped_weight_pct=float(rows["dropped_weight_pct"].max()),
            largest_unclassified_weight_pct=float(rows["unclassified_weight_pct"].fillna(0).max()),
            waiting=None if known else last["waiting"],
            hash_mismatches=[each.version_id for each in versions if each.hash_mismatch],
            rows=rows.reset_index(drop=True),
        )
        found.append(status)
    return sorted(found, key=lambda status: (status.active, status.end), reverse=True)
