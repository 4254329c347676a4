"""House views in the weekly review: what each added over the week, against neutral."""

from collections.abc import Iterator

import pandas as pd

from aftercast.attribution.loading.instruments import instruments_of_every_view
from aftercast.attribution.results import ViewStatus, view_statuses
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.schemas import ATTRIBUTION_SEGMENTS
from aftercast.drilldown import ref
from aftercast.engine.progress import read_progress
from aftercast.home import Home
from aftercast.market.calendars import last_closed_day
from aftercast.market.schemas import PRICE_BARS
from aftercast.weekly import Listing, WeekItem, WeekPart, WeekScope
from aftercast.wording import first_few, shortened, signed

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
        opens = ref("portfolio", view.view_id, view.rows["run_id"].iloc[-1])
        figures = view.end.date(), view.quality, None, excess, text
        items.append(WeekItem(view.view_id, *figures, opens=opens))
        if dropped := rows["dropped_weight_pct"].max():
            warnings.append(f"Up to {dropped:.1f}% of the portfolio under {name} has no prices.")
        if stale := _without_last_close(home, view):
            warnings.append(
                f"The last close is missing for {first_few(stale)}, so the figures of {name} "
                "may lack part of the week's move."
            )
        if view.quality == "approximate":
            summary.append("That is approximate: some of it is measured against equal weights.")
    return WeekPart(summary, [Listing("view", "Where it came from", _COLUMNS, items)], warnings)


def _added_since(view: ViewStatus, first: pd.Timestamp) -> dict[str, float]:
    """Subtract the running totals before the day `first` from the latest, in basis points."""
    totals = view.rows[[f"cumulative_{part}_bps" for part in ("active", *_PARTS)]]
    before = totals[view.rows["date"] < first]
    added = totals.iloc[-1] - (before.iloc[-1] if len(before) else 0)
    return dict(zip(("active", *_PARTS), added.tolist(), strict=True))


def _without_last_close(home: Home, view: ViewStatus) -> list[str]:
    """List the holdings whose prices stop early. They are valued as if they had stood still."""
    run_id, end, now = view.rows["run_id"].iloc[-1], view.end.date(), home.now()
    held = {
        each: chains.by_id[each]
        for chains in instruments_of_every_view(home, now)
        for each in chains.held.get(run_id, ())
        if each is not None
    }
    closes = {
        market: last_closed_day(market, now, end, expected=True)
        for market in {one.market for one in held.values()}
    }
    since, where = min(closes.values(), default=end), {"instrument_id": held.keys()}
    bars = home.warehouse.read(PRICE_BARS, since, end, where, ["instrument_id", "date"])
    found = set(zip(bars["instrument_id"], bars["date"].dt.date, strict=True))
    return sorted(one.symbol for one in held.values() if (one.id, closes[one.market]) not in found)


def _held_up(home: Home, views: list[ViewStatus], scope: WeekScope) -> Iterator[str]:
    """Say why the series stop short of the week's end, if they wait for a feed."""
    with home.ledger.read() as conn:
        done = read_progress(conn).get(ATTRIBUTION_SEGMENTS.name)
    if done and done.waiting and all(view.end.date() < scope.last_day for view in views):
        yield done.waiting
