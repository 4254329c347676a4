"""The portfolios behind a house view's figures in the report, and what each opens onto."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from aftercast.attribution.report.charts import path_chart
from aftercast.attribution.results import ViewStatus
from aftercast.attribution.schemas import CUMULATIVE
from aftercast.drilldown import Detail, Key, ListField, MakeList, RowList, ref
from aftercast.explanation import Explanation
from aftercast.wording import signed

MOST_PORTFOLIOS = 24
_TOTALS = list(CUMULATIVE.values())
_NAMES = dict(zip(_TOTALS, ("Active", "Sectors", "Regions", "Themes", "Residual"), strict=True))
_PORTFOLIOS = (
    ListField("first", "From", "day"),
    ListField("last", "To", "day"),
    ListField("version_id", "Version", "label", minor=True),
    *(ListField(total, name, "signed", minor=name != "Active") for total, name in _NAMES.items()),
)
_VIEWS = (
    ListField("name", "View", "text"),
    ListField("start", "From", "day", minor=True),
    ListField("end", "To", "day"),
    ListField("active_bps", "Active, in bps", "signed"),
)


@dataclass
class ViewRows:
    views: Sequence[ViewStatus]

    def lists(self) -> dict[str, MakeList]:
        return {"views": self._views, "portfolios": self._portfolios}

    def details(self, keys: Sequence[Key]) -> dict[Key, Detail]:
        return {
            key: _detail(view, span)
            for view in self.views
            for span in _spans(view).itertuples()
            if (key := (view.view_id, str(span.run_id))) in keys
        }

    def _views(self, key: Key) -> RowList:
        return RowList(
            "House views",
            "The active one comes first, then the most recent.",
            _VIEWS,
            pd.DataFrame(map(vars, self.views)),
            lambda row: ref("portfolios", row.view_id),
            "view list",
        )

    def _portfolios(self, key: Key) -> RowList | None:
        if (view := next((each for each in self.views if (each.view_id,) == key), None)) is None:
            return None
        return RowList(
            view.name,
            "What was added against neutral while each portfolio was the latest, in basis points. "
            "The rows add up to the whole. The newest come first.",
            _PORTFOLIOS,
            _spans(view).iloc[::-1],
            lambda row: ref("portfolio", view.view_id, row.run_id),
            _command(view),
        )


def _spans(view: ViewStatus) -> pd.DataFrame:
    """Cut a view's series where each portfolio was bought, and give what each part added."""
    starts = view.rows.drop_duplicates("run_id")
    ends = pd.concat([starts.iloc[1:], view.rows.iloc[-1:]]).set_axis(starts.index)
    # Each part starts from where the one before it ended, and the first from nothing.
    before = ends[_TOTALS].shift(fill_value=0)
    added = ends[_TOTALS] - before
    return starts[["run_id", "version_id"]].assign(first=starts["date"], last=ends["date"], **added)


def _detail(view: ViewStatus, span: Any) -> Detail:
    rows = view.rows[view.rows["date"].between(span.first, span.last)]
    end = rows.iloc[-1]
    steps = [
        f"{name}: the running total went from {signed(end[total] - added, 2)} to "
        f"{signed(end[total], 2)} bps, which is {signed(added, 2)}."
        for total, name in _NAMES.items()
        if pd.notna(added := getattr(span, total))
    ]
    first, last = span.first.date(), span.last.date()
    decision = f"It cannot be valued yet: {view.waiting}"
    if steps:
        active, residual = span.cumulative_active_bps, span.cumulative_residual_bps
        decision = (
            f"From {first} to {last} it made {signed(active)} bps against neutral, of which the "
            f"tilts explain {signed(active - residual)} bps."
        )
    own = rows[rows["run_id"] == span.run_id].iloc[-1]
    names = ("run_id", "version_id", "counterfactual_quality", "dropped_weight_pct")
    title = f"The portfolio bought on {first}"
    told = Explanation(title, {name: own[name] for name in names}, [], [], steps, decision)
    since_bought = rows.assign(**{t: rows[t] - (end[t] - getattr(span, t)) for t in _TOTALS})
    charts = [path_chart(since_bought)] if steps else []
    return Detail(title, told, charts, f"{_command(view)} --window {first} {last}")


def _command(view: ViewStatus) -> str:
    return f"attribute --view {shlex.quote(view.view_id)}"
