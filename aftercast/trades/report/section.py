"""The report page's section on trades."""

from functools import partial
from typing import Any

import pandas as pd

from aftercast.charts.axes import number_axis
from aftercast.drilldown import Details, ref
from aftercast.evidence.rows import range_text
from aftercast.evidence.verdicts import COSTING, COULD_BE_LUCK
from aftercast.home import Home
from aftercast.section import Content, Level, Notice, capped
from aftercast.trades.live import first_date
from aftercast.trades.report import charts, details
from aftercast.trades.report.review import Review, read_review
from aftercast.trades.report.rows import HEADINGS, TradeLists, decision_ref
from aftercast.trades.report.sentences import five_sentences
from aftercast.wording import counted

MOST_ROWS = 30
EXAMPLES = 4
# The rows behind each of the five sentences.
_BEHIND = ("decisions", "fills", "fills", "round-trips", "decisions")


def gather(home: Home) -> Content:
    review = read_review(home) if first_date(home) else None
    if review is None or (review.journal.fills.empty and not review.cautions):
        return Content()
    journal = review.journal
    closed = review.round_trips.dropna(subset=["closed", "return_pct", "mfe_pct"])
    made = review.evidence.decisions
    stuck = made[~review.evidence.counts & (made["status"] != "open")]
    cards = [_scorecard(card, by) for by, card in review.cards.items() if len(card)]
    values = {
        "sentences": list(zip(five_sentences(review), map(ref, _BEHIND), strict=False)),
        "decision_ref": decision_ref,
        "cautions": review.cautions,
        "currency": journal.base_currency,
        "horizon": review.held.horizon,
        "money_chart": charts.money_chart(journal, review.valued),
        "path_chart": charts.path_chart(review.held),
        "trips_chart": charts.trips_chart(closed),
        "trips": len(closed),
        "trips_drawn": min(len(closed), charts.MOST_TRIPS),
        "trip_medians": closed[["mfe_pct", "mae_pct", "return_pct"]].median(),
        "cards": cards,
        "costliest": _examples(review, review.scored.query("value < 0"), "orange"),
        "best": _examples(review, review.scored.query("value > 0"), "blue"),
        "stuck": list(stuck.iloc[::-1].head(MOST_ROWS).itertuples()),
        "stuck_count": len(stuck),
        "range_text": range_text,
        "could_be_luck": COULD_BE_LUCK,
    }
    costly = [
        Notice(
            Level.ALARM,
            f"{HEADINGS[row.group].capitalize()} is {COSTING}",
            row.why,
            ref("trade-group", card["by"], row.group),
        )
        for card in cards
        for row in card["rows"]
        if row.verdict == COSTING and card["by"] in ("side", "habit") and row.group in HEADINGS
    ]
    notices = capped(costly, "more habits are costing you")
    if len(stuck):
        last = stuck.iloc[-1]
        cause = f"{last['ticker']} on {last['date']:%Y-%m-%d}: {last['detail']}."
        headline = f"No grade for {counted(len(stuck), 'trade')}"
        notices.append(Notice(Level.CHECK, headline, cause, ref("decisions", "ungraded")))
    elif review.cautions and (review.summary is None or review.summary.left_out):
        notices.append(
            Notice(Level.CHECK, "Some fills are left out", review.cautions[0], ref("fills"))
        )
    opened = {
        "decision": Details(partial(details.decision_details, review), details.MOST_DECISIONS),
        "round-trip": Details(partial(details.trip_details, review), details.MOST_TRIPS),
    }
    return Content(values, notices, TradeLists(review).makers(), opened)


def _scorecard(card: pd.DataFrame, by: str) -> dict[str, Any]:
    shown = card.iloc[:MOST_ROWS]
    # A row of a few decisions has a huge interval, which would squash all the others.
    reach = max(3 * shown["mean_edge_pct"].abs().fillna(0).max(), 15)
    ends = shown[["edge_low_pct", "edge_high_pct"]].to_numpy().ravel().clip(-reach, reach)
    return {
        "by": by,
        "horizon": card["horizon_days"].iloc[0],
        "rows": list(shown.itertuples()),
        "rest_count": len(card) - len(shown),
        "axis": number_axis([0, *shown["mean_edge_pct"], *ends], "%", signed=True),
        "words": HEADINGS if by in ("side", "habit") else {},
    }


def _examples(review: Review, scored: pd.DataFrame, style: str) -> list[dict[str, Any]]:
    largest = scored.loc[scored["value"].abs().nlargest(EXAMPLES).index]
    return [
        {"decision": row, "chart": charts.decision_chart(row, review.journal, style)}
        for row in largest.itertuples()
    ]
