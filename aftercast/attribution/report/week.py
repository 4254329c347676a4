"""House views in the weekly review: what each added over the week, against neutral."""

from collections.abc import Iterator

import pandas as pd

from aftercast.attribution.results import ViewStatus, view_statuses
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.schemas import ATTRIBUTION_SEGMENTS
from aftercast.engine.progress import read_progress
from aftercast.home import Home
from aftercast.weekly import Listing, WeekItem, WeekPart, WeekScope
from aftercast.wording import shortened, signed

_PARTS = (*GROUPS, "residual")
_COLUMNS = {"subject": "view", "date": "through", "text": "bps"}


def week_part(home: Home, scope: WeekScope) -> WeekPart:
    """Describe each view that was valued in the week. That alone makes no week eventful."""
    first, views = pd.Timestamp(scope.week.first), view_statuses(home)
    summary, items, warnings = [], [], list(_held_up(home, views, scope))
    for view in (view for view in views if view.end >= first):
        name = f"“{shortened(view.name, 40)}”"
        rows = view.rows[view.rows["date"] >= first]
        if view.active_bps is None:
            warnings.append(f"{name} cannot be valued: {view.waiting}")
            continue
        added = _added_since(view, first)
        summary.append(
            f"{name}: {signed(added['active'], 0)} bps against neutral through {view.end.date()}, "
            f"{signed(view.active_bps, 0)} bps since {view.start.date()}"
        )
        text = ", ".join(f"{part} {signed(added[part], 0)}" for part in _PARTS)
        excess = round(added["active"] / 100, 6)
        items.append(WeekItem(view.view_id, view.end.date(), view.quality, None, excess, text))
        dropped = rows["dropped_weight_pct"].max()
        if dropped > home.settings.attribution.dropped_weight_warning_pct:
            warnings.append(f"Up to {dropped:.0f}% of the portfolio under {name} has no prices.")
        if (rows["counterfactual_quality"] == "approximate").any():
            warnings.append(f"{name} is compared with equal weights, so it is approximate.")
    return WeekPart(summary, [Listing("view", "Where it came from", _COLUMNS, items)], warnings)


def _added_since(view: ViewStatus, first: pd.Timestamp) -> dict[str, float]:
    """Subtract the running totals before the day `first` from the latest, in basis points."""
    totals = view.rows[[f"cumulative_{part}_bps" for part in ("active", *_PARTS)]]
    before = totals[view.rows["date"] < first]
    added = totals.iloc[-1] - (before.iloc[-1] if len(before) else 0)
    return dict(zip(("active", *_PARTS), added.tolist(), strict=True))


def _held_up(home: Home, views: list[ViewStatus], scope: WeekScope) -> Iterator[str]:
    """Say why the series stop short of the week's end, if they wait for a feed."""
    with home.ledger.read() as conn:
        done = read_progress(conn).get(ATTRIBUTION_SEGMENTS.name)
    if done and done.waiting and all(view.end.date() < scope.last_day for view in views):
        yield done.waiting
