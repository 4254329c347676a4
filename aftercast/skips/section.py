"""The report page's section on skips: the scorecard, and the biggest misses and dodges."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from aftercast.charts.axes import Axis, number_axis
from aftercast.charts.shapes import Chart
from aftercast.home import Home
from aftercast.section import Content, Level, Notice, capped
from aftercast.skips.charts import price_path
from aftercast.skips.kept_bars import read_kept
from aftercast.skips.results import NOT_RUN, counterfactuals
from aftercast.skips.revisions import read_known
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.kept_gains import read_gains
from aftercast.skips.scorecard.schema import COSTING, LEFT_OUT, UNSCORED, Grouping
from aftercast.skips.scorecard.tally import GROUPED_BY, is_doubtful, made_by, tally
from aftercast.skips.selection import read_final
from aftercast.store.tables.skips import skips
from aftercast.windows.outcomes import DODGED, MISSED
from aftercast.windows.scoring import trade_side
from aftercast.wording import counted, shortened

MOST_ROWS = 30
BIGGEST = 4


@dataclass(frozen=True)
class DrawnScorecard:
    by: str
    rows: list[Any]
    # The rows that are not drawn, added up.
    rest_count: int
    rest: Any
    axis: Axis


@dataclass(frozen=True)
class Example:
    result: Any
    trade_move_pct: float
    chart: Chart


def gather(home: Home) -> Content:
    results = made_by(counterfactuals(home), home.now())
    if results.empty:
        return Content()
    gains = read_gains(home, results)
    cards = [
        _scorecard(tally(results, gains, by, home.settings.report.scorecard), by)
        for by, column in GROUPED_BY.items()
        if results[column].notna().any()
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
        "misses": [example for example in examples if example.trade_move_pct > 0],
        "dodges": [example for example in examples if example.trade_move_pct < 0],
        "problems": list(problems.head(MOST_ROWS).itertuples()),
        "problem_count": len(problems),
        "words": words,
        "rules": home.settings.report.scorecard,
    }
    costly = [
        Notice(Level.ALARM, f"Skipping for “{shortened(row.group)}” is {COSTING}", row.why)
        for row in cards[0].rows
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


def _scorecard(card: pd.DataFrame, by: Grouping) -> DrawnScorecard:
    shown, rest = card.iloc[:MOST_ROWS], card.iloc[MOST_ROWS:]
    # A row of a few skips has a huge interval, which would squash all the others.
    ends = shown[["excess_low_pct", "excess_high_pct"]].to_numpy().ravel()
    reach = max(3 * shown["mean_excess_pct"].abs().fillna(0).max(), 15)
    span = [0, *shown["mean_excess_pct"], *ends.clip(-reach, reach)]
    return DrawnScorecard(
        by,
        list(shown.itertuples()),
        len(rest),
        rest[["scored", *LEFT_OUT]].sum(),
        number_axis(span, "%", signed=True),
    )


def _examples(home: Home, skip_ids: list[str]) -> list[Example]:
    """Chart these results from the bars that they kept, so that each path ends at its figure."""
    if not skip_ids:
        return []
    with home.ledger.read() as conn:
        final = read_final(conn, skips.c.skip_id.in_(skip_ids))
        if final.empty:  # Voided this very moment.
            return []
        kept, book = read_kept(conn, final)
    examples = [
        Example(result, move, price_path(result, book))
        for result, move in zip(kept.itertuples(), trade_side(kept), strict=True)
    ]
    return sorted(examples, key=lambda example: -abs(example.trade_move_pct))
