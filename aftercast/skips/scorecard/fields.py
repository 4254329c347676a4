"""The fields of skips, the user's own included, by any of their names."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.errors import UsageError
from aftercast.home import Home
from aftercast.labels import label_key, sounds_like_outcome
from aftercast.market.instruments import describe
from aftercast.plain import plain
from aftercast.skips.own_fields import read_own, standard_name
from aftercast.skips.records import IS_LIVE
from aftercast.skips.schemas import COUNTERFACTUALS, SKIPS
from aftercast.store.frames import read_frame
from aftercast.store.tables.skips import skips
from aftercast.wording import counted, first_few, shortened

MOST_NAMED = 20
_FIELDS = [*(name for name in SKIPS.names if name != "other_fields"), "currency"]
_ALSO_CALLED = {
    "ticker": ("symbol",),
    "date": ("skip_date", "month", "year"),
    "price_at_skip": ("price",),
    "reason": ("skip_reason",),
    "invalidation_window_days": ("window", "window_days"),
    "side": ("direction",),
    "cluster_name": ("cluster",),
    "setup_type": ("setup",),
    "setup_grade": ("grade",),
}
_NAMES = {label_key(n): name for name in _FIELDS for n in (name, *_ALSO_CALLED.get(name, ()))}
_OUTCOMES = [*(name for name in COUNTERFACTUALS.names if name != "skip_ref"), "class", "outcome"]


@dataclass(frozen=True)
class Records:
    # The live skips, with `currency` and `latest_ticker`.
    table: pd.DataFrame
    # For each of the user's own fields, its values by row of the table.
    own: Mapping[str, dict[int, Any]]

    def field_named(self, text: str) -> str:
        names = _NAMES | {label_key(name): name for name in (*self.own, *_FIELDS)}
        if field := names.get(label_key(text)) or names.get(label_key(standard_name(text))):
            return field
        own = sorted(shortened(name, 40) for name in self.own)
        fields = first_few([*_FIELDS, *own], 3 * MOST_NAMED)
        if label_key(text) in map(label_key, _OUTCOMES):
            raise UsageError(
                f"{text.strip()} is part of a skip's result, and skips chosen by how they turned "
                f"out would show a lesson that is not there. The fields are {fields}."
            )
        raise UsageError(f"No skip has a field {shortened(text, 40)!r}. The fields are {fields}.")

    def values(self, field: str) -> "pd.Series[Any]":
        if field in self.own:
            return pd.Series([self.own[field].get(row) for row in self.table.index], dtype=object)
        return self.table[field].astype(object)


def usual_field(text: str) -> str | None:
    """Find the field of every skip that this is a name of."""
    return _NAMES.get(label_key(text))


def read_records(home: Home, since: date | None = None) -> Records:
    query = skips.select().where(IS_LIVE, skips.c.date >= since if since else sa.true())
    with home.ledger.read() as conn:
        records, instruments = read_frame(conn, query), describe(conn).values()
    ids = records["instrument_id"]
    records["currency"] = ids.map({one.id: one.currency for one in instruments})
    records["latest_ticker"] = ids.map({one.id: one.symbol for one in instruments})
    own: dict[str, dict[int, Any]] = {}
    spellings = dict.fromkeys(map(label_key, _FIELDS), "")
    for row, text in enumerate(records["other_fields"].fillna("").tolist()):
        for name, value in read_own(text).items():
            # As in `skip list`, one that has the name of a field of every skip is `own_` that.
            free = spellings.setdefault(label_key(name), name) or f"own_{name}"
            own.setdefault(free, {})[row] = value
    return Records(records, own)


def texts(value: object) -> list[str]:
    """Write a value, or each item of a list, as text. A missing value is the empty text."""
    if isinstance(value, list | tuple | set):
        return [text for item in value for text in texts(item)] or [""]
    shown = plain(value)
    if isinstance(value, datetime) and shown:
        return [shown[:10]]
    if isinstance(shown, float):
        return [f"{shown:.15g}"]
    return ["" if shown is None else shown if isinstance(shown, str) else json.dumps(shown)]


def hindsight_warnings(own_fields: list[str], chosen: pd.DataFrame) -> list[str]:
    """Warn where a field of the user's own may have been filled in with the outcome known."""
    harm = "the slice is chosen by its outcome, and its verdicts mean nothing."
    if telling := [name for name in own_fields if sounds_like_outcome(name)]:
        return [f"{telling[0]} sounds like an outcome. If it was filled in after the move, {harm}"]
    late = (chosen["recorded_at"] > chosen["expiry"]).sum()
    if own_fields and late:
        return [
            f"{counted(late, 'skip')} here went into the journal after the window had ended. "
            f"If {' or '.join(own_fields)} was filled in with hindsight, {harm}"
        ]
    return []
