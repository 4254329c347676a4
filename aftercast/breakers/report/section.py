"""Each breaker against its threshold, and how overrides turned out."""

from collections.abc import Mapping
from datetime import date, timedelta
from functools import partial
from typing import Any

import pandas as pd

from aftercast.breakers import results
from aftercast.breakers.evaluation.charts import metric_chart, overrides_chart
from aftercast.breakers.evaluation.latest_status import BreakerStatus, breaker_statuses, closed_rows
from aftercast.breakers.records.unwatched import find_unwatched
from aftercast.breakers.report import details
from aftercast.breakers.report.rows import BreakerLists, latest_ref
from aftercast.breakers.report.triggers import Name, name_of, trigger_dates
from aftercast.breakers.rules.sentences import condition, value_text
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.breakers.stages import earliest
from aftercast.charts.shapes import Bar
from aftercast.drilldown import Details, ref
from aftercast.home import Home
from aftercast.section import MOST_LISTED, Content, Level, Notice, capped
from aftercast.wording import counted, first_few

CHARTED = timedelta(days=365)
MOST_OVERRIDES = 20
MOST_FIGURES = 6


def gather(home: Home) -> Content:
    if earliest(home) is None:
        return Content()
    statuses, gradings = breaker_statuses(home), results.overrides(home)
    unwatched = find_unwatched(home)
    if not statuses and gradings.empty and not unwatched.open:
        return Content()
    automatic = [latest for latest in statuses if latest.breaker.automatic]
    drawn = automatic[: home.settings.report.most_charts]
    manual = [latest for latest in statuses if not latest.breaker.automatic]
    manual.sort(key=lambda latest: (not latest.triggered, not latest.fields["stale"]))
    newest = gradings.sort_values(["date", "override_id", "days"], ascending=[False, False, True])
    ids = newest["override_id"].unique()
    shown = newest[newest["override_id"].isin(ids[:MOST_OVERRIDES])]
    bars = overrides_chart(shown)
    overrides: dict[Any, list[tuple[Any, Bar]]] = {}
    for grading, bar in zip(shown.itertuples(), bars.rows, strict=True):
        overrides.setdefault(grading.override_id, []).append((grading, bar))
    charted, triggered_on = _charted_days(home, drawn), trigger_dates(home, statuses)
    held = {(row.ticker, row.breaker_id): row.date for row in newest[::-1].itertuples()}
    triggers = {name: _trigger_text(day, held.get(name)) for name, day in triggered_on.items()}
    gaps = {"No breaker": unwatched.without_breakers, "No prices": unwatched.without_prices}
    values = {
        "drawn": [
            (each, metric_chart(charted[name], each.breaker) if name in charted else None)
            for each, name in zip(drawn, map(name_of, drawn), strict=True)
        ],
        "listed": automatic[len(drawn) :][:MOST_LISTED],
        "manual": manual[:MOST_LISTED],
        "count": len(statuses),
        "overrides": list(overrides.values()),
        "override_count": len(ids),
        "override_axis": bars.axis,
        "reading": _reading,
        "triggers": triggers,
        "latest_ref": partial(latest_ref, today=home.today()),
        "unwatched": gaps,
    }
    notices = [Notice(Level.CHECK, *finding) for finding in unwatched.findings()]
    return Content(
        values,
        [*notices, *_notices(statuses, triggers, home.today())],
        BreakerLists(home, statuses, triggered_on, charted, newest, gaps).makers(),
        {
            "breaker": Details(partial(details.breaker_details, home), details.MOST_DAYS),
            "override": Details(
                partial(details.override_details, home, gradings), details.MOST_OVERRIDES
            ),
        },
    )


def _charted_days(home: Home, statuses: list[BreakerStatus]) -> dict[Name, pd.DataFrame]:
    """Read each breaker's current version only, since an earlier one had another threshold."""
    names = {each.holding.current[each.breaker.id].version_id: name_of(each) for each in statuses}
    holdings = {each.holding.instrument_id: each.holding for each in statuses}
    since = home.now().date() - CHARTED
    rows = home.warehouse.read(BREAKER_EVALUATIONS, since, where={"version_id": names.keys()})
    rows = closed_rows(home, rows, holdings)
    own = rows.groupby("version_id").indices
    known = rows.loc[rows["status"] != "UNKNOWN", "version_id"].unique()
    return {names[version]: rows.iloc[own[version]] for version in known}


def _trigger_text(day: date, last_held: Any) -> str:
    """Say when a breaker triggered, and whether it has been overridden since."""
    is_overridden = last_held is not None and last_held.date() >= day
    since = f"you overrode it on {last_held.date()}" if is_overridden else "it is not overridden"
    return f"It triggered on {day}, and {since}."


def _reading(latest: BreakerStatus) -> str:
    """Word the breaker's value and streak, or return "" if it has no value."""
    if not latest.breaker.automatic:
        return _figures(latest)
    if latest.value is None:
        return ""
    streak, period = latest.fields["streak"], latest.breaker.period
    met = f", and has met the condition for {counted(streak, period)}" if streak else ""
    return f"It reads {value_text(latest.breaker.metric, latest.value).replace('-', '−')}{met}."


def _figures(latest: BreakerStatus) -> str:
    """Word the figures of a manual breaker's last few reviews, newest first."""
    reviews = latest.holding.figures_of(latest.breaker.id, latest.fields["date"] or date.min)
    figures = [f"{review.figure} on {review.date}" for review in reversed(reviews)]
    return f"You found {first_few(figures, MOST_FIGURES, '; ')}." if figures else ""


def _notices(
    statuses: list[BreakerStatus], triggers: Mapping[Name, str], today: date
) -> list[Notice]:
    triggered, overdue, unknown = [], [], []
    for each in statuses:
        what, fields, opens = condition(each.breaker), each.fields, latest_ref(each, today)
        name = f"“{each.breaker.id}” on {each.holding.ticker}"
        if each.triggered:
            detail = f"{what[0].upper()}{what[1:]}. {triggers[name_of(each)]}"
            if each.status == "UNKNOWN":
                detail += f" It has no reading now: {fields['why']}."
            triggered.append(Notice(Level.ALARM, f"The breaker {name} is triggered", detail, opens))
        elif fields["stale"]:
            detail = f"Check whether {what}. It has been due since {fields['review_due']}."
            overdue.append(Notice(Level.CHECK, f"A review of {name} is due", detail, opens))
        elif each.status == "UNKNOWN":
            detail = f"Whether {what} is unknown: {fields['why']}."
            unknown.append(Notice(Level.CHECK, f"The breaker {name} has no reading", detail, opens))
    return [
        *capped(triggered, "more breakers are triggered", ref("breakers")),
        *capped(overdue, "more reviews are due", ref("breakers")),
        *capped(unknown, "more breakers have no reading", ref("breakers")),
    ]
