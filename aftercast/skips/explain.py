"""Where a skip's result came from."""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.explanation import Explanation
from aftercast.home import Home
from aftercast.market.book import PriceBook
from aftercast.settings.skips import Thresholds
from aftercast.skips.grading import grade
from aftercast.skips.history import edit_text, list_edits
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.plans.explain import plan_steps
from aftercast.skips.plans.grading import with_plans
from aftercast.skips.plans.text import plan_text
from aftercast.skips.records import list_skips
from aftercast.skips.results import NOT_RUN
from aftercast.skips.selection import read_confirmed, read_final, read_live
from aftercast.store.tables.skips import skip_rescores, skip_results, skips

_POINTS = {"end": "last close", "peak": "highest high", "trough": "lowest low"}


def explain_skip(home: Home, skip_id: str) -> Explanation:
    """Explain a skip's result: a final one from the bars that it kept, any other from today's."""
    this = skips.c.skip_id == skip_id
    with home.ledger.read() as conn:
        record, final = read_live(conn, this), read_final(conn, this)
        kept = read_kept(conn, final) if len(final) else None
        replaced = _replaced_results(conn, skip_id)
        confirmed = skip_id in read_confirmed(conn).tolist()
    if record.empty:
        raise InputError(f"There is no skip {skip_id}. `aftercast skip list` shows their ids.")
    results, book = grade(home, record, home.now())
    limits = home.settings.skips.thresholds
    is_final = kept is not None and results["status"].iloc[0] != "open"
    warnings = results["detail"].dropna().tolist()
    if kept and is_final:
        warnings = [] if confirmed else final["price_doubt"].dropna().tolist()
        results, book = kept[0].assign(status="scored"), kept[1]
        limits = Thresholds.model_validate_json(final["thresholds"].iloc[0])
    if not is_final or final[["plan_result", "plan_detail"]].isna().to_numpy().all():
        results = with_plans(results, book)
    result: Any = next(results.itertuples())
    decision = _decision(result, limits)
    if result.status == "scored":
        decision += " It is final." if is_final else f" But {NOT_RUN}."
        decision += "".join(f" But {warning}." for warning in warnings)
    if plan := plan_text(result._asdict()):
        decision += f" Its plan: {plan}."
    edits = [edit_text(edit) for edit in list_edits(home, skip_id) if edit["field"] != "expiry"]
    return Explanation(
        title=f"Skip {skip_id}",
        record={k: v for k, v in list_skips(home, [skip_id])[0].items() if v is not None},
        bars=_bars(book, result),
        adjustments=_adjustments(book, result),
        steps=[*_steps(result), *plan_steps(results), *edits, *replaced],
        decision=decision,
    )


def _in_window(rows: pd.DataFrame, result: Any) -> pd.DataFrame:
    inside = rows["date"].between(result.date, result.expiry, inclusive="right")
    own: pd.DataFrame = rows[inside & (rows["instrument_id"] == result.instrument_id)]
    return own


def _bars(book: PriceBook, result: Any) -> list[dict[str, Any]]:
    """List the window's bars as traded, each with its factor to the skip date's shares."""
    bars = _in_window(book.bars, result)
    shares = book.factor_at([result.instrument_id], [result.date])[0]
    shown = bars[["date", "high", "low", "close", "source"]].assign(date=bars["date"].dt.date)
    shown.insert(4, "times", (bars["factor"] / shares).round(9))
    if pd.notna(result.plan_result):
        shown.insert(1, "open", bars["open"].astype(object).where(bars["open"].notna(), None))
    return [{str(name): row[name] for name in row} for row in shown.to_dict("records")]


def _adjustments(book: PriceBook, result: Any) -> list[str]:
    """Describe the splits and other adjustments in the window, up to its last bar."""
    events = _in_window(book.adjustments, result)[["date", "kind", "source", "ratio"]]
    events = events[events["date"] <= _in_window(book.bars, result)["date"].max()]
    return [
        f"A {kind} on {day:%Y-%m-%d} (source: {source}): later prices count {ratio:.6g} times."
        for day, kind, source, ratio in events.to_numpy()
    ]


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


def _replaced_results(conn: sa.Connection, skip_id: str) -> list[str]:
    query = sa.select(skip_results, skip_rescores.c.why, skip_rescores.c.recorded_at)
    query = query.join_from(skip_results, skip_rescores).where(skip_results.c.skip_id == skip_id)
    return [
        f"Rescored on {row.recorded_at:%Y-%m-%d} ({row.why}): it had been {row.outcome_class}, "
        f"{row.end_move_pct:+.4f}%."
        for row in conn.execute(query.order_by(skip_results.c.id))
    ]
