"""Putting skips in a scorecard's rows, by any field or tag."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from aftercast.errors import UsageError
from aftercast.evidence.portfolio import DailyGains
from aftercast.evidence.verdicts import NOT_GIVEN
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.skips.history import before_hindsight
from aftercast.skips.own_fields import field_name, read_tags
from aftercast.skips.reasons import read_merges
from aftercast.skips.scorecard import fields
from aftercast.skips.scorecard.schema import ALL_SKIPS

# The fields that `counterfactuals` has, so that no record need be read.
_IN_RESULTS = {"reason": "skip_reason", "setup_type": "setup_type", "setup_grade": "setup_grade"}
_PERIODS = {"month": "datetime64[M]", "year": "datetime64[Y]"}


@dataclass(frozen=True)
class Groups:
    """The label of each skip, by its place among the results. One with two tags has two."""

    labels: "pd.Series[str]"
    # For the skips that were relabelled after their result was known, the labels until then.
    former: "pd.Series[str] | None" = None
    # Whether the rows follow each other in time.
    dated: bool = False
    cautions: Sequence[str] = ()

    def moves(self) -> list[tuple[int, str]]:
        """List (place, label's key) for each row that a skip joined or left in hindsight."""
        if self.former is None:
            return []
        now = self.labels[self.labels.index.isin(self.former.index)]
        was, is_now = (set(zip(s.index, s.map(label_key), strict=True)) for s in (self.former, now))
        return sorted(was ^ is_now)

    def spread(self, gains: DailyGains) -> DailyGains:
        """Repeat each skip's gains for each of its labels."""
        at = self.labels.index.to_numpy()
        return replace(gains, date=gains.date[at], days=gains.days[at], position=gains.position[at])


def plain_groups(results: pd.DataFrame, by: str) -> Groups | None:
    """Group by what the results themselves hold, if they hold that field."""
    if by == "all":
        return Groups(pd.Series(ALL_SKIPS, range(len(results)), "str"))
    if by in _PERIODS:
        periods, place = np.unique(
            results["skip_date"].to_numpy().astype(_PERIODS[by]), return_inverse=True
        )
        return Groups(
            pd.Series(periods.astype(str), dtype="str")[place].reset_index(drop=True), dated=True
        )
    if column := _IN_RESULTS.get(fields.usual_field(by) or ""):
        return Groups(results[column].fillna(NOT_GIVEN).reset_index(drop=True))
    return None


def find_groups(home: Home, results: pd.DataFrame, by: str) -> Groups:
    """Group rows of `counterfactuals` by a field, by `tag`, or by whether they have one tag."""
    by = by.strip()
    field = fields.usual_field(by) or by
    groups = plain_groups(results, by.lower())
    if by.lower() in ("all", *_PERIODS) and groups:
        return groups
    labels_of: Callable[[Any], list[str]] = fields.texts
    if groups is None:
        field, labels_of, groups = _from_records(home, results, by)
    with home.ledger.read() as conn:
        before, merges = before_hindsight(conn, field_name(field)), read_merges(conn)
    places = (
        pd.Index(results["skip_id"]).get_indexer(pd.Index(before, dtype="str")) if before else []
    )
    pairs = zip(places, before.values(), strict=True)
    former = _labels({place: labels_of(old) for place, old in pairs if place >= 0})
    if field == "reason" and merges.into:
        return Groups(groups.labels.map(merges.name), former.map(merges.name))
    return replace(groups, former=former)


def _from_records(
    home: Home, results: pd.DataFrame, by: str
) -> tuple[str, Callable[[Any], list[str]], Groups]:
    """Return the field that `by` names, what turns its value into labels, and the groups."""
    records = fields.read_records(home)
    labels_of: Callable[[Any], list[str]] = fields.texts
    try:
        field = records.field_named(by)
    except UsageError:
        field, wanted = "tags", label_key(by)
        tags = (tag for tags in records.own.get(field, {}).values() for tag in tags)
        if (tag := next((tag for tag in tags if label_key(tag) == wanted), None)) is None:
            raise

        def labels_of(value: Any) -> list[str]:
            return [tag if wanted in map(label_key, read_tags(value)) else f"not {tag}"]

    rows = pd.Index(records.table["skip_id"]).get_indexer(pd.Index(results["skip_id"]))
    # A skip that was voided this very moment has no record, and so no value.
    values = records.values(field).reindex(rows)
    labels = _labels(dict(enumerate(map(labels_of, values))))
    own = [field] if field in records.own else []
    cautions = fields.hindsight_warnings(own, records.table.reindex(rows))
    return field, labels_of, Groups(labels, dated=field in ("date", "expiry"), cautions=cautions)


def _labels(texts: dict[int, list[str]]) -> "pd.Series[str]":
    pairs = [
        (place, text or NOT_GIVEN)
        for place, own in texts.items()
        for text in {label_key(text): text for text in own}.values()
    ]
    index = pd.Index([place for place, _ in pairs], dtype="int64")
    return pd.Series([text for _, text in pairs], index, "str")
