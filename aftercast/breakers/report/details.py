"""What a breaker's day and an override open onto in the report."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import pandas as pd

from aftercast.breakers.evaluation.charts import metric_chart
from aftercast.breakers.evaluation.latest_status import closed_rows
from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.report.explain import explain_evaluation, explain_review
from aftercast.breakers.rules.holdings import Holding
from aftercast.breakers.rules.sentences import describe
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.charts.prices import closes_between, line, price_charts
from aftercast.charts.shapes import Chart
from aftercast.drilldown import Detail, Key, ref
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book

MOST_DAYS, MOST_OVERRIDES = 30, 20
_BEFORE = timedelta(days=120)
_LEAD = timedelta(days=30)


def breaker_details(home: Home, keys: Sequence[Key]) -> dict[Key, Detail]:
    """Open each (ticker, breaker, day) as it stood on that day, with nothing from after it."""
    holdings = read_holdings(home)
    asked = dict(_read_keys(keys, holdings))
    if not asked:
        return {}
    book = load_book(home, [holding.instrument_id for holding, _ in asked.values()], home.now())
    days = [day for _, day in asked.values()]
    versions = [
        version.version_id
        for key, (holding, _) in asked.items()
        for version in holding.versions
        if version.breaker_id == key[1]
    ]
    span = min(days) - _BEFORE, max(days)
    rows = home.warehouse.read(BREAKER_EVALUATIONS, *span, {"version_id": versions})
    rows = closed_rows(home, rows, holdings).sort_values("date", kind="stable")
    own, details = rows.groupby(["instrument_id", "breaker_id"], observed=True).indices, {}
    for key, (holding, day) in asked.items():
        ticker, name, _ = key
        history = rows.iloc[own.get((holding.instrument_id, name), [])]
        history = history[history["date"].between(pd.Timestamp(day - _BEFORE), pd.Timestamp(day))]
        breaker, charts = holding.breakers.get(name), []
        if len(history) and (breaker is None or breaker.automatic):
            row = history.iloc[-1:].to_dict("records")[0]
            day, told = row["date"].date(), explain_evaluation(home, holdings, row, book)
            charts = _metric_charts(holding, history[history["version_id"] == row["version_id"]])
        elif breaker is None:
            continue
        else:
            told = _unevaluated(holding, name) if breaker.automatic else _review(holding, name, day)
        details[key] = Detail(
            told.title,
            told,
            [*charts, *_price_charts(book, holding, day - _BEFORE, day, day)],
            f"explain breaker {shlex.join([ticker, name, str(day)])}",
            [("All its days", ref("breaker-days", ticker, name))] if breaker and charts else [],
        )
    return details


def override_details(home: Home, gradings: pd.DataFrame, keys: Sequence[Key]) -> dict[Key, Detail]:
    """Open overrides, given the rows of `breaker_overrides`."""
    gradings = gradings[gradings["override_id"].astype(str).isin([key[0] for key in keys if key])]
    if gradings.empty:
        return {}
    holdings = {holding.ticker: holding for holding in read_holdings(home).values()}
    ids = [holdings[ticker].instrument_id for ticker in gradings["ticker"]]
    book = load_book(home, ids, home.now(), gradings["date"].min().date() - _LEAD)
    details: dict[Key, Detail] = {}
    for number, rows in gradings.groupby("override_id"):
        grades: list[Any] = list(rows.sort_values("days").itertuples())
        first, last = grades[0], grades[-1]
        day, title = first.date.date(), f"You held {first.ticker} on {first.date.date()}"
        record = rows.iloc[0][["breaker_id", "rationale", "value", "trend_state", "streak"]]
        outcomes = (
            f"After {g.days} days: {g.verdict if g.status == 'scored' else g.status}."
            for g in grades
        )
        steps, fields = list(map(_grading, grades)), record.dropna().to_dict()
        holding, name = holdings[first.ticker], first.breaker_id
        that_day = [("The breaker that day", ref("breaker", first.ticker, name, day))]
        details[str(number),] = Detail(
            title,
            Explanation(
                title, {str(k): fields[k] for k in fields}, [], [], steps, " ".join(outcomes)
            ),
            _price_charts(book, holding, day - _LEAD, last.due, day),
            f"breaker history {shlex.join([first.ticker, name])} --overrides",
            that_day if _can_explain(holding, name, day) else [],
        )
    return details


def _can_explain(holding: Holding, name: str, day: date) -> bool:
    """Tell whether a past day still opens: not once its breaker is watched in the other way.

    A removed breaker's evaluations still open, but not its reviews.
    """
    then = [v.breaker for v in holding.versions if v.breaker_id == name and v.since <= day]
    was, now = next(filter(None, reversed(then)), None), holding.breakers.get(name)
    return was is not None and was.automatic == (now is None or now.automatic)


def _read_keys(
    keys: Sequence[Key], holdings: Mapping[int, Holding]
) -> Iterator[tuple[Key, tuple[Holding, date]]]:
    by_ticker = {holding.ticker: holding for holding in holdings.values()}
    for key in keys:
        with suppress(ValueError, KeyError):
            ticker, _, day = key
            yield key, (by_ticker[ticker], max(date.fromisoformat(day), date(1900, 1, 1)))


def _metric_charts(holding: Holding, history: pd.DataFrame) -> list[Chart]:
    version = next(v for v in holding.versions if v.version_id == history["version_id"].iloc[0])
    known = (history["status"] != "UNKNOWN").any()
    return [metric_chart(history, version.breaker)] if version.breaker and known else []


def _price_charts(
    book: PriceBook, holding: Holding, first: date, last: date, day: date
) -> list[Chart]:
    closes = line("ink", *closes_between(book, holding.instrument_id, first, last, day), "")
    description = f"{holding.ticker}'s close in {holding.currency}, in the shares of {day}."
    return price_charts(description, [closes], marks={"held": day} if day != last else {})


def _review(holding: Holding, name: str, day: date) -> Explanation:
    told, due = explain_review(holding, name, day), holding.stale_from(name, day)
    if due > day or not told.decision.startswith("OK"):
        return told
    return replace(told, decision=f"A review is due, since {due}. Until then nothing is known.")


def _unevaluated(holding: Holding, name: str) -> Explanation:
    decision = "UNKNOWN: it had not been evaluated. `aftercast run` does that after each close."
    steps = [describe(holding.breakers[name])]
    return Explanation(
        f"{holding.ticker} {name}", {"ticker": holding.ticker}, [], [], steps, decision
    )


def _grading(grade: Any) -> str:
    start = f"{grade.days} days, through {grade.due.date()}"
    why = f" But {grade.why}." if isinstance(grade.why, str) else ""
    if grade.status != "scored":
        return f"{start}: {grade.status.replace('_', ' ')}.{why}"
    return (
        f"{start}: {grade.end_price:.7g} / {grade.start_price:.7g} − 1 = "
        f"{grade.end_move_pct:+.4f}%, between {grade.trough_move_pct:+.2f}% and "
        f"{grade.peak_move_pct:+.2f}% on the way.{why}"
    )
