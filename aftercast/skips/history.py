"""What was edited in skips, and what their fields were before. No pandas."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from aftercast.home import Home
from aftercast.skips.records import skip_name
from aftercast.store.tables.skips import skip_edits, skips
from aftercast.wording import shortened

# A label changes no result, a plan changes only the plan's, and a correction is graded again.
LABEL, PLAN, CORRECTION = "label", "plan", "correction"
IS_EDITED = skips.c.skip_id.in_(sa.select(skip_edits.c.skip_id))


def list_edits(home: Home, *skip_ids: str) -> list[dict[str, Any]]:
    """List the changes to these skips or to all, oldest first, a field to a row."""
    query = skip_edits.select().order_by(skip_edits.c.edit_id)
    query = query.where(skip_edits.c.skip_id.in_(skip_ids)) if skip_ids else query
    with home.ledger.read() as conn:
        rows = conn.execute(query).mappings().all()
    return [
        {str(name): value for name, value in row.items()}
        | {name: as_text(json.loads(row[name])) for name in ("old_value", "new_value")}
        for row in rows
    ]


def as_text(value: object) -> str | None:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return None if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def change_text(field: str, old: object, new: object) -> str:
    """Write a change, such as "stop 95 → 96"."""
    was, is_now = (shortened(as_text(value) or "none", 60) for value in (old, new))
    return f"{field} {was} → {is_now}"


def edit_text(edit: Mapping[str, Any]) -> str:
    late = ", after its result was known" if edit["after_result"] else ""
    change = change_text(edit["field"], edit["old_value"], edit["new_value"])
    why = f" ({edit['why']})" if edit["why"] else ""
    return f"Edited on {edit['recorded_at']:%Y-%m-%d}{late}: {change}{why}."


def before_hindsight(conn: sa.Connection, field: str) -> dict[str, Any]:
    """Read what a field was when the result became known, for the skips where it changed since."""
    query = sa.select(skip_edits.c.skip_id, skip_edits.c.old_value)
    query = query.where(skip_edits.c.after_result, skip_edits.c.field == field)
    rows = conn.execute(query.order_by(skip_edits.c.edit_id.desc()))
    return {skip_id: json.loads(old) for skip_id, old in rows}


def edited_late(conn: sa.Connection, kind: str) -> list[str]:
    """List the skips that had an edit of this kind after their result was known."""
    query = sa.select(skip_edits.c.skip_id).where(skip_edits.c.after_result).filter_by(kind=kind)
    return list(conn.scalars(query.distinct()))


def former_values(conn: sa.Connection, fields: Collection[str]) -> list[tuple[str, str, Any]]:
    """List (skip id, field, old value) for every change to these fields, latest first."""
    query = sa.select(*skip_edits.c["skip_id", "field", "old_value"])
    query = query.where(skip_edits.c.field.in_(fields)).order_by(skip_edits.c.edit_id.desc())
    return [(skip_id, field, json.loads(old)) for skip_id, field, old in conn.execute(query)]


def former_names(home: Home) -> dict[str, set[str]]:
    """List, by id, the names that skips had before their date or their cluster was edited."""
    query = sa.select(*skips.c["skip_id", "ticker", "date", "cluster_name"]).where(IS_EDITED)
    with home.ledger.read() as conn:
        records = {row["skip_id"]: dict(row) for row in conn.execute(query).mappings()}
        changes = former_values(conn, ("date", "cluster_name"))
    names: dict[str, set[str]] = {}
    for skip_id, field, old in changes:
        records[skip_id][field] = old
        names.setdefault(skip_id, set()).add(skip_name(records[skip_id]))
    return names
