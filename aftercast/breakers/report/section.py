"""Each breaker against its threshold, and how overrides turned out."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from aftercast.breakers import results
from aftercast.breakers.evaluation.charts import metric_chart, overrides_chart
from aftercast.breakers.evaluation.latest_status import Standing, breaker_standings, closed_rows
from aftercast.breakers.evaluation.needs import earliest
from aftercast.breakers.rules.sentences import condition, value_text
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.charts.shapes import Bar, Chart
from aftercast.home import Home
from aftercast.section import MOST_LISTED, Content, Level, Notice, capped
from aftercast.wording import counted

CHARTED = timedelta(days=365)
MOST_OVERRIDES = 20


@dataclass(frozen=True)
class Override:
    record: Any
    gradings: list[tuple[Any, Bar]]


def gather(home: Home) -> Content:
    if earliest(home) is None:
        return Content()
    standings, gradings = breaker_standings(home), results.overrides(home)
    if not standings and gradings.empty:
        return Content()
    automatic = [standing for standing in standings if standing.breaker.automatic]
    drawn = automatic[: home.settings.report.most_charts]
    manual = [standing for standing in standings if not standing.breaker.automatic]
    manual.sort(key=lambda standing: (not standing.triggered, not standing.fields["stale"]))
    latest = gradings.sort_values(["date", "override_id", "days"], ascending=[False, False, True])
    ids = latest["override_id"].unique()
    latest = latest[latest["override_id"].isin(ids[:MOST_OVERRIDES])]
    bars = overrides_chart(latest)
    overrides: dict[Any, Override] = {}
    for grading, bar in zip(latest.itertuples(), bars.rows, strict=True):
        entry = overrides.setdefault(grading.override_id, Override(grading, []))
        entry.gradings.append((grading, bar))
    values = {
        "drawn": list(zip(drawn, _charts(home, drawn), strict=True)),
        "listed": automatic[len(drawn) :][:MOST_LISTED],
        "manual": manual[:MOST_LISTED],
        "count": len(standings),
        "overrides": list(overrides.values()),
        "override_count": len(ids),
        "override_axis": bars.axis,
        "reading": _reading,
    }
    return Content(values, _notices(standings))


def _charts(home: Home, standings: list[Standing]) -> list[Chart | None]:
    """Of the version in force only, since an earlier one had another threshold."""
    versions = [each.holding.current[each.breaker.id].version_id for each in standings]
    holdings = {each.holding.instrument_id: each.holding for each in standings}
    since = home.now().date() - CHARTED
    rows = home.warehouse.read(BREAKER_EVALUATIONS, since, where={"version_id": versions})
    rows = closed_rows(home, rows, holdings)
    own = rows.groupby("version_id").indices
    return [
        metric_chart(rows.iloc[own[version]], standing.breaker) if version in own else None
        for standing, version in zip(standings, versions, strict=True)
    ]


def _reading(standing: Standing) -> str:
    """Its value and its streak, if it has them."""
    if standing.value is None:
        return ""
    streak = standing.fields["streak"]
    met = f", and has met the condition for {counted(streak, 'trading day')}" if streak else ""
    return f"It reads {value_text(standing.breaker.metric, standing.value).replace('-', '−')}{met}."


def _notices(standings: list[Standing]) -> list[Notice]:
    triggered, overdue, unknown = [], [], []
    for each in standings:
        what, fields = condition(each.breaker), each.fields
        name = f"“{each.breaker.id}” on {each.holding.ticker}"
        if each.triggered:
            streak = fields["streak"]
            since = f"for {counted(streak, 'trading day')}" if streak else "by your last review"
            detail = f"{what[0].upper()}{what[1:]}, {since}."
            triggered.append(Notice(Level.ALARM, f"The breaker {name} is triggered", detail))
        elif fields["stale"]:
            detail = f"Check whether {what}. It has been due since {fields['review_due']}."
            overdue.append(Notice(Level.CHECK, f"A review of {name} is due", detail))
        elif each.status == "UNKNOWN":
            detail = f"Whether {what} is unknown: {fields['why']}."
            unknown.append(Notice(Level.CHECK, f"The breaker {name} has no reading", detail))
    return [
        *capped(triggered, "more breakers are triggered"),
        *capped(overdue, "more reviews are due"),
        *capped(unknown, "more breakers have no reading"),
    ]
