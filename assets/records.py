"""Showing the records in the UI. No run makes them, so their counts are reported from outside."""

from typing import Any

import dagster as dg

from aftercast.clock import readable_time
from aftercast.errors import AftercastError
from aftercast.grader import Grader
from aftercast.home import Home
from aftercast.registry import GRADERS


def report_records(home: Home, instance: dg.DagsterInstance) -> list[str]:
    """Report each kind of record that differs from what the UI shows, and name those kinds."""
    keys = [dg.AssetKey(grader.records) for grader in GRADERS]
    latest, changed = instance.get_latest_materialization_events(keys), []
    for grader, key in zip(GRADERS, keys, strict=True):
        event, shown = dg.AssetMaterialization(key, metadata=_counts(home, grader)), latest.get(key)
        before = shown and shown.asset_materialization
        if not before or dict(before.metadata) != dict(event.metadata):
            instance.report_runless_asset_event(event)
            changed.append(grader.records)
    return changed


def _counts(home: Home, grader: Grader) -> dict[str, Any]:
    try:
        counts, changed_at = grader.count_records(home)
    except AftercastError as error:
        return {"not counted": str(error)}
    return {
        "dagster/row_count": next(iter(counts.values())),
        **counts,
        "last change": readable_time(changed_at) if changed_at else "None has been entered yet.",
    }
