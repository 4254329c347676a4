"""Where a skip's result came from."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sqlalchemy as sa

from aftercast.clock import naive
from aftercast.errors import InputError
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.market.book import PriceBook, sort_keys
from aftercast.settings.skips import Thresholds
from aftercast.skips.grading import grade
from aftercast.skips.history import edit_text, list_edits
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.plans.explain import plan_steps
from aftercast.skips.plans.grading import read_levels, with_plans
from aftercast.skips.plans.text import plan_text
from aftercast.skips.records import list_skips
from aftercast.skips.results import NOT_RUN
from aftercast.skips.selection import read_confirmed, read_final, read_live, with_due_at
from aftercast.store.frames import is_among
from aftercast.store.tables.skips import skip_rescores, skip_results, skips

_POINTS = {"end": "last close", "peak": "highest high", "trough": "lowest low"}


class ExplainedSkip(NamedTuple):
    explanation: Explanation
    # Its row of results.
    result: Any
    # Its row of `read_levels`, if it has a plan.
    levels: Mapping[Any, Any] | None


def explain_skip(home: Home, skip_id: str) -> Explanation:
    if not (found := explain_skips(home, [skip_id])):
        raise InputError(f"There is no skip {skip_id}. `aftercast skip list` shows their ids.")
    return found[skip_id].explanation


def explain_skips(home: Home, skip_ids: Sequence[str]) -> dict[str, ExplainedSkip]:
    """Explain skips' results: a final one from the bars that it kept, any other from today's."""
    records = {record["skip_id"]: record for record in list_skips(home, skip_ids)}
    history, found = _history(home, skip_ids), {}
    for results, book, is_final in _results(home, skip_ids):
        plans = read_levels(results).to_dict("index")
        rows: list[Any] = list(results.itertuples())
        for result in rows:
            limits, levels = home.settings.skips.thresholds, plans.get(result.Index)
            if is_final:
                limits = Thresholds.model_validate_json(result.thresholds)
            bars, record = _bars(book, result), records.get(result.skip_id, {})
            explanation = Explanation(
                title=f"Skip {result.skip_id}",
                record={name: value for name, value in record.items() if value is not None},
                bars=bars,
                adjustments=_adjustments(book, result, bars[-1]["date"]) if bars else [],
                steps=[*_steps(result), *plan_steps(result, levels), *history[result.skip_id]],
                decision=_whole_decision(result, limits, is_final),
            )
            found[result.skip_id] = ExplainedSkip(explanation, result, levels)
    return found


def _results(home: Home, skip_ids: Sequence[str]) -> Iterator[tuple[pd.DataFrame, PriceBook, bool]]:
    """Give the final results and then the others, each with their bars."""
    these = skips.c.skip_id.in_(skip_ids)
    with home.ledger.read() as conn:
        records, final = read_live(conn, these), with_due_at(conn, read_final(conn, these))
        # A clock that is pinned to the past reopens a skip.
        final = final[final["due_at"] <= naive(home.now())]
        doubt = final["price_doubt"].mask(is_among(final["skip_id"], read_confirmed(conn)))
        kept = read_kept(conn, final.assign(status="scored", detail=doubt)) if len(final) else None
    if kept:
        results, book = kept
        unfollowed = results[["plan_result", "plan_detail"]].isna().all(axis="columns")
        yield results[~unfollowed], book, True
        yield with_plans(results[unfollowed], book), book, True
    if len(others := records[~is_among(records["skip_id"], final["skip_id"])]):
        results, book = grade(home, others, home.now())
        yield with_plans(results, book), book, False


def _bars(book: PriceBook, result: Any) -> list[dict[str, Any]]:
    """List the window's bars as traded, each with its factor to the skip date's shares."""
    keys = sort_keys([result.instrument_id] * 2, [result.date, result.expiry])
    rows = slice(*np.searchsorted(book.keys, keys, side="right"))
    bars, shares = book.bars.iloc[rows], book.factor_at([result.instrument_id], [result.date])
    columns = {"date": book.days[rows].tolist()}
    if pd.notna(result.plan_result):
        columns["open"] = [None if math.isnan(price) else price for price in bars["open"].tolist()]
    columns |= {name: bars[name].tolist() for name in ("high", "low", "close")}
    columns["times"] = (bars["factor"].to_numpy() / shares).round(9).tolist()
    columns["source"] = bars["source"].tolist()
    return [dict(zip(columns, bar, strict=True)) for bar in zip(*columns.values(), strict=True)]


def _adjustments(book: PriceBook, result: Any, last_day: date) -> list[str]:
    """Describe the splits and other adjustments in the window, up to its last bar."""
    own = np.flatnonzero(book.adjustments["instrument_id"].to_numpy() == result.instrument_id)
    events: list[Any] = list(book.adjustments.iloc[own].itertuples()) if len(own) else []
    return [
        f"A {event.kind} on {event.date:%Y-%m-%d} (source: {event.source}): later prices count "
        f"{event.ratio:.6g} times."
        for event in events
        if result.date.date() < event.date.date() <= last_day
    ]


def _whole_decision(result: Any, limits: Thresholds, is_final: bool) -> str:
    decision = _decision(result, limits)
    if result.status == "scored":
        decision += " It is final." if is_final else f" But {NOT_RUN}."
        decision += f" But {result.detail}." if pd.notna(result.detail) else ""
    plan = plan_text(result._asdict())
    return f"{decision} Its plan: {plan}." if plan else decision


def _steps(result: Any) -> list[str]:
    steps = [f"The window: bars after {result.date:%Y-%m-%d}, through {result.expiry:%Y-%m-%d}."]
    if pd.isna(result.end_move_pct):
        return steps
    start = f"{result.start_price:.7g}"
    basis = {
        "quoted": "as quoted",
        "close": "that day's close",
        "adjusted": f"{result.price_at_skip:.7g} on a restated chart, with later splits undone",
    }
    steps.append(f"Start: {start} {result.currency}, {basis[result.price_basis]}.")
    for point, words in _POINTS.items():
        price, move = getattr(result, f"{point}_price"), getattr(result, f"{point}_move_pct")
        steps.append(f"{point.title()}, the {words}: {price:.7g} / {start} − 1 = {move:+.4f}%.")
    if pd.notna(getattr(result, "excess_move_pct", None)):
        move = result.end_move_pct - result.excess_move_pct
        steps.append(
            f"{result.benchmark}: {result.benchmark_end:.7g} / {result.benchmark_start:.7g} − 1 = "
            f"{move:+.4f}%, so the excess is {result.excess_move_pct:+.4f}%."
        )
    if result.side == "short":
        steps.append("These are the stock's moves. For a short, each counts with its sign turned.")
    return steps


def _decision(result: Any, limits: Thresholds) -> str:
    detail = getattr(result, "detail", None)
    cause = f" But {detail}." if isinstance(detail, str) else ""
    if result.status == "open":
        return f"open: its window has not ended, so no move is shown.{cause}"
    if pd.isna(result.end_move_pct):
        return f"{result.status}: {detail}."
    flat, large, extreme = (f"{limit:g}%" for limit in limits.model_dump().values())
    move = result.end_move_pct * (-1 if result.side == "short" else 1)
    stayed = f"within {flat}, and so were its peak and trough"
    strayed = f"within {flat}, but its peak or trough was not"
    rule = {
        "missed_extreme_winner": f"over +{extreme}",
        "missed_winner": f"over +{large}, up to +{extreme}",
        "neutral": f"over +{flat}, up to +{large}" if move > limits.flat_pct else strayed,
        "validated_skip": f"under −{flat}, down to −{large}" if move < -limits.flat_pct else stayed,
        "dodged_loss": f"under −{large}, down to −{extreme}",
        "dodged_disaster": f"under −{extreme}",
    }[result.outcome_class]
    reasoning = f"the {result.side}'s move of {move:+.4f}% is {rule}"
    if result.status != "scored":
        return f"{result.status}: {detail}. So far, {reasoning}: {result.outcome_class}."
    return f"{result.outcome_class}: {reasoning}."


def _history(home: Home, skip_ids: Sequence[str]) -> dict[str, list[str]]:
    """Describe each skip's edits, and then the results that were replaced."""
    lines: dict[str, list[str]] = defaultdict(list)
    for edit in list_edits(home, *skip_ids):
        lines[edit["skip_id"]] += [edit_text(edit)] if edit["field"] != "expiry" else []
    query = sa.select(skip_results, skip_rescores.c.why, skip_rescores.c.recorded_at)
    query = query.join_from(skip_results, skip_rescores).where(skip_results.c.skip_id.in_(skip_ids))
    with home.ledger.read() as conn:
        for row in conn.execute(query.order_by(skip_results.c.id)):
            lines[row.skip_id].append(
                f"Rescored on {row.recorded_at:%Y-%m-%d} ({row.why}): it had been "
                f"{row.outcome_class}, {row.end_move_pct:+.4f}%."
            )
    return lines
