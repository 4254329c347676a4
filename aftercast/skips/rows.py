"""The skips behind the report's figures, and what each opens onto."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Flags
from aftercast.drilldown import Detail, Key, ListField, MakeList, Ref, RowList, ref
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.skips.charts import skip_charts
from aftercast.skips.explain import explain_skips
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.cards import Scorecard
from aftercast.skips.scorecard.tally import is_doubtful
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side
from aftercast.wording import counted, signed_pct

MOST_DETAILS = 250
FIELDS = (
    ListField("name", "Skip", "name"),
    ListField("skip_date", "Date", "day", minor=True),
    ListField("result", "Result", "choice"),
    ListField("move", "Move", "pct"),
    ListField("excess", "Against the benchmark", "pct"),
    ListField("plan_r", "Plan, in R", "signed", minor=True),
    ListField("skip_reason", "Reason", "label", minor=True),
)
_PROBLEMS = (
    ListField("skip_id", "Skip", "name"),
    ListField("status", "Status", "choice"),
    ListField("detail", "Cause", "text", minor=True),
)
_GROUPS = (
    ListField("group", "Group", "text"),
    ListField("scored", "Scored", "count"),
    ListField("mean_move_pct", "Mean move", "pct", minor=True),
    ListField("mean_excess_pct", "Against the benchmark", "pct"),
    ListField("verdict", "Verdict", "choice"),
    ListField("why", "Why", "text", minor=True),
)
_COUNTS = "status = 'scored' AND price_doubtful IS NOT TRUE"
_ORDER = (
    "Those that count come first, newest first. Moves are those of the trade you passed on, so a "
    "plus is a gain that you missed."
)


def skip_ref(row: Any) -> Ref:
    return ref("skip", row.skip_id)


def skip_details(home: Home, keys: Sequence[Key]) -> dict[Key, Detail]:
    return {
        (skip_id,): Detail(
            skip.explanation.title,
            skip.explanation,
            skip_charts(skip),
            f"explain skip {shlex.quote(skip_id)}",
        )
        for skip_id, skip in explain_skips(home, [key[0] for key in keys if key]).items()
    }


def shown(results: pd.DataFrame) -> pd.DataFrame:
    """Give rows of `counterfactuals` their `FIELDS`. Only those that count have figures."""
    counts = (results["status"] == "scored") & ~is_doubtful(results)
    status = results["status"].mask(is_doubtful(results), "doubtful price")
    return results[["skip_id", "skip_date", "skip_reason"]].assign(
        name=results["ticker"].mask(results["side"] == "short", results["ticker"] + " short"),
        result=results["outcome_class"].where(counts, status),
        move=trade_side(results).where(counts),
        excess=trade_side(results, "excess_move_pct").where(counts),
        plan_r=results["plan_r"].where(counts),
    )


@dataclass
class SkipLists:
    """Lists that are cut from the very rows that the scorecards were summed from."""

    scorecards: Mapping[str, Scorecard]
    problems: pd.DataFrame
    _keys: dict[str, "pd.Series[Any]"] = field(default_factory=dict)

    def makers(self) -> dict[str, MakeList]:
        return {
            "skips": self._skips,
            "skip-group": self._group,
            "skip-scorecard": self._scorecard,
            "skip-problems": self._problems,
        }

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return shown(self.scorecards["reason"].results)

    def _list(self, title: str, figure: str, among: Flags, command: str | None) -> RowList:
        newest = np.flatnonzero(among)[::-1]
        order = np.argsort(self._frame["move"].isna().to_numpy()[newest], kind="stable")
        about = f"{figure} {_ORDER}".strip()
        return RowList(
            *(title, about, FIELDS, self._frame, skip_ref, command or "counterfactuals"),
            positions=newest[order],
            among_others=command is None,
        )

    def _skips(self, key: Key) -> RowList | None:
        result, every = self._frame["result"], np.ones(len(self._frame), bool)
        match key:
            case ("all",):
                total = next(self.scorecards["reason"].total.itertuples())
                return self._list("All skips", _figure(total), every, "counterfactuals")
            case ("missed",):
                title, among = "Skips that missed a winner", result.isin(MISSED)
                where = f"{_COUNTS} AND outcome_class IN {tuple(MISSED)}"
            case ("dodged",):
                title, among = "Skips that dodged a loss", result.isin(DODGED)
                where = f"{_COUNTS} AND outcome_class IN {tuple(DODGED)}"
            case ("uncounted",):
                title, among = "Skips that count in no figure", self._frame["move"].isna()
                where = f"NOT ({_COUNTS})"
            case _:
                return None
        return self._list(title, "", among.to_numpy(), f'sql "FROM counterfactuals WHERE {where}"')

    def _group(self, key: Key) -> RowList | None:
        if len(key) != 2 or (card := self.scorecards.get(key[0])) is None:
            return None
        by, group = key
        row = next(card.rows[card.rows["group"] == group].itertuples(), None)
        if row is None:
            return None
        if by not in self._keys:
            labels = card.groups.labels.astype("category")
            self._keys[by] = labels.map(label_key).astype("category")
        among = np.zeros(len(self._frame), bool)
        among[self._keys[by].index[self._keys[by] == label_key(group)]] = True
        command = f"counterfactuals --reason {shlex.quote(group)}" if by == "reason" else None
        title = f"Skips with the {by.replace('-', ' ')} “{group}”"
        return self._list(title, _figure(row), among, command)

    def _scorecard(self, key: Key) -> RowList | None:
        if len(key) != 1 or (card := self.scorecards.get(key[0])) is None:
            return None
        return RowList(
            f"Skips by {card.by.replace('-', ' ')}",
            "Verdicts come first, then the largest groups. A mean without a verdict may be luck.",
            _GROUPS,
            card.rows,
            lambda row: ref("skip-group", card.by, row.group),
            f"skip scorecard --by {card.by}",
        )

    def _problems(self, key: Key) -> RowList:
        about = "They could not be scored, or something about them is in doubt."
        frame = self.problems[[each.column for each in _PROBLEMS]]
        return RowList(
            "Skips to look at",
            about,
            _PROBLEMS,
            frame,
            skip_ref,
            "counterfactuals",
            among_others=True,
        )


def _figure(row: Any) -> str:
    """Say which figure of the scorecard a group's skips make up."""
    if not row.benchmarked:
        return str(row.why)
    interval = f" ({span})" if (span := words.interval_text(row)) else ""
    skips = counted(row.scored, "scored skip")
    if row.benchmarked < row.scored:
        skips = f"the {row.benchmarked:,} of {skips} whose benchmark has prices"
    return (
        f"Over {skips}, the mean against the benchmark is "
        f"{signed_pct(row.mean_excess_pct)}{interval}: {row.verdict}."
    )
