"""Telling when two records are one skip, and how they differ. No pandas."""

import json
import math
from collections.abc import Mapping
from typing import Any

from aftercast.labels import label_key
from aftercast.skips.own_fields import field_name, read_own
from aftercast.wording import visible

Record = Mapping[Any, Any]
# The old and the new value of each field that differs.
Changes = dict[str, tuple[Any, Any]]

COLUMNS = (
    "date",
    "price_at_skip",
    "price_basis",
    "reason",
    "invalidation_window_days",
    "expiry",
    "side",
    "cluster_name",
    "setup_type",
    "setup_grade",
)


def identity(record: Record) -> tuple[str, str]:
    """Give what tells apart the skips of one instrument on one day."""
    return record["side"], label_key(visible(record["setup_type"] or ""))


def differences(old: Record, new: Record) -> Changes:
    """Compare two rows of the `skips` table field by field, the user's own included."""
    changed = {name: (old[name], new[name]) for name in COLUMNS if not _same(old[name], new[name])}
    if old["other_fields"] != new["other_fields"]:
        was, is_now = _own(old), _own(new)
        for name in dict.fromkeys([*was, *is_now]):
            if not _same(was.get(name), is_now.get(name)):
                changed[name] = was.get(name), is_now.get(name)
    return changed


def _own(record: Record) -> dict[str, Any]:
    own = {field_name(name): value for name, value in read_own(record["other_fields"]).items()}
    return {f"own_{name}" if name in COLUMNS else name: value for name, value in own.items()}


def _same(old: Any, new: Any) -> bool:
    """Compare two values, allowing for what a trip through a spreadsheet does to one."""
    if old == new or old is None or new is None:
        return bool(old == new)
    if isinstance(old, int | float) and isinstance(new, int | float):
        return max(abs(old), abs(new)) < 1e300 and math.isclose(old, new, rel_tol=1e-9)
    texts = {
        visible(each) if isinstance(each, str) else json.dumps(each, default=str)
        for each in (old, new)
    }
    return len(texts) == 1
