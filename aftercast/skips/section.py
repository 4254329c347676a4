"""The report page's section on skips: the scorecard, and the biggest misses and dodges."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Floats
from aftercast.charts.axes import Axis, day_numbers, number_axis
from aftercast.charts.shapes import Chart, Layer, level
from aftercast.evidence.verdicts import COSTING
from aftercast.home import Home
from aftercast.market.book import PriceBook
from aftercast.section import Content, Level, Notice, capped
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.plans.grading import read_levels
from aftercast.skips.plans.text import plan_text
from aftercast.skips.results import NOT_RUN, counterfactuals
from aftercast.skips.revisions import read_known
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.cards import scorecard_of
from aftercast.skips.scorecard.schema import LEFT_OUT, UNSCORED
from aftercast.skips.scorecard.tally import is_doubtful
from aftercast.skips.selection import read_final
from aftercast.store.tables.skips import skips
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side
from aftercast.wording import counted, shortened

MOST_ROWS = 30
BIGGEST = 4
_ALSO_BY = {"setup-type": "setup_type", "grade": "setup_grade"}


def gather(home: Home) -> Content:
    by_reason = scorecard_of(home, counterfactuals(home))
    results, notes = by_reason.results, by_reason.notes()
    if results.empty:
        return Content()
    groupings = [by for by, column in _ALSO_BY.items() if results[column].notna().any()]
    cards = [
        _scorecard(by_reason.rows, "reason", by_reason.total),
        *(_scorecard(replace(by_reason, by=by).rows, by, by_reason.total[:0]) for by in groupings),
    ]
    in_doubt = is_doubtful(results)
    counts = (results["status"] == "scored") & ~in_doubt
    scored = results.loc[counts, ["skip_id", "side", "end_move_pct"]]
    unconfirmed = results[in_doubt].assign(status="doubtful")
    revised = read_known(home).assign(status="revised")
    revised["detail"] += ". `aftercast skip revisions --rescore` replaces it"
    moves, classes = trade_side(scored), results["outcome_class"][scored.index]
    missed, dodged = moves[classes.isin(MISSED)], moves[classes.isin(DODGED)]
    biggest = [*missed.nlargest(BIGGEST).index, *dodged.nsmallest(BIGGEST).index]
    examples = _examples(home, scored["skip_id"].loc[biggest].tolist())
    unscored = results[results["status"] != "scored"]
    stuck = unscored[(unscored["status"] != "open") & (unscored["detail"] != NOT_RUN)]
    doubtful = unscored[(unscored["status"] == "open") & unscored["detail"].notna()]
    problems = pd.concat([doubtful, *(rows.iloc[::-1] for rows in (revised, unconfirmed, stuck))])
    values = {
        "scored": len(scored),
        "missed": len(missed),
        "dodged": len(dodged),
        "unscored": {n: count for n in UNSCORED if (count := (unscored["status"] == n).sum())},
        "doubtful": len(unconfirmed),
        "cards": cards,
        "notes": [*notes, *([words.ABOUT_PLANS] if by_reason.total["plans"].any() else [])],
        "misses": [example for example in examples if example["trade_move_pct"] > 0],
        "dodges": [example for example in examples if example["trade_move_pct"] < 0],
        "problems": list(problems.head(MOST_ROWS).itertuples()),
        "problem_count": len(problems),
        "words": words,
        "rules": home.settings.report.scorecard,
    }
    costly = [
        Notice(Level.ALARM, f"Skipping for “{shortened(row.group)}” is {COSTING}", row.why)
        for row in cards[0]["rows"]
        if row.verdict == COSTING
    ]
    notices = capped(costly, "more reasons are costing you")
    for rows, what in (
        (revised, "would get another result on today's prices"),
        (stuck, "could not be scored"),
        (doubtful, "may be entered wrongly"),
        (unconfirmed, "left out for a doubtful price"),
    ):
        if len(rows):
            last = rows.iloc[-1]
            headline = f"{counted(len(rows), 'skip')} {what}"
            notices.append(Notice(Level.CHECK, headline, f"{last['skip_id']}: {last['detail']}."))
    return Content(values, notices)


def _scorecard(card: pd.DataFrame, by: str, total: pd.DataFrame) -> dict[str, Any]:
    shown, rest = card.iloc[:MOST_ROWS], card.iloc[MOST_ROWS:]
    rows = list(shown.itertuples())
    shown = pd.concat([shown, total])
    # A row of a few skips has a huge interval, which would squash all the others.
    ends = shown[["excess_low_pct", "excess_high_pct"]].to_numpy().ravel()
    reach = max(3 * shown["mean_excess_pct"].abs().fillna(0).max(), 15)
    span = [0, *shown["mean_excess_pct"], *ends.clip(-reach, reach)]
    return {
        "by": by,
        "rows": rows,
        "total": list(total.itertuples()) if len(card) > 1 else [],
        # The rows that are not drawn, added up.
        "rest": rest[["scored", *LEFT_OUT]].sum(),
        "rest_count": len(rest),
        "axis": number_axis(span, "%", signed=True),
    }


def _examples(home: Home, skip_ids: list[str]) -> list[dict[str, Any]]:
    """Chart these results from the bars that they kept, so that each path ends at its figure."""
    if not skip_ids:
        return []
    with home.ledger.read() as conn:
        final = read_final(conn, skips.c.skip_id.in_(skip_ids))
        if final.empty:  # Voided this very moment.
            return []
        kept, book = read_kept(conn, final)
    levels = read_levels(kept).reindex(kept.index)[["stop", "target"]].to_numpy()
    results: list[Any] = list(kept.itertuples())
    examples = [
        {
            "result": result,
            "trade_move_pct": move,
            "plan": plan_text(result._asdict()),
            "chart": _price_path(result, book, own),
        }
        for result, move, own in zip(results, trade_side(kept), levels, strict=True)
    ]
    return sorted(examples, key=lambda example: -abs(example["trade_move_pct"]))


def _price_path(result: Any, book: PriceBook, levels: Floats) -> Chart:
    """Chart a final result's closes from the price at the skip on, in the skip date's shares.

    A plan's stop and target are dashed lines, and its exit is a dot.
    """
    own = [result.instrument_id]
    first, last = book.last_row(own * 2, [result.date, result.expiry])
    # A stock that was listed after the skip has no bar up to it.
    rows = np.arange(first + 1 if first >= 0 else np.searchsorted(book.ids, own)[0], last + 1)
    closes = book.adjusted("close", rows) / book.factor_at(own, [result.date])
    prices = np.append(result.start_price, closes)
    days = np.append(day_numbers([result.date]), day_numbers(book.days[rows]))
    x = Axis(days[0], days[-1])
    style = "orange" if result.outcome_class in MISSED else "blue"
    plan = []
    if pd.notna(result.plan_exit_price):
        plan = [level("grey dashed", x, price) for price in levels[~np.isnan(levels)]]
        exit_at = day_numbers([result.plan_exit_date]), np.array([result.plan_exit_price])
        plan.append(Layer("ink", *exit_at, dot=True))
    return Chart(
        f"From {prices[0]:.6g} to {prices[-1]:.6g}.",
        x,
        replace(number_axis([*prices, *(layer.y[0] for layer in plan)]), ticks=()),
        [
            Layer(style, days, prices, floor=np.full(len(days), prices[0])),
            level("baseline", x, prices[0]),
            Layer(style, days, prices, dot=True),
            *plan,
        ],
    )
