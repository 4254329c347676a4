"""The day on which each triggered breaker triggered.

Its streak does not tell: that began earlier, and does not count the days without a value.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import takewhile

import numpy as np
import pandas as pd

from aftercast.breakers.evaluation.latest_status import BreakerStatus
from aftercast.breakers.rules.holdings import Version
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.home import Home

Name = tuple[str, str]

_RECENT = timedelta(days=120)
_READ = ("instrument_id", "breaker_id", "version_id", "date", "streak", "status")


def name_of(latest: BreakerStatus) -> Name:
    return latest.holding.ticker, latest.breaker.id


def trigger_dates(home: Home, statuses: Sequence[BreakerStatus]) -> dict[Name, date]:
    triggered = [each for each in statuses if each.triggered]
    found = {name_of(each): _reviewed(each) for each in triggered if not each.breaker.automatic}
    left = [each for each in triggered if each.breaker.automatic]
    # Older files are opened only for those that were triggered all through the recent ones.
    for start in (home.now().date() - _RECENT, None):
        versions = [v.version_id for each in left for v in _versions(each)]
        rows = home.warehouse.read(
            BREAKER_EVALUATIONS, start, where={"version_id": versions}, columns=_READ
        ).sort_values("date", kind="stable")
        own = rows.groupby(["instrument_id", "breaker_id"], observed=True).indices
        for each in left:
            days = rows.iloc[own.get((each.holding.instrument_id, each.breaker.id), [])]
            days = days[days["date"] <= pd.Timestamp(each.fields["date"])]
            if (first := _start_of_last_run(days, each)) or (len(days) and start is None):
                found[name_of(each)] = days["date"].iloc[first].date()
        left = [each for each in left if name_of(each) not in found]
    return found


def _versions(latest: BreakerStatus) -> list[Version]:
    return [each for each in latest.holding.versions if each.breaker_id == latest.breaker.id]


def _start_of_last_run(days: pd.DataFrame, latest: BreakerStatus) -> int:
    """Find the place of the last day that is triggered and does not carry on the day before."""
    needed = {each.version_id: each.breaker.days for each in _versions(latest) if each.breaker}
    streak = days["streak"].to_numpy()
    carries_on = (streak >= days["version_id"].map(needed).to_numpy())[:-1]
    if not latest.breaker.quarterly:
        # A new threshold, or buying the stock again, starts a new streak.
        carries_on &= np.diff(streak) == (days["status"] != "UNKNOWN").to_numpy()[1:]
    return int(np.flatnonzero(np.append(True, ~carries_on))[-1])


def _reviewed(latest: BreakerStatus) -> date:
    reviews = latest.holding.reviews_of(latest.breaker.id)
    newest_first = (each for each in reversed(reviews) if each.date <= latest.fields["date"])
    *_, first = takewhile(lambda review: review.status == "TRIGGERED", newest_first)
    return first.date
