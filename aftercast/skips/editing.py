"""Editing skips. A skip keeps its id, and each change is recorded with the old value. No pandas."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.market.instruments import lookup
from aftercast.skips import history
from aftercast.skips.drafts import SkipDraft, check_plan, checked, read_window
from aftercast.skips.entry import price_fields, typed_fields
from aftercast.skips.identity import Changes, differences, identity
from aftercast.skips.own_fields import (
    PLAN,
    field_name,
    read_own,
    read_tags,
    standard_name,
    write_own,
)
from aftercast.skips.records import IS_FINAL, IS_LIVE, TOPIC
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.store import changes
from aftercast.store.tables.skips import (
    skip_confirmations,
    skip_edits,
    skip_rescores,
    skip_results,
    skips,
    unscored_skips,
)
from aftercast.wording import storable

_PRICE_FIELDS = ("price_at_skip", "price_basis", "date")
_GRADED = (*_PRICE_FIELDS, "invalidation_window_days", "expiry", "side")
_LABELS = ("reason", "cluster_name", "setup_type", "setup_grade")
_NO_PLAN = {column.name: None for column in skip_results.c if column.name.startswith("plan_")}


@dataclass(frozen=True)
class SkipEdit:
    """What to change. None leaves a field as it is, and the empty text clears it."""

    reason: str | None = None
    price: object = None
    # Whether the price is from today's split-adjusted chart.
    adjusted: bool | None = None
    date: Any = None
    window: object = None
    side: str | None = None
    setup_type: str | None = None
    setup_grade: str | None = None
    cluster_name: str | None = None
    # The plan's levels and any field of the user's own.
    fields: Mapping[str, Any] | None = None
    add_tags: Sequence[str] = ()
    remove_tags: Sequence[str] = ()


@dataclass(frozen=True)
class Edited:
    skip_id: str
    changes: Changes
    after_result: bool

    @property
    def regraded(self) -> bool:
        return any(field in _GRADED for field in self.changes)

    def changes_text(self) -> str:
        shown = {field: values for field, values in self.changes.items() if field != "expiry"}
        return "; ".join(history.change_text(field, *values) for field, values in shown.items())

    def __str__(self) -> str:
        if not self.changes:
            return f"{self.skip_id} is already so. Nothing was changed."
        if self.regraded:
            effect = "The next run grades it again, and any earlier result is kept."
        elif any(field in PLAN for field in self.changes):
            effect = "Its grade stays, and the next run follows the new plan."
        else:
            effect = "No grade changes."
        late = " Its result was already known, and the scorecard says so."
        late *= self.after_result and not self.regraded
        return f"Edited {self.skip_id}: {self.changes_text()}. {effect}{late}"


def edit_skip(home: Home, skip_id: str, edit: SkipEdit, why: str | None = None) -> Edited:
    """Change a live skip. Raise `InputError` if the record would not be a valid one."""
    # A run that is grading must not store a result of the record as it was.
    with home.lock(COUNTERFACTUALS.name), home.ledger.write() as conn:
        stored = conn.execute(skips.select().filter_by(skip_id=skip_id)).mappings().one()
        draft = _edited_draft(stored, edit)
        record = checked(draft, stored["ticker"], home.settings.skips, home.now())
        return save_edit(home, conn, stored, record, why)


def save_edit(
    home: Home,
    conn: sa.Connection,
    stored: Mapping[Any, Any],
    record: Mapping[str, Any],
    why: str | None,
) -> Edited:
    """Make a stored skip equal a checked record. Hold the lock of `counterfactuals`."""
    skip_id, changed = stored["skip_id"], differences(stored, record)
    if not changed:
        return Edited(skip_id, {}, False)
    if changed.keys() & {*PLAN, "price_at_skip", "side"}:
        check_plan(record)
    if changed.keys() & {"date", "side", "setup_type"}:
        _check_identity(conn, stored, record)
    expiry = min(stored["expiry"], record["expiry"])
    edited = Edited(skip_id, changed, _result_is_known(home, conn, stored, expiry))
    values = {name: record[name] for name in (*_GRADED, *_LABELS) if name in changed}
    if changed.keys() - values.keys():
        values["other_fields"] = write_own(read_own(record["other_fields"]))
    conn.execute(skips.update().filter_by(skip_id=skip_id).values(values))
    why = why and storable(why)
    shared = {"skip_id": skip_id, "after_result": edited.after_result, "why": why, **home.stamps()}
    rows = [
        shared
        | {"field": storable(field), "kind": _kind(field), "old_value": old, "new_value": new}
        for field, pair in changed.items()
        for old, new in [[json.dumps(value, default=str) for value in pair]]
    ]
    conn.execute(skip_edits.insert(), rows)
    final = conn.scalar(sa.select(skip_results.c.id).filter_by(skip_id=skip_id).where(IS_FINAL))
    if edited.regraded:
        _reopen(home, conn, edited, final)
    elif changed.keys() & set(PLAN):
        conn.execute(skip_results.update().filter_by(id=final).values(_NO_PLAN))
    changes.note(conn, TOPIC, None, expiry)
    return edited


def _kind(field: str) -> str:
    if field in _GRADED:
        return history.CORRECTION
    return history.PLAN if field in PLAN else history.LABEL


def _reopen(home: Home, conn: sa.Connection, edited: Edited, final: int | None) -> None:
    skip_id = edited.skip_id
    if final is not None:
        why = f"corrected: {edited.changes_text()}"
        conn.execute(skip_rescores.insert().values(result_id=final, why=why, **home.stamps()))
    conn.execute(unscored_skips.delete().filter_by(skip_id=skip_id))
    conn.execute(unscored_skips.insert().values(skip_id=skip_id))
    if edited.changes.keys() & set(_PRICE_FIELDS):
        # What the user confirmed was the old price, on the old date.
        conn.execute(skip_confirmations.delete().filter_by(skip_id=skip_id))


def _result_is_known(
    home: Home, conn: sa.Connection, stored: Mapping[Any, Any], expiry: date
) -> bool:
    """Tell whether the skip has had a result, or was in the journal when `expiry` passed."""
    if stored["recorded_at"].date() <= expiry < home.now().date():
        return True
    return bool(
        conn.scalar(sa.select(sa.exists().where(skip_results.c.skip_id == stored["skip_id"])))
    )


def _check_identity(
    conn: sa.Connection, stored: Mapping[Any, Any], record: Mapping[str, Any]
) -> None:
    ticker, day = stored["ticker"], record["date"]
    if day != stored["date"] and lookup(conn, ticker, day) != stored["instrument_id"]:
        raise InputError(
            f"On {day}, {ticker} was another company. Void the skip and enter it anew."
        )
    query = skips.select().filter_by(instrument_id=stored["instrument_id"], date=day)
    for other in conn.execute(query.where(IS_LIVE)).mappings():
        if other["skip_id"] != stored["skip_id"] and identity(other) == identity(record):
            raise InputError(
                f"{other['skip_id']} already has that date, side and setup type. Void one of them."
            )


def _edited_draft(stored: Mapping[Any, Any], edit: SkipEdit) -> SkipDraft:
    own = read_own(stored["other_fields"])
    spellings = {field_name(name): name for name in own}
    for name, value in typed_fields(edit.fields or {}).items():
        own[spellings.get(field_name(name), standard_name(name))] = value
    unwanted = set(map(label_key, read_tags(edit.remove_tags)))
    tags = [*read_tags(own.get("tags")), *read_tags(edit.add_tags)]
    own["tags"] = [tag for tag in tags if label_key(tag) not in unwanted]
    draft = SkipDraft(
        stored["ticker"],
        other_fields=own,
        **{name: stored[name] for name in (*_GRADED, *_LABELS) if name != "expiry"},
    )
    if edit.price is not None or edit.adjusted is not None:
        adjusted = draft.price_basis == "adjusted" if edit.adjusted is None else edit.adjusted
        price = (draft.price_at_skip or "close") if edit.price is None else edit.price
        amount, basis = price_fields(price, adjusted)
        draft = replace(draft, price_at_skip=amount, price_basis=basis)
    given = {name: getattr(edit, name) for name in (*_LABELS, "date", "side")}
    given["invalidation_window_days"] = read_window(edit.window)
    return replace(draft, **{name: value for name, value in given.items() if value is not None})
