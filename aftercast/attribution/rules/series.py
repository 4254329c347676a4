"""A view's value added, day by day. No I/O.

Each period's figures are rounded before they are summed, so that carrying on from a stored day
gives exactly what starting from the first chain does.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aftercast.arrays import Flags, Floats
from aftercast.attribution.rules.effects import BPS, period_effects, recorded_weights
from aftercast.attribution.rules.periods import ChainPrices, Period
from aftercast.attribution.rules.records import ClassesByChain
from aftercast.attribution.rules.returns import SuspectPrice, holding_returns
from aftercast.attribution.rules.totals import is_unclassified
from aftercast.attribution.rules.weights import has_scores
from aftercast.attribution.schemas import CUMULATIVE
from aftercast.settings.attribution import AttributionSettings

DECIMALS = 6
_SUMMED = ["active_return_bps", "sectors_bps", "regions_bps", "themes_bps"]


class CannotCarryOn(Exception):
    """The stored day does not tell what the earlier periods earned."""


@dataclass
class _Segment:
    """One version's state on each day."""

    figures: Floats  # NaN while a suspect step is in the way
    waiting: NDArray[Any]
    run_id: NDArray[Any]
    dropped: Floats
    unclassified: Floats
    approximate: Flags

    @classmethod
    def empty(cls, days: int) -> Self:
        figures = np.zeros((days, len(_SUMMED)))
        nothing = np.full(days, None)
        dropped, unclassified = np.zeros((2, days))
        return cls(figures, nothing, nothing.copy(), dropped, unclassified, np.zeros(days, bool))


def daily_rows(
    periods: Sequence[Period],
    classes: ClassesByChain,
    prices: ChainPrices,
    rules: AttributionSettings,
    explain: Callable[[SuspectPrice], str],
    stored: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Build the series through the panel's last day, from the first purchase or after `stored`.

    `stored` is the view's rows up to some day. `periods` then need only begin with one that was
    bought so long before that day that all earlier ones were over.
    """
    panel = prices.panel
    first = periods[0].bought if stored is None else panel.row(stored["date"].max().date())
    days = np.arange(first, len(panel.close))

    def add_period(segment: _Segment, period: Period) -> None:
        chain, known = period.chain, classes[period.chain.run_id]
        held = days >= period.bought
        # Once every holding is sold the figures stand still, so later days need no valuing.
        valued, which = np.unique(
            np.minimum(days[held], period.next_decided + rules.max_gap_days), return_inverse=True
        )
        returns = holding_returns(period, valued, prices, rules.max_gap_days)
        effects = period_effects(chain, known, returns.total, returns.covered, rules)
        active = effects.recorded - effects.neutral
        figures = np.round(BPS * np.column_stack([active, effects.by_group]), DECIMALS)
        for suspect in sorted(returns.suspects, key=lambda suspect: -suspect.row):
            figures[suspect.days] = np.nan
            first_to_wait = suspect.days[which] & ~np.isnan(segment.figures[held, 0])
            segment.waiting[np.flatnonzero(held)[first_to_wait]] = explain(suspect)
        segment.figures[held] += figures[which]
        segment.run_id[held] = chain.run_id
        segment.dropped[held] = 100 * effects.dropped_weight[which]
        lacking = [is_unclassified(each, chain.view) for each in known]
        segment.unclassified[held] = (
            100 * ((returns.covered & lacking) @ recorded_weights(chain))[which]
        )
        segment.approximate[held] |= not has_scores(chain.holdings)

    segments: dict[str, _Segment] = defaultdict(lambda: _Segment.empty(len(days)))
    running = np.full(len(days), None)
    for period in periods:
        version = period.chain.view.version_id
        add_period(segments[version], period)
        running[days >= period.bought] = version
    if stored is not None:
        for row in stored.drop_duplicates("version_id", keep="last").to_dict("records"):
            _add_earlier_periods(segments[row["version_id"]], row)

    dates = np.datetime64(panel.origin) + days
    rows = _frame(segments, running, dates.astype("datetime64[us]"))
    return rows if stored is None else rows[rows["date"] > dates[0]]


def _add_earlier_periods(segment: _Segment, row: dict[Any, Any]) -> None:
    """Add what earlier periods earned: the stored row's figures less these periods' on its day."""
    if np.isnan(segment.figures[0]).any():
        raise CannotCarryOn
    earlier = np.array([row[name] for name in _SUMMED], dtype=float) - segment.figures[0]
    segment.figures += earlier
    if np.isnan(earlier).any():
        segment.waiting[:] = row["waiting"]
    segment.approximate |= row["counterfactual_quality"] == "approximate"


def _frame(
    segments: dict[str, _Segment], running: NDArray[Any], dates: NDArray[np.datetime64]
) -> pd.DataFrame:
    whole = _named(sum((segment.figures for segment in segments.values()), np.zeros((1, 1))))
    whole_waiting = np.full(len(dates), None)
    for _, segment in sorted(segments.items(), key=lambda item: item[0]):
        whole_waiting = np.where(pd.isna(whole_waiting), segment.waiting, whole_waiting)

    frames: list[pd.DataFrame] = []
    for version, segment in segments.items():
        state = np.nan_to_num(np.round(segment.figures, DECIMALS), nan=np.finfo(float).max)
        moved = np.concatenate([[False], (state[1:] != state[:-1]).any(axis=1)])
        waiting = np.where(pd.isna(segment.waiting), whole_waiting, segment.waiting)
        columns = {
            "version_id": version,
            "date": dates,
            "run_id": pd.array(segment.run_id, dtype="str"),
            **_named(segment.figures),
            **{total: whole[figure] for figure, total in CUMULATIVE.items()},
            "counterfactual_quality": np.where(segment.approximate, "approximate", "exact"),
            "dropped_weight_pct": np.round(segment.dropped, DECIMALS),
            "unclassified_weight_pct": np.round(segment.unclassified, DECIMALS),
            "waiting": pd.array(waiting, dtype="str"),
        }
        frames.append(pd.DataFrame(columns)[(running == version) | moved])
    return pd.concat(frames).sort_values(["date", "version_id"], ignore_index=True)


def _named(figures: Floats) -> dict[str, Floats]:
    model = figures[:, 1:].sum(axis=1)
    named = dict(zip(_SUMMED, figures.T, strict=True))
    named |= {"model_active_bps": model, "selection_residual_bps": figures[:, 0] - model}
    # Adding zero turns −0.0 into 0.0.
    return {name: np.round(values, DECIMALS) + 0.0 for name, values in named.items()}
