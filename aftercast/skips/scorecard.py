"""Which reasons for skipping cost money, and whether that is more than luck."""

from datetime import date
from typing import Any, get_args

import numpy as np
import pandas as pd

from aftercast.errors import UsageError
from aftercast.home import Home
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.drafts import reason_key
from aftercast.skips.results import counterfactuals
from aftercast.skips.schemas import CLASSES, DODGED, MISSED, STATUSES
from aftercast.skips.scorecard_interval import Days, uncertainty_of_mean, week_of
from aftercast.skips.scorecard_schema import COSTING, EARNING, SCORECARD, TOO_EARLY, Grouping
from aftercast.skips.scorecard_text import COULD_BE_LUCK, interval_text
from aftercast.skips.scoring import trade_side
from aftercast.stats import wilson_interval

NOT_GIVEN = "(not given)"
GROUPED_BY: dict[Grouping, str] = {
    "reason": "skip_reason",
    "setup-type": "setup_type",
    "grade": "setup_grade",
}
_WEEKS_FOR_INTERVAL = 3


def scorecard(home: Home, by: Grouping = "reason", since: date | None = None) -> pd.DataFrame:
    """The `SCORECARD` of the home's skips, or of those from `since` on."""
    return tally(counterfactuals(home, since), by, home.settings.report.scorecard)


def tally(results: pd.DataFrame, by: Grouping, rules: ScorecardSettings) -> pd.DataFrame:
    """The scorecard of rows of `counterfactuals`: verdicts first, then the largest groups."""
    if by not in get_args(Grouping):
        raise UsageError(f"{by!r} is not one of {', '.join(get_args(Grouping))}.")
    if results.empty:
        return SCORECARD.empty()
    group, names = _groups(results, by)
    is_scored = (results["status"] == "scored").to_numpy()
    scored = results[is_scored]
    card = pd.DataFrame({"group": names, "skips": np.bincount(group)})
    for status in STATUSES:
        card[status] = np.bincount(group[results["status"] == status], minlength=len(card))
    group = group[is_scored]
    for name in CLASSES:
        card[name] = np.bincount(group[scored["outcome_class"] == name], minlength=len(card))
    for name, classes in (("missed_rate", MISSED), ("dodged_rate", DODGED)):
        hits = card[list(classes)].sum(axis=1)
        card[name] = hits / card["scored"]
        card[f"{name}_low"], card[f"{name}_high"] = wilson_interval(hits, card["scored"])
    moves = trade_side(scored).groupby(group)
    card = card.assign(mean_move_pct=moves.mean(), median_move_pct=moves.median())
    card = _judged(card.join(_against_benchmark(scored, group, len(card))), rules)
    if by != "month":
        order = card.assign(rank=card["verdict"].map({COSTING: 0, EARNING: 1, TOO_EARLY: 2}))
        keys, rising = ["rank", "scored", "skips", "group"], [True, False, False, True]
        card = order.sort_values(keys, ascending=rising)
    return SCORECARD.conform(card)


def _groups(results: pd.DataFrame, by: Grouping) -> tuple[Days, list[str]]:
    """Each skip's group by number, and each group's name: its commonest spelling."""
    if by == "month":
        in_months = results["skip_date"].to_numpy().astype("datetime64[M]")
        months, number = np.unique(in_months, return_inverse=True)
        return number, months.astype(str).tolist()
    spelling, spellings = pd.factorize(results[GROUPED_BY[by]].fillna(NOT_GIVEN), sort=True)
    written = pd.DataFrame({"text": spellings, "uses": np.bincount(spelling)})
    written["group"] = pd.factorize(written["text"].map(reason_key))[0]
    commonest = written.groupby("group")["uses"].idxmax()
    return written["group"].to_numpy()[spelling], written["text"][commonest].tolist()


def _against_benchmark(scored: pd.DataFrame, group: Days, group_count: int) -> pd.DataFrame:
    excess = trade_side(scored, "excess_move_pct").to_numpy(np.float64)
    known = ~np.isnan(excess)
    start, end = (
        scored[name].to_numpy().astype("datetime64[D]").astype(np.int64)[known]
        for name in ("skip_date", "expiry")
    )
    excess = excess[known]
    grouped = pd.DataFrame({"excess": excess, "week": week_of(start)}).groupby(group[known])
    counts = pd.DataFrame({"benchmarked": grouped.size(), "weeks": grouped["week"].nunique()})
    figures = counts.reindex(range(group_count), fill_value=0)
    error, freedom = np.full((2, group_count), np.nan)
    for number in np.flatnonzero(figures["weeks"] >= _WEEKS_FOR_INTERVAL):
        own = grouped.indices[number]
        found = uncertainty_of_mean(excess[own], start[own], end[own])
        error[number], freedom[number] = found.standard_error, found.degrees_of_freedom
    return figures.assign(mean_excess_pct=grouped["excess"].mean(), error=error, freedom=freedom)


def _judged(card: pd.DataFrame, rules: ScorecardSettings) -> pd.DataFrame:
    """A verdict needs an interval that is clear of zero once it is widened, by Bonferroni's
    rule, for the number of rows that could get one.
    """
    enough = (card["benchmarked"] >= rules.min_skips) & (card["weeks"] >= rules.min_weeks)
    reach = card["error"]
    if reach.notna().any():
        # Slow to import, and a short journal's runs never need it.
        from scipy.special import stdtrit

        tail = rules.false_alarm_rate / 2 / max(enough.sum(), 1)
        reach = reach * stdtrit(card["freedom"].to_numpy(), 1 - tail)
    mean = card["mean_excess_pct"]
    card = card.assign(excess_low_pct=mean - reach, excess_high_pct=mean + reach).round(6)
    decided = [enough & (card["excess_low_pct"] > 0), enough & (card["excess_high_pct"] < 0)]
    card["verdict"] = np.select(decided, [COSTING, EARNING], TOO_EARLY)
    return card.assign(why=[_why(row, rules) for row in card.itertuples()])


def _why(row: Any, rules: ScorecardSettings) -> str:
    if not row.scored:
        return "None of its skips is scored yet."
    if row.benchmarked < min(row.scored, rules.min_skips):
        return (
            f"The benchmark's prices are missing for {row.scored - row.benchmarked:,} of its "
            f"{row.scored:,} scored skips."
        )
    if row.benchmarked < rules.min_skips:
        return f"A verdict needs {rules.min_skips} scored skips, and it has {row.benchmarked}."
    if row.weeks < rules.min_weeks:
        return f"A verdict needs skips from {rules.min_weeks} different weeks, not {row.weeks}."
    if row.verdict == TOO_EARLY:
        return f"{COULD_BE_LUCK}: anything from {interval_text(row)} against the benchmark fits."
    return (
        f"The trades you passed on {'beat' if row.verdict == COSTING else 'trailed'} the "
        f"benchmark by {abs(row.mean_excess_pct):.1f}% on average: more than luck explains."
    )
