"""The day on which each triggered breaker triggered.

Its streak does not tell: that began earlier, and does not count the days without a value.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import takewhile

import numpy as np

from aftercast.breakers.evaluation.latest_status import BreakerStatus
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.home import Home
from aftercast.market.calendars import as_days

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
        needed = {
            version.version_id: version.breaker.days
            for each in left
            for version in each.holding.versions
            if version.breaker_id == each.breaker.id
            and version.breaker
            and version.breaker.automatic
        }
        rows = home.warehouse.read(
            BREAKER_EVALUATIONS, start, where={"version_id": needed.keys()}, columns=_READ
        ).sort_values("date", kind="stable")
        own = rows.groupby(["instrument_id", "breaker_id"], observed=True).indices
        days, known = as_days(rows["date"]), (rows["status"] != "UNKNOWN").to_numpy()
        streaks = rows["streak"].to_numpy()
        triggered_then = streaks >= rows["version_id"].map(needed).to_numpy()
        for each in left:
            at = np.asarray(own.get((each.holding.instrument_id, each.breaker.id), []), np.intp)
            at = at[days[at] <= np.datetime64(each.fields["date"])]
            carries_on = triggered_then[at][:-1]
            if not each.breaker.quarterly:
                # A new threshold, or buying the stock again, starts a new streak.
                carries_on &= np.diff(streaks[at]) == known[at][1:]
            first = np.flatnonzero(np.append(True, ~carries_on))[-1]
            if first or (len(at) and start is None):
                found[name_of(each)] = days[at[first]].item()
        left = [each for each in left if name_of(each) not in found]
    return found


def _reviewed(latest: BreakerStatus) -> date:
    reviews = latest.holding.reviews_of(latest.breaker.id)
    newest_first = (each for each in reversed(reviews) if each.date <= latest.fields["date"])
    *_, first = takewhile(lambda review: review.status == "TRIGGERED", newest_first)
    return first.date
