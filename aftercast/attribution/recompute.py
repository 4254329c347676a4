"""For `verify`: the stored series against a fresh one, and the archive against its hashes."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from aftercast.attribution.audit import read_audit_log
from aftercast.attribution.folders import find_folders, reports_folder
from aftercast.attribution.inputs import every_subject
from aftercast.attribution.schemas import ATTRIBUTION_SEGMENTS
from aftercast.attribution.update import view_series
from aftercast.attribution.views import read_shelf
from aftercast.errors import AftercastError
from aftercast.grader import Difference
from aftercast.home import Home

TOLERANCE_BPS = 1e-4
_FIGURES = [name for name in ATTRIBUTION_SEGMENTS.names if name.endswith("_bps")]


def recompute(home: Home) -> list[Difference]:
    """For each view, the first stored day that its chains and prices do not give."""
    now = home.now()
    stored = home.warehouse.read(ATTRIBUTION_SEGMENTS, end=now.date())
    if stored.empty:
        return []
    subjects, _ = every_subject(home, now, stored["date"].max().date())
    fresh = {subject.view.view_id: view_series(home, subject, now).rows for subject in subjects}
    return [
        difference
        for view_id, rows in stored.groupby("view_id")
        for difference in _differences(str(view_id), rows, fresh.get(str(view_id)))
    ]


def check_archive(home: Home) -> list[str]:
    """Breaks in the audit chain, and views and reports that no longer match their hashes."""
    try:
        folders = find_folders(home)
        shelf = read_shelf(folders, home.settings.attribution.default_life_days)
    except AftercastError as error:
        return [str(error)]
    problems = shelf.problems
    try:
        rows = read_audit_log(folders.audit_log)
    except AftercastError as error:
        return [*problems, str(error)]
    return problems + list(_altered_reports(home, rows))


def _altered_reports(home: Home, rows: list[dict[str, Any]]) -> Iterator[str]:
    """A bundle that was deleted or handed on is no damage; one that was edited is."""
    hashes = {str(row.get("bundle")): row.get("report_hash") for row in rows}
    for report in sorted(reports_folder(home).glob("*/report.md")):
        logged = hashes.get(report.parent.name)
        if logged and hashlib.sha256(report.read_bytes()).hexdigest() != logged:
            yield f"{report} does not match its report_hash in the audit log."


def _differences(
    view_id: str, stored: pd.DataFrame, fresh: pd.DataFrame | None
) -> Iterator[Difference]:
    table = ATTRIBUTION_SEGMENTS.name
    if fresh is None:
        yield Difference(table, view_id, "its view file is gone or damaged", revision=True)
        return
    key = ["date", "version_id"]
    both = stored.merge(fresh, on=key, how="left", suffixes=("", "_fresh"))
    was = both[_FIGURES].to_numpy(float)
    now = both[[f"{name}_fresh" for name in _FIGURES]].to_numpy(float)
    wrong = np.argwhere(~np.isclose(was, now, rtol=0, atol=TOLERANCE_BPS, equal_nan=True))
    if len(wrong):
        at, figure = wrong[0]
        row = both.iloc[at]
        yield Difference(
            table,
            f"{view_id} {row['version_id']} {row['date']:%Y-%m-%d}",
            f"{_FIGURES[figure]} is stored as {was[at, figure]:.4f} and computes to "
            f"{now[at, figure]:.4f}",
            revision=row["inputs_hash"] != row["inputs_hash_fresh"],
        )
