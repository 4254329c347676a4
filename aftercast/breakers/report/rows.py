"""The breakers, days and overrides behind the report's figures."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from aftercast.breakers import results
from aftercast.breakers.evaluation.latest_status import BreakerStatus
from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.report.triggers import Name, name_of
from aftercast.breakers.rules.definitions import Breaker
from aftercast.breakers.rules.sentences import condition, describe
from aftercast.drilldown import Key, ListField, MakeList, Ref, RowList, ref
from aftercast.home import Home

_BREAKERS = (
    ListField("name", "Breaker", "text"),
    ListField("status", "Status", "choice"),
    ListField("triggered_on", "Triggered on", "day"),
    ListField("reading", "Reads", "text", minor=True),
    ListField("condition", "Triggers if", "text", minor=True),
)
_OVERRIDES = (
    ListField("name", "Breaker", "text"),
    ListField("date", "Held on", "day"),
    ListField("days", "Days later", "count"),
    ListField("end_move_pct", "Move", "pct"),
    ListField("status", "Status", "choice", minor=True),
    ListField("rationale", "Why you held", "text", minor=True),
)
_HOLDINGS = (ListField("ticker", "Holding", "name"),)


def latest_ref(latest: BreakerStatus, today: date) -> Ref:
    day = latest.fields["date"] if latest.breaker.automatic else today
    return ref("breaker", *name_of(latest), day or today)


@dataclass
class BreakerLists:
    home: Home
    statuses: Sequence[BreakerStatus]
    triggered_on: Mapping[Name, date]
    # The evaluations on each chart of the page.
    charted: Mapping[Name, pd.DataFrame]
    gradings: pd.DataFrame
    unwatched: Mapping[str, Sequence[str]]

    def makers(self) -> dict[str, MakeList]:
        return {
            "breakers": self._breakers,
            "breaker-chart": self._charted_days,
            "breaker-days": self._all_days,
            "overrides": self._overrides,
            "unwatched": self._unwatched,
        }

    def _breakers(self, key: Key) -> RowList:
        today = self.home.today()
        rows = [
            {
                "name": " ".join(name_of(each)),
                "status": each.headline,
                "triggered_on": self.triggered_on.get(name_of(each)),
                "reading": each.reading,
                "condition": condition(each.breaker),
                "opens": latest_ref(each, today),
            }
            for each in self.statuses
        ]
        frame = pd.DataFrame(rows, columns=[*(each.column for each in _BREAKERS), "opens"])
        about = "The most urgent come first."
        return RowList("All breakers", about, _BREAKERS, frame, lambda r: r.opens, "breaker list")

    def _status(self, key: Key) -> BreakerStatus | None:
        return next((each for each in self.statuses if name_of(each) == key), None)

    def _charted_days(self, key: Key) -> RowList | None:
        if (latest := self._status(key)) is None or name_of(latest) not in self.charted:
            return None
        days = self.charted[name_of(latest)]
        rows = _days(key, latest.breaker, days, "The days on its chart")
        command = f"{rows.command} --since {days['date'].min():%Y-%m-%d}"
        return replace(rows, command=command, links=[("All its days", Ref("breaker-days", key))])

    def _all_days(self, key: Key) -> RowList | None:
        """List a breaker's days, also if its holding is sold: an override still leads here."""
        for holding in read_holdings(self.home).values():
            for name, breaker in holding.breakers.items():
                if (holding.ticker, name) == key:
                    days = results.history(self.home, holding.ticker, name)
                    return _days(key, breaker, days, "All its days")
        return None

    def _overrides(self, key: Key) -> RowList:
        return RowList(
            "Overrides",
            "Each grading of a decision to hold anyway, newest first.",
            _OVERRIDES,
            self.gradings.assign(name=self.gradings["ticker"] + " " + self.gradings["breaker_id"]),
            lambda row: ref("override", row.override_id),
            "breaker history --overrides",
        )

    def _unwatched(self, key: Key) -> RowList | None:
        if len(key) != 1 or key[0] not in self.unwatched:
            return None
        frame = pd.DataFrame({"ticker": self.unwatched[key[0]]})
        about = "Nothing watches these holdings."
        return RowList(key[0], about, _HOLDINGS, frame, lambda row: None, "status --format json")


def _days(name: Key, breaker: Breaker, days: pd.DataFrame, which: str) -> RowList:
    changed = (days["status"] != days["status"].shift()).to_numpy(copy=True)
    changed[:1], changed[-1:] = False, True
    value = ListField("value", "Value", "number")
    if days["trend_state"].notna().any():
        value = ListField("trend_state", "Trend", "choice")
    return RowList(
        " ".join(name),
        f"{describe(breaker)} {which}: the latest and each change of status, then the rest.",
        (
            ListField("date", "Day", "day"),
            ListField("status", "Status", "choice"),
            value,
            ListField("streak", "Streak", "count"),
            ListField("why", "Why it is unknown", "text", minor=True),
        )[: 4 + int(days["why"].notna().any())],
        days,
        lambda row: ref("breaker", *name, row.date),
        f"breaker history {shlex.join(name)}",
        len(days) - 1 - np.argsort(~changed[::-1], kind="stable"),
    )
