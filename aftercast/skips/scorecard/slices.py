"""Choosing the skips that a scorecard is about, by the values of their fields."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.errors import InputError, UsageError
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.market.instruments import describe
from aftercast.market.symbols import normalise
from aftercast.plain import plain
from aftercast.skips.records import IS_LIVE
from aftercast.skips.schemas import COUNTERFACTUALS, SKIPS
from aftercast.skips.scorecard.schema import NOT_GIVEN
from aftercast.store.frames import read_frame
from aftercast.store.tables.skips import skips
from aftercast.wording import counted, first_few, shortened

MOST_NAMED = 20
ANOTHER_CHANCE = (
    "Each further slice gives luck another chance, which the intervals do not allow for. "
    "A verdict found by trying several is a hunch to test on later skips."
)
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
_OUTCOMES = [*(name for name in COUNTERFACTUALS.names if name != "skip_ref"), "class", "outcome"]
_SOUNDS_LIKE_OUTCOME = re.compile(r"outcome|result|pnl|p&l|profit|return|regret|hindsight|winner")
_SAME = {"yes": "true", "no": "false", label_key(NOT_GIVEN): ""}
_SIDES = {"buy": "long", "sell": "short"}

# A field and a value that it must have, both as the user wrote them.
FieldValue = tuple[str, str]


class NoMatch(InputError):
    """Values that no skip has."""


@dataclass(frozen=True)
class Slice:
    since: date | None = None
    # None for all skips.
    skip_ids: "pd.Series[str] | None" = None
    # What to say beside the slice's scorecard.
    cautions: Sequence[str] = ()


def read_condition(text: str) -> FieldValue:
    """Split FIELD=VALUE."""
    field, equals, value = text.partition("=")
    if not equals or not field.strip() or field.rstrip().endswith(("<", ">", "!")):
        raise UsageError(
            f"{shortened(text)!r} is not FIELD=VALUE. Write it like grade=A. Only = is "
            "understood; repeat --where for a field to allow several values."
        )
    return field, value.removeprefix("=")


def conditions_of(where: Mapping[str, object] | None) -> list[FieldValue]:
    """Turn a mapping of fields to values, or to lists of values, into (field, value) pairs."""
    if where is not None and not isinstance(where, Mapping):
        raise UsageError(f"`where` maps fields to values, like {{'grade': 'A'}}, not {where!r}.")
    return [(str(field), text) for field, value in (where or {}).items() for text in _texts(value)]


def find_slice(home: Home, where: Sequence[FieldValue], since: date | None = None) -> Slice:
    """Find the skips that have, in every field named, one of the values given for it."""
    if not where:
        return Slice(since)
    records, own = _read(home, since)
    if records.empty:
        raise NoMatch(f"There are no skips {f'from {since} on' if since else 'yet'}.")
    wanted: dict[str, list[str]] = {}
    for field, value in where:
        wanted.setdefault(_field_named(field, own), []).append(value)
    chosen, cautions = pd.Series(True, records.index), [ANOTHER_CHANCE]
    for field, values in wanted.items():
        texts = _values_of(field, records, own)
        fits = {value: _matching(home, field, value, texts, records) for value in values}
        if absent := [value for value, rows in fits.items() if rows.empty]:
            if len(absent) == len(fits):
                raise NoMatch(_none_has(field, absent, texts, since))
            cautions.append(_none_has(field, absent, texts, since))
        chosen &= records.index.isin([row for rows in fits.values() for row in rows])
    if not chosen.any():
        raise NoMatch(f"No skip has those values of {' and '.join(wanted)} together.")
    cautions += _hindsight_warnings([field for field in wanted if field in own], records[chosen])
    return Slice(since, records.loc[chosen, "skip_id"], cautions)


def _read(home: Home, since: date | None) -> tuple[pd.DataFrame, dict[str, dict[int, Any]]]:
    """Read the live records, and for each of the user's own fields its values by record."""
    query = skips.select().where(IS_LIVE, skips.c.date >= since if since else sa.true())
    with home.ledger.read() as conn:
        records, instruments = read_frame(conn, query), describe(conn).values()
    ids = records["instrument_id"]
    records["currency"] = ids.map({one.id: one.currency for one in instruments})
    records["latest_ticker"] = ids.map({one.id: one.symbol for one in instruments})
    own: dict[str, dict[int, Any]] = {}
    spellings = dict.fromkeys(map(_name_key, _FIELDS), "")
    for row, text in enumerate(records["other_fields"].fillna("{}").tolist()):
        for name, value in json.loads(text).items():
            # As in `skip list`, one that has the name of a field of every skip is `own_` that.
            free = spellings.setdefault(_name_key(name), name) or f"own_{name}"
            own.setdefault(free, {})[row] = value
    return records, own


