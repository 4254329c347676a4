"""Breakers in the weekly review: changes of status, what stays triggered, overrides graded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import groupby
from typing import Any

from aftercast.breakers import results
from aftercast.breakers.evaluation.latest_status import value_of
from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.rules.definitions import Breaker
from aftercast.breakers.rules.holdings import Holding, watches_of
from aftercast.breakers.rules.sentences import condition, value_text
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.drilldown import Ref, ref
from aftercast.home import Home
from aftercast.market.calendars import closed_by
from aftercast.weekly import Listing, WeekItem, WeekPart, WeekScope
from aftercast.wording import counted, first_few

MOST_CAUSES = 4
# Longer than any exchange's holiday, so the last evaluation before a week is within it.
_LEAD = timedelta(days=15)
_CHANGED = {"subject": "breaker", "date": "on", "status": "became", "text": "how"}
_TRIGGERED = {"subject": "breaker", "text": "condition"}
_OVERDUE = {"subject": "breaker", "date": "due since", "text": "check whether"}
_GRADED = {"subject": "breaker", "date": "due", "move_pct": "move", "text": "result"}


@dataclass(frozen=True)
class _Course:
    """One breaker's statuses during the week, each with its day, and the one it had before."""

    ticker: str
    breaker: Breaker
    before: str | None
    during: list[tuple[date, str]]
    # As the week ended. The reading is a value, or a review's note.
    in_force: bool
    triggered: bool
    reading: str = ""
    why_unknown: str | None = None
    overdue_since: date | None = None

    @property
    def name(self) -> str:
        return f"{self.ticker} {self.breaker.id}"

    def on(self, day: date) -> Ref:
        return ref("breaker", self.ticker, self.breaker.id, day)

    @property
    def changes(self) -> list[tuple[date, str]]:
        """List the days on which the status changed. Starting out as OK is no change."""
        steps = [(date.min, self.before or "OK"), *self.during]
        return [next(alike) for _, alike in groupby(steps, lambda step: step[1])][1:]

    @property
    def text(self) -> str:
        return "; ".join(filter(None, [f"triggers if {condition(self.breaker)}", self.reading]))


def week_part(home: Home, scope: WeekScope) -> WeekPart:
    holdings = read_holdings(home)
    if not holdings:
        return WeekPart()
    courses = [*_automatic(home, holdings, scope), *_manual(holdings, scope)]
    graded = _graded_overrides(home, scope)
    if not courses and not graded:
        return WeekPart()
    last = min(scope.end.date(), scope.week.last)
    watched = [course for course in courses if course.in_force]
    changed = sorted((c for c in courses if c.changes), key=lambda course: not course.triggered)
    triggered = [
        WeekItem(course.name, status="TRIGGERED", text=course.text, opens=course.on(last))
        for course in watched
        if course.triggered and not course.changes
    ]
    overdue = [
        WeekItem(c.name, c.overdue_since, text=condition(c.breaker), opens=c.on(last))
        for c in watched
        if c.overdue_since
    ]
    summary = [f"Changed status: {len(changed)} of {len(courses)}"]
    for what, names in (
        ("Triggered", [c.name for c in changed if "TRIGGERED" in dict(c.changes).values()]),
        ("No longer triggered", [c.name for c in changed if _has_cleared(c)]),
        ("Still triggered", [item.subject for item in triggered]),
        ("Review overdue", [item.subject for item in overdue]),
        ("Overrides due", [item.subject for item in graded]),
    ):
        summary += [f"{what}: {first_few(names)}"] if names else []
    listings = [
        Listing("changed", "Changed", _CHANGED, list(map(_change, changed))),
        Listing("triggered", "Triggered all week", _TRIGGERED, triggered),
        Listing("overdue", "Reviews overdue", _OVERDUE, overdue),
        Listing("override", "Overrides that came due", _GRADED, graded),
    ]
    return WeekPart(summary, listings, _unknown(watched), eventful=bool(changed or graded))


def _has_cleared(course: _Course) -> bool:
    return "TRIGGERED" in (course.before, *dict(course.during).values()) and not course.triggered


def _change(course: _Course) -> WeekItem:
    path = " → ".join([course.before or "new", *(status for _, status in course.changes)])
    day, status = course.changes[-1]
    return WeekItem(course.name, day, status, text=f"{path} ({course.text})", opens=course.on(day))


