"""Putting decisions into a scorecard's rows, by anything that was known when they were made."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aftercast.arrays import Rows
from aftercast.errors import UsageError
from aftercast.evidence.verdicts import NOT_GIVEN
from aftercast.labels import label_key, sounds_like_outcome
from aftercast.trades.schemas import DECISIONS
from aftercast.wording import first_few, shortened

NO_HABIT = "(no habit)"
FIELDS = (
    *("side", "kind", "habit", "setup-type", "reason", "account", "ticker", "currency"),
    *("year", "month", "weekday", "all"),
)
_ALSO_CALLED = {"habits": "habit", "setup": "setup-type", "symbol": "ticker"}
_DATE_PATTERNS = {"year": "%Y", "month": "%Y-%m", "weekday": "%A"}


@dataclass(frozen=True)
class Groups:
    """Decisions in rows. One with several habits or tags is in several."""

    # For each place in a row: the decision's position, and the row's.
    decision: Rows
    row: Rows
    names: list[str]


def field_named(text: str, decisions: pd.DataFrame) -> str:
    """Find which of `FIELDS`, or of the user's own, is meant."""
    own = sorted({name for fields in _own_fields(decisions).values() for name in fields})
    names = {label_key(name): name for name in (*own, *FIELDS)} | _ALSO_CALLED
    field = names.get(label_key(text))
    is_result = label_key(text) in map(label_key, DECISIONS.names) and field is None
    if is_result or (field not in FIELDS and sounds_like_outcome(text)):
        cause = (
            f"{shortened(text, 40)!r} is not a label known before the result, and rows chosen by "
            "how they turned out would show a lesson that is not there."
        )
    elif field is None:
        cause = f"No decision has a field {shortened(text, 40)!r}."
    else:
        return field
    usable = [shortened(name, 40) for name in own if not sounds_like_outcome(name)]
    raise UsageError(f"{cause} The fields are {first_few([*FIELDS, *usable], 40)}.")


def group_by(decisions: pd.DataFrame, field: str) -> Groups:
    """Group by a field. Spellings of one label are one row, named by the commonest."""
    spelling, written = pd.factorize(_written(decisions, field), use_na_sentinel=False)
    each = pd.Series([_labels(value, field) for value in written], dtype=object).explode()
    labels = pd.DataFrame({"spelling": each.index, "label": each.to_numpy()})
    is_free_text = field not in ("account", "ticker", "currency")
    labels["key"] = labels["label"].map(label_key) if is_free_text else labels["label"]
    labels["uses"] = np.bincount(spelling, minlength=len(written))[labels["spelling"]]
    uses = labels.groupby(["key", "label"])["uses"].sum().reset_index()
    best = uses.sort_values("uses", ascending=False, kind="stable").drop_duplicates("key")
    labels["row"] = pd.Index(best["key"]).get_indexer(pd.Index(labels["key"]))
    places = pd.DataFrame({"spelling": spelling, "decision": np.arange(len(spelling))})
    places = places.merge(labels[["spelling", "row"]].drop_duplicates())
    return Groups(places["decision"].to_numpy(), places["row"].to_numpy(), best["label"].tolist())


def _written(decisions: pd.DataFrame, field: str) -> "pd.Series[str]":
    if field == "all":
        return pd.Series("all", decisions.index)
    if field in _DATE_PATTERNS:
        days = decisions["date"].drop_duplicates()
        return decisions["date"].map(days.dt.strftime(_DATE_PATTERNS[field]).set_axis(days))
    columns = {"habit": "habits", "setup-type": "setup_type"}
    return decisions[columns.get(field, field) if field in FIELDS else "other_fields"]


def _labels(value: object, field: str) -> list[str]:
    """List the rows that one written value puts a decision in."""
    if not isinstance(value, str):
        return [NO_HABIT if field == "habit" else NOT_GIVEN]
    if field in FIELDS:
        return value.split() if field == "habit" else [value]
    own = json.loads(value).get(field)
    items = own if isinstance(own, list) else [own]
    return [str(item) for item in items if item not in (None, "")] or [NOT_GIVEN]


def _own_fields(decisions: pd.DataFrame) -> dict[str, dict[str, object]]:
    return {text: json.loads(text) for text in decisions["other_fields"].dropna().unique()}