def _field_named(text: str, own: Iterable[str]) -> str:
    names = {_name_key(other): name for name, others in _ALSO_CALLED.items() for other in others}
    names |= {_name_key(name): name for name in (*own, *_FIELDS)}
    if field := names.get(_name_key(text)):
        return field
    fields = first_few([*_FIELDS, *sorted(shortened(name, 40) for name in own)], 3 * MOST_NAMED)
    if _name_key(text) in map(_name_key, _OUTCOMES):
        raise UsageError(
            f"{text.strip()} is part of a skip's result, and skips chosen by how they turned out "
            f"would show a lesson that is not there. The fields are {fields}."
        )
    raise UsageError(f"No skip has a field {shortened(text, 40)!r}. The fields are {fields}.")


def _values_of(
    field: str, records: pd.DataFrame, own: Mapping[str, dict[int, Any]]
) -> "pd.Series[str]":
    """List the field's values as text, by record. A list gives a line for each of its items."""
    if field in own:
        values = pd.Series([own[field].get(row) for row in records.index], dtype=object)
    else:
        values = records[field].astype(object)
    return values.map(_texts).explode().astype("str")


def _matching(
    home: Home, field: str, value: str, texts: "pd.Series[str]", records: pd.DataFrame
) -> "pd.Index[int]":
    key = _value_key(value)
    if field == "ticker":
        symbols = {value.strip().upper()}
        with suppress(InputError):
            symbols.add(normalise(value, home.settings))
        latest = records["latest_ticker"]
        named = latest[texts.isin(symbols) | latest.isin(symbols)]
        return records.index[latest.isin(named.unique())]
    if field == "currency" and (texts == value.strip()).any():  # GBp is not GBP.
        return texts.index[texts == value.strip()]
    if field in SKIPS.names and SKIPS.column(field).kind in ("date", "time"):
        day = re.sub(r"[/.]", "-", value.strip())
        day = re.sub(r"-(?=\d\b)", "-0", day)
        return texts.index[(texts + "-").str.startswith(f"{day}-")]
    key = _SIDES.get(key, key) if field == "side" else key
    return texts.index[texts.isin([text for text in texts.unique() if _value_key(text) == key])]


def _none_has(field: str, values: list[str], texts: "pd.Series[str]", since: date | None) -> str:
    commonest = {_value_key(text): text for text in texts.value_counts().index[::-1]}
    there = [shortened(text, 40) or NOT_GIVEN for text in reversed(commonest.values())]
    asked = " or ".join(repr(shortened(value, 40)) for value in values)
    return (
        f"No skip {f'from {since} on ' if since else ''}has {field} {asked}. "
        f"Its values are {first_few(there, MOST_NAMED)}."
    )


def _hindsight_warnings(own_fields: list[str], chosen: pd.DataFrame) -> list[str]:
    """Warn where a field of the user's own may have been filled in with the outcome known."""
    harm = "the slice is chosen by its outcome, and its verdicts mean nothing."
    if telling := [name for name in own_fields if _SOUNDS_LIKE_OUTCOME.search(_name_key(name))]:
        return [f"{telling[0]} sounds like an outcome. If it was filled in after the move, {harm}"]
    late = (chosen["recorded_at"] > chosen["expiry"]).sum()
    if own_fields and late:
        return [
            f"{counted(late, 'skip')} of these went into the journal after the window had ended. "
            f"If {' or '.join(own_fields)} was filled in with hindsight, {harm}"
        ]
    return []


def _texts(value: object) -> list[str]:
    """Write a value, or each item of a list, as text. A missing value is the empty text."""
    if isinstance(value, list | tuple | set):
        return [text for item in value for text in _texts(item)] or [""]
    shown = plain(value)
    if isinstance(value, datetime) and shown:
        return [shown[:10]]
    if isinstance(shown, float):
        return [f"{shown:.15g}"]
    return ["" if shown is None else shown if isinstance(shown, str) else json.dumps(shown)]


def _name_key(name: str) -> str:
    return label_key(name).replace("-", "")


def _value_key(text: str) -> str:
    """Reduce a value to a key that ignores case, spaces, underscores and the form of a number."""
    with suppress(ValueError):
        if "_" not in text and math.isfinite(number := float(text)):
            return f"{number + 0.0:.15g}"
    return _SAME.get(label_key(text), label_key(text))