def _automatic(home: Home, holdings: Mapping[int, Holding], scope: WeekScope) -> Iterator[_Course]:
    watches = [watch for watch in watches_of(holdings) if watch.recorded_at <= scope.entered_by]
    versions = {watch.version_id: watch for watch in watches}
    first, last = scope.week.first - _LEAD, scope.week.last
    rows = home.warehouse.read(BREAKER_EVALUATIONS, first, last, {"version_id": versions.keys()})
    before, by_end = (
        closed_by(time, rows, lambda id: holdings[id].market) for time in (scope.start, scope.end)
    )
    rows = rows.assign(before=before)[by_end].sort_values("date", kind="stable")
    days: dict[tuple[int, str], list[dict[Any, Any]]] = {}
    for row in rows.to_dict("records"):
        days.setdefault((row["instrument_id"], row["breaker_id"]), []).append(row)
    in_force = {w.version_id for w in watches if w.first <= scope.end.date() <= w.last}
    for own in days.values():
        latest, watch = own[-1], versions[own[-1]["version_id"]]
        during = [(row["date"].date(), row["status"]) for row in own if not row["before"]]
        if not during and watch.version_id not in in_force:
            continue
        known = latest["status"] != "UNKNOWN"
        reading = value_text(watch.breaker.metric, value_of(latest))
        yield _Course(
            watch.ticker,
            watch.breaker,
            next((row["status"] for row in reversed(own) if row["before"]), None),
            during,
            in_force=watch.version_id in in_force,
            # A day without a value does not end a streak.
            triggered=latest["streak"] >= watch.breaker.days,
            reading=f"it read {reading} on {latest['date'].date()}" if known else "",
            why_unknown=None if known else latest["why"],
        )


def _manual(holdings: Mapping[int, Holding], scope: WeekScope) -> Iterator[_Course]:
    day = min(scope.end.date(), scope.week.last)
    for now in holdings.values():
        holding = replace(
            now,
            versions=[
                v for v in now.versions if v.since <= day and v.recorded_at <= scope.entered_by
            ],
            reviews=[r for r in now.reviews if r.date <= day and r.recorded_at <= scope.entered_by],
        )
        for name, breaker in holding.breakers.items() if holding.facts["held"].on(day) else ():
            if breaker.automatic:
                continue
            reviews, due = holding.reviews_of(name), holding.stale_from(name, day)
            yield _Course(
                holding.ticker,
                breaker,
                next((r.status for r in reversed(reviews) if r.date < scope.week.first), None),
                [(r.date, r.status) for r in reviews if r.date >= scope.week.first],
                in_force=True,
                triggered=bool(reviews) and reviews[-1].status == "TRIGGERED",
                reading=f"you reviewed it on {reviews[-1].date}" if reviews else "",
                overdue_since=due if due <= day else None,
            )


def _graded_overrides(home: Home, scope: WeekScope) -> list[WeekItem]:
    if (rows := results.overrides(home)).empty:
        return []
    days = rows["due"].dt.date
    due: list[Any] = list(rows[(days >= scope.week.first) & (days <= scope.last_day)].itertuples())
    items = []
    for row in due:
        scored = row.status == "scored"
        why = row.why if isinstance(row.why, str) else row.status
        result = row.verdict if scored else f"not scored ({why})"
        text = f"{counted(row.days, 'day')} after you held on {row.date.date()}: {result}"
        name, move = f"{row.ticker} {row.breaker_id}", row.end_move_pct if scored else None
        opens = ref("override", row.override_id)
        items.append(WeekItem(name, row.due.date(), row.status, move, text=text, opens=opens))
    return items


def _unknown(watched: list[_Course]) -> list[str]:
    """Say which breakers had no value as the week ended, and so could not have fired."""
    whose: dict[str, list[str]] = {}
    for course in watched:
        if course.why_unknown:
            whose.setdefault(course.why_unknown.rstrip("."), []).append(course.name)
    causes = list(whose.items())
    lines = [f"No reading for {first_few(names, 3)}: {why}." for why, names in causes[:MOST_CAUSES]]
    if rest := [name for _, names in causes[MOST_CAUSES:] for name in names]:
        lines.append(f"No reading for {first_few(rest, 3)} either: see `aftercast breaker list`.")
    return lines
