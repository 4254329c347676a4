"""The rows of `breaker_evaluations`, and their alerts, from the rows of `holding_metrics`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Floats
from aftercast.breakers.rules import messages
from aftercast.breakers.rules.definitions import METRICS, STATUSES, TREND, TREND_STATES, Metric
from aftercast.breakers.rules.holdings import Watch
from aftercast.breakers.rules.readings import labels
from aftercast.breakers.rules.streaks import Streaks, follow
from aftercast.breakers.schemas import BREAKER_EVALUATIONS, why_column
from aftercast.market.book import sort_keys
from aftercast.market.calendars import as_days
from aftercast.settings.breakers import BreakerSettings
from aftercast.store.outbox import Alert, is_history

# A watch's streak and its run of unknown days, on the last day before the rows given.
Carried = Mapping[Watch, tuple[int, int]]


@dataclass(frozen=True)
class Evaluations:
    rows: pd.DataFrame
    # Each with the day that it is about.
    alerts: list[tuple[date, Alert]]


def metric_values(metrics: pd.DataFrame, metric: Metric) -> Floats:
    """Return a metric's column as numbers, with a trend as its position in `TREND_STATES`."""
    if metric is not TREND:
        return metrics[metric.column].to_numpy(dtype=float)
    values = np.full(len(metrics), np.nan)
    for position, state in enumerate(TREND_STATES):
        values[(metrics[metric.column] == state).to_numpy()] = position
    return values


def evaluate(
    watches: Sequence[Watch],
    metrics: pd.DataFrame,
    settings: BreakerSettings,
    carried: Carried | None = None,
) -> Evaluations:
    """Compute each watch's daily status and alerts. Sort `metrics` by instrument and date."""
    if not watches or metrics.empty:
        return Evaluations(BREAKER_EVALUATIONS.empty(), [])
    keys, days = sort_keys(metrics["instrument_id"], metrics["date"]), as_days(metrics["date"])
    ids = [watch.instrument_id for watch in watches]
    starts = np.searchsorted(keys, sort_keys(ids, [watch.first for watch in watches]))
    lasts = np.minimum(as_days([watch.last for watch in watches]), days.max())
    counts = np.maximum(np.searchsorted(keys, sort_keys(ids, lasts), side="right") - starts, 0)

    # The five metrics end to end, so that one position names both a metric and a row.
    values = np.concatenate([metric_values(metrics, metric) for metric in METRICS.values()])
    whys = pd.concat([metrics[why_column(metric)] for metric in METRICS.values()]).array
    kinds = np.array([list(METRICS).index(watch.breaker.metric) for watch in watches])
    followed, alerts = [], list[tuple[date, Alert]]()
    for watch, kind, start, count in zip(watches, kinds, starts, counts, strict=True):
        own = slice(kind * len(keys) + start, kind * len(keys) + start + count)
        streaks = follow(watch.breaker, values[own], *(carried or {}).get(watch, (0, 0)))
        followed.append(streaks)
        span = days[start : start + count]
        alerts += _firings(watch, span, values[own], streaks)
        for row in np.flatnonzero(streaks.unknown_days == settings.unknown_alert_days):
            day, why = span[row].item(), str(whys[own.start + row])
            muted = _is_old_news(watch, day)
            alert = messages.unknown(watch, day, settings.unknown_alert_days, why, muted)
            alerts.append((day, alert))

    owner = np.repeat(np.arange(len(watches)), counts)
    rows = np.arange(len(owner)) + (starts - (np.cumsum(counts) - counts))[owner]
    picked = kinds[owner] * len(keys) + rows
    is_trend = (kinds == list(METRICS).index(TREND.name))[owner]

    def joined(name: str) -> Any:
        return np.concatenate([getattr(streaks, name) for streaks in followed])

    columns = {
        "instrument_id": np.array(ids)[owner],
        "version_id": np.array([watch.version_id for watch in watches])[owner],
        "breaker_id": labels([watch.breaker.id for watch in watches], owner),
        "date": metrics["date"].to_numpy()[rows],
        "value": np.where(is_trend, np.nan, values[picked]),
        "trend_state": metrics[TREND.column].array.take(
            np.where(is_trend, rows, -1), allow_fill=True
        ),
        "streak": joined("streak"),
        "status": labels(STATUSES, joined("status")),
        "why": whys.take(picked),
        "unknown_days": joined("unknown_days"),
        "has_bar": metrics["close"].notna().to_numpy()[rows],
    }
    return Evaluations(pd.DataFrame(columns, copy=False), alerts)


def _firings(
    watch: Watch, days: Days, values: Floats, streaks: Streaks
) -> Iterator[tuple[date, Alert]]:
    fired = np.flatnonzero(streaks.fired)
    for row in fired:
        day, value = days[row].item(), values[row]
        still_triggered = (
            row == fired[-1] and watch.last == date.max and streaks.streak[-1] >= watch.breaker.days
        )
        shown = TREND_STATES[int(value)] if watch.breaker.metric == TREND.name else value
        muted = _is_old_news(watch, day) and not still_triggered
        yield day, messages.triggered(watch, day, shown, muted)


def _is_old_news(watch: Watch, day: date) -> bool:
    """Tell whether the day is history, or the last before a removal or a sale."""
    return is_history(day, watch.recorded_at) or day >= watch.last
