"""The report page's section on skips: the scorecard, and the biggest misses and dodges."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from aftercast.charts.axes import number_axis
from aftercast.drilldown import Details, ref
from aftercast.evidence.verdicts import COSTING
from aftercast.home import Home
from aftercast.section import Content, Level, Notice, capped
from aftercast.skips.charts import sparkline
from aftercast.skips.explain import explain_skips
from aftercast.skips.plans.text import plan_text
from aftercast.skips.results import NOT_RUN, counterfactuals
from aftercast.skips.revisions import read_known
from aftercast.skips.rows import MOST_DETAILS, SkipLists, skip_details
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.cards import scorecard_of
from aftercast.skips.scorecard.schema import LEFT_OUT, UNSCORED
from aftercast.skips.scorecard.tally import is_doubtful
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
    scorecards = {"reason": by_reason} | {by: replace(by_reason, by=by) for by in groupings}
    cards = [
        _scorecard(card.rows, by, by_reason.total[: int(card is by_reason)])
        for by, card in scorecards.items()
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
        "count": len(results),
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
        Notice(
            Level.ALARM,
            f"Skipping for “{shortened(row.group)}” is {COSTING}",
            row.why,
            ref("skip-group", "reason", row.group),
        )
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
            cause = f"{last['skip_id']}: {last['detail']}."
            notices.append(Notice(Level.CHECK, headline, cause, ref("skip-problems")))
    lists = SkipLists(scorecards, problems).makers()
    details = {"skip": Details(partial(skip_details, home), MOST_DETAILS)}
    return Content(values, notices, lists, details)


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
    examples = [
        {
            "result": each.result,
            "trade_move_pct": each.result.end_move_pct * (-1 if each.result.side == "short" else 1),
            "plan": plan_text(each.result._asdict()),
            "chart": sparkline(each),
        }
        for each in (explain_skips(home, skip_ids).values() if skip_ids else ())
    ]
    return sorted(examples, key=lambda example: -abs(example["trade_move_pct"]))
