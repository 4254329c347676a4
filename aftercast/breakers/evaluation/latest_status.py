"""Each breaker's latest status, from its last evaluation or review."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import pandas as pd

from aftercast.breakers.records.converting import offer
from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.records.theses import fair_value_fields
from aftercast.breakers.rules.definitions import GAP, PRICE, Breaker
from aftercast.breakers.rules.holdings import Holding
from aftercast.breakers.rules.sentences import describe, shorthand, threshold_text, value_text
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.clock import DAY
from aftercast.home import Home
from aftercast.market.calendars import closed_by, last_closed_day
from aftercast.wording import counted

_RECENT = timedelta(days=21)
_FAR_OFF = 8
_ONE_SAVE = timedelta(seconds=1)
_MANUAL = "nothing watches this manual breaker"
_NOT_EVALUATED = "not evaluated yet: `aftercast run` does that after its first close"


@dataclass(frozen=True)
class BreakerStatus:
    holding: Holding
    breaker: Breaker
    status: str
    value: float | str | None
    # As `breaker list` prints them.
    fields: dict[str, Any]

    @property
    def triggered(self) -> bool:
        """Tell whether it is triggered, also on an UNKNOWN day, which does not end a streak."""
        streak = self.fields["streak"]
        return self.status == "TRIGGERED" or (streak is not None and streak >= self.breaker.days)

    @property
    def headline(self) -> str:
        """Give its status in a word. An OK that is due for review no longer says anything."""
        if self.triggered:
            return "TRIGGERED"
        return "REVIEW DUE" if self.fields["stale"] and self.status != "WATCHING" else self.status

    @property
    def reading(self) -> str | None:
        """Write its value, or the figure of its last review as that was typed."""
        if self.breaker.automatic:
            return None if self.value is None else value_text(self.breaker.metric, self.value)
        review = self.holding.last_review(self.breaker.id, self.fields["date"] or date.min)
        return review.figure if review else None

    @property
    def remarks(self) -> list[str]:
        """List what to show beside the status: its reason, the next review, a fair value's age."""
        fields = self.fields
        remarks = [fields["why"] or self._review_remark]
        if fields["stale"]:
            remarks.append(f"STALE: review due since {fields['review_due']}")
        elif fields["review_due"]:
            remarks.append(f"next review {fields['review_due']}")
        if self.breaker.metric == GAP.name and fields["fair_value"]:
            remarks.append(f"fair value {counted(fields['fair_value_age_days'], 'day')} old")
        remarks += [self._scale_remark, offer(self.holding.ticker, self.breaker)]
        return [remark for remark in remarks if remark]

    @property
    def _scale_remark(self) -> str | None:
        """Say which shares a price is in, and question a threshold that is very far from it."""
        if self.breaker.metric != PRICE.name or not isinstance(self.value, float):
            return None
        days = [w.stated_on for w in self.holding.watches() if w.breaker == self.breaker]
        unit = f"in {self.holding.currency} per share of {max(days, default=self.fields['since'])}"
        if 1 / _FAR_OFF < self.value / float(self.breaker.levels[0]) < _FAR_OFF:
            return unit
        return f"the threshold is far from the price: check that it is {unit}"

    @property
    def _review_remark(self) -> str | None:
        """Say what a manual breaker's status rests on."""
        if self.breaker.automatic:
            return None
        review = self.holding.last_review(self.breaker.id, self.fields["date"])
        assert review is not None
        version = next(v for v in self.holding.versions if v.version_id == review.version_id)
        remark = f"{_MANUAL}; last reviewed {review.date}"
        if version.breaker and shorthand(version.breaker) != shorthand(self.breaker):
            return f"{remark}, when its condition was {shorthand(version.breaker)}"
        # Format 1 gave a new manual breaker an OK that cannot be told from one that was stated.
        delay = review.recorded_at - version.recorded_at
        saved_with_it = review.date == version.since and delay < _ONE_SAVE
        bare = not (review.note or review.figure)
        if saved_with_it and review.status == "OK" and bare and version.origin == "here":
            how = "added" if self.fields["stale"] else "OK as it was added,"
            return f"{_MANUAL}; {how} on {review.date}"
        return remark

    @property
    def urgency(self) -> int:
        if self.triggered:
            return 0
        return 1 if self.status == "WATCHING" else 2 if self.status == "UNKNOWN" else 3


