"""Where one breaker's value and status on one day came from."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from aftercast.breakers.evaluation.latest_status import closed_rows, value_of
from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.report.metric_workings import working_of
from aftercast.breakers.report.workings import Working
from aftercast.breakers.rules.holdings import Holding, Watch
from aftercast.breakers.rules.sentences import NOT_WATCHED, condition, describe, value_text
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.errors import InputError
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book, sort_keys
from aftercast.positions import average_costs
from aftercast.wording import counted

_BAR = ("date", "close", "adjusted_close", "source")


def explain_breaker(
    home: Home, ticker: str, breaker_id: str, day: date | None = None
) -> Explanation:
    """Explain a breaker's status on a day, by default its last. A manual one shows its review."""
    (holding,) = read_holdings(home, ticker).values()
    watches = [watch for watch in holding.watches() if watch.breaker.id == breaker_id]
    if not watches and not holding.require_breaker(breaker_id).automatic:
        return explain_review(holding, breaker_id, day or home.now().date())
    row = _evaluation(home, holding, breaker_id, watches, day)
    ids = [holding.instrument_id]
    book = load_book(home, ids, home.now())
    told = explain_evaluation(home, read_holdings(home), row, book)
    cost = average_costs(home, ids, row["date"].date()).get(holding.instrument_id)
    return replace(told, record={**told.record, "average_cost": cost}) if cost else told


def explain_evaluation(
    home: Home, holdings: Mapping[int, Holding], row: dict[Any, Any], book: PriceBook
) -> Explanation:
    """Explain a stored evaluation, given every holding and a book with its holding's bars."""
    holding, day = holdings[row["instrument_id"]], row["date"].date()
    watch = next(watch for watch in holding.watches() if watch.version_id == row["version_id"])
    span = sort_keys([holding.instrument_id] * 2, [date.min, day])
    bars = book.bars.iloc[slice(*np.searchsorted(book.keys, span, side="right"))]
    # In the shares of the day, so that the figures are those that were quoted.
    closes = (bars["close"] * bars["factor"]).to_numpy() / bars["factor"].to_numpy()[-1:]
    shown = [] if watch.breaker.quarterly else [0]
    working = Working([f"It has no value: {row['why']}."], shown, len(shown))
    if row["status"] != "UNKNOWN":
        working = working_of(home, holdings, watch, bars, closes, row)
    positions = sorted({len(bars) - 1 - back for back in working.shown if back < len(bars)})
    used = bars.iloc[positions]
    columns = used["date"].dt.date, used["close"], closes[positions].tolist(), used["source"]
    splits = bars.iloc[max(len(bars) - working.reach, 0) :]
    splits = splits[splits["split"] != 1]
    return Explanation(
        title=f"{holding.ticker} {watch.breaker.id} on {day}",
        record={"ticker": holding.ticker, **_flat(watch.breaker.to_json()), "since": watch.first},
        bars=[dict(zip(_BAR, bar, strict=True)) for bar in zip(*columns, strict=True)],
        adjustments=[
            f"Prices before {on} are divided by {ratio:.6g}, for a split or a distribution."
            for on, ratio in zip(splits["date"].dt.date, splits["split"], strict=True)
        ],
        steps=working.steps,
        decision=_decision(watch, row),
    )


def _evaluation(
    home: Home, holding: Holding, breaker_id: str, watches: list[Watch], day: date | None
) -> dict[Any, Any]:
    where = {"version_id": {watch.version_id for watch in watches}}
    rows = home.warehouse.read(BREAKER_EVALUATIONS, day, day, where)
    rows = closed_rows(home, rows, {holding.instrument_id: holding}).sort_values("date")
    if rows.empty:
        raise InputError(
            f"{holding.ticker} {breaker_id} has no evaluation {f'on {day}' if day else 'yet'}. "
            "`aftercast run` makes them, and `aftercast breaker history` lists the days."
        )
    return rows.iloc[-1:].to_dict("records")[0]


def _decision(watch: Watch, row: dict[Any, Any]) -> str:
    breaker, streak = watch.breaker, row["streak"]
    if row["status"] == "UNKNOWN":
        return f"UNKNOWN: a day without a value leaves the streak as it was, at {streak}."
    reading = value_text(breaker.metric, value_of(row))
    if not streak:
        return f"OK: the condition is that {condition(breaker)}, and it read {reading}."
    shown = "" if reading == breaker.threshold else f" ({reading})"
    return (
        f"{row['status']}: {condition(breaker)}{shown}, and has been for "
        f"{counted(streak, breaker.period)} in a row. It is triggered from {breaker.days} on."
    )


def explain_review(holding: Holding, breaker_id: str, day: date) -> Explanation:
    breaker, review = holding.breakers[breaker_id], holding.last_review(breaker_id, day)
    due = holding.stale_from(breaker_id, day)
    return Explanation(
        title=f"{holding.ticker} {breaker_id} on {day}",
        record={"ticker": holding.ticker, **_flat(breaker.to_json())},
        bars=[],
        adjustments=[],
        steps=[
            describe(breaker),
            NOT_WATCHED,
            *(f"{r.date}: {r.figure}, {r.status}." for r in holding.figures_of(breaker_id, day)),
            f"Its review {'is' if due <= day else 'falls'} due from {due}.",
        ],
        decision=f"{review.status}: as {review.set_by} set it on {review.date}."
        if review
        else "UNKNOWN: it had not been reviewed.",
    )


def _flat(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: ",".join(map(str, v)) if isinstance(v, list) else v for k, v in fields.items()}
