"""Choosing the skips that a scorecard is about, by the values of their fields."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import pandas as pd

from aftercast.errors import InputError, UsageError
from aftercast.evidence.verdicts import NOT_GIVEN
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.market.ambiguity import coin_named
from aftercast.market.symbols import normalise
from aftercast.skips.history import before_hindsight
from aftercast.skips.own_fields import field_name
from aftercast.skips.reasons import matching, read_merges
from aftercast.skips.schemas import SKIPS
from aftercast.skips.scorecard import fields
from aftercast.skips.scorecard.fields import MOST_NAMED, hindsight_warnings, read_records
from aftercast.wording import counted, first_few, shortened

ANOTHER_CHANCE = (
    "Each further slice gives luck another chance, which the intervals do not allow for. "
    "A verdict found by trying several is a hunch to test on later skips."
)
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
    return [
        (str(field), text) for field, value in (where or {}).items() for text in fields.texts(value)
    ]


def find_slice(home: Home, where: Sequence[FieldValue], since: date | None = None) -> Slice:
    """Find the skips that have, in every field named, one of the values given for it."""
    if not where:
        return Slice(since)
    found = read_records(home, since)
    records = found.table
    if records.empty:
        raise NoMatch(f"There are no skips {f'from {since} on' if since else 'yet'}.")
    wanted: dict[str, list[str]] = {}
    for field, value in where:
        wanted.setdefault(found.field_named(field), []).append(value)
    chosen, cautions = pd.Series(True, records.index), [ANOTHER_CHANCE]
    for field, values in wanted.items():
        texts = found.values(field).map(fields.texts).explode().astype("str")
        fits = {value: _matching(home, field, value, texts, records) for value in values}
        if absent := [value for value, rows in fits.items() if rows.empty]:
            if len(absent) == len(fits):
                raise NoMatch(_none_has(field, absent, texts, since))
            cautions.append(_none_has(field, absent, texts, since))
        chosen &= records.index.isin([row for rows in fits.values() for row in rows])
        cautions += _relabelled(home, field, records)
    if not chosen.any():
        raise NoMatch(f"No skip has those values of {' and '.join(wanted)} together.")
    cautions += hindsight_warnings(
        [field for field in wanted if field in found.own], records[chosen]
    )
    return Slice(since, records.loc[chosen, "skip_id"], cautions)


def _relabelled(home: Home, field: str, records: pd.DataFrame) -> list[str]:
    """Warn of the skips whose value of a field was changed after their result was known."""
    with home.ledger.read() as conn:
        former = before_hindsight(conn, field_name(field))
    if count := records["skip_id"].isin(former).sum() if former else 0:
        return [f"The {field} of {counted(count, 'skip')} was edited after the result was known."]
    return []


def _matching(
    home: Home, field: str, value: str, texts: "pd.Series[str]", records: pd.DataFrame
) -> "pd.Index[int]":
    key = _value_key(value)
    if field == "ticker":
        symbols = {value.strip().upper(), *filter(None, [coin_named(value)])}
        with suppress(InputError):
            symbols.add(normalise(value, home.settings))
        latest = records["latest_ticker"]
        named = latest[texts.isin(symbols) | latest.isin(symbols)]
        return records.index[latest.isin(named.unique())]
    if field == "reason" and value.strip():
        with home.ledger.read() as conn:
            return texts.index[texts.isin(matching(texts.unique(), value, read_merges(conn)))]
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


def _value_key(text: str) -> str:
    """Reduce a value to a key that ignores case, punctuation and the form of a number."""
    with suppress(ValueError):
        if "_" not in text and math.isfinite(number := float(text)):
            return f"{number + 0.0:.15g}"
    return _SAME.get(label_key(text), label_key(text))