def breaker_statuses(home: Home, ticker: str | None = None) -> list[BreakerStatus]:
    """List open holdings' breakers: triggered, watching, unknown, then OK, each by weight."""
    holdings = {id: h for id, h in read_holdings(home, ticker).items() if h.is_open}
    latest = _latest_evaluations(home, holdings)
    # The evening run has a day to happen before its absence counts.
    markets = {holding.market for holding in holdings.values()}
    expected = {
        market: last_closed_day(market, home.now() - DAY, expected=True) for market in markets
    }
    found = []
    for holding in holdings.values():
        for name, breaker in holding.breakers.items():
            version = holding.current[name]
            state = (
                _evaluated(latest.get(version.version_id), expected[holding.market])
                if breaker.automatic
                else _reviewed(holding, name, home.today())
            )
            listed = isinstance(breaker.threshold, tuple)
            fields = {
                "ticker": holding.ticker,
                "breaker_id": name,
                **breaker.to_json(),
                "threshold": threshold_text(breaker) if listed else breaker.threshold,
                "sentence": describe(breaker),
                "since": version.since,
                "weight": holding.latest("weight"),
                **dict.fromkeys(("status", "streak", "value", "date", "why", "review_due")),
                **dict.fromkeys(("statusSetAt", "statusSetBy")),
                "reviewCadenceDays": breaker.review_cadence_days,
                "stale": False,
                **state,
                **fair_value_fields(home, holding),
            }
            found.append(BreakerStatus(holding, breaker, state["status"], fields["value"], fields))
    return sorted(found, key=lambda s: (s.urgency, -(s.fields["weight"] or 0), s.holding.ticker))


def closed_rows(home: Home, rows: pd.DataFrame, holdings: Mapping[int, Holding]) -> pd.DataFrame:
    """Keep the rows whose day has closed. A pinned clock can be earlier than the last run."""
    return rows[closed_by(home.now(), rows, lambda id: holdings[id].market)]


def value_of(row: Mapping[Any, Any]) -> float | str | None:
    """Return an evaluation's value: its trend if it has one, else its number."""
    return next((row[key] for key in ("trend_state", "value") if pd.notna(row[key])), None)


def _latest_evaluations(home: Home, holdings: Mapping[int, Holding]) -> dict[int, dict[Any, Any]]:
    wanted = {
        version.version_id
        for holding in holdings.values()
        for version in holding.current.values()
        if version.breaker and version.breaker.automatic
    }
    day = home.now().date()
    latest: dict[int, dict[Any, Any]] = {}
    # Older files are opened only for what the recent ones lack.
    for start in (day - _RECENT, None):
        where = {"version_id": wanted - latest.keys()}
        rows = home.warehouse.read(BREAKER_EVALUATIONS, start, day + DAY, where)
        rows = closed_rows(home, rows, holdings).drop_duplicates("version_id", keep="last")
        latest |= {row["version_id"]: row for row in rows.to_dict("records")}
    return latest


def _evaluated(row: Mapping[Any, Any] | None, expected: date) -> dict[str, Any]:
    if row is None:
        return {"status": "UNKNOWN", "streak": 0, "why": _NOT_EVALUATED}
    day, status = row["date"].date(), row["status"]
    why = row["why"] if status == "UNKNOWN" else None
    if day < expected:
        # An old OK says nothing about today. An old alarm is still worth seeing.
        status = status if status == "TRIGGERED" else "UNKNOWN"
        why = f"not evaluated since {day}: run `aftercast run`"
    value = None if status == "UNKNOWN" else value_of(row)
    return {"status": status, "streak": row["streak"], "value": value, "date": day, "why": why}


def _reviewed(holding: Holding, name: str, day: date) -> dict[str, Any]:
    review, due = holding.last_review(name, day), holding.stale_from(name, day)
    state = {"stale": day >= due, "review_due": due}
    if review is None:
        return state | {"status": "UNKNOWN", "why": f"{_MANUAL}, and it has never been reviewed"}
    return state | {
        "status": review.status,
        "value": review.value,
        "date": review.date,
        "statusSetAt": review.date,
        "statusSetBy": review.set_by,
    }
