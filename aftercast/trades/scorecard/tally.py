"""The scorecard of decisions, with verdicts that stay valid under repeated looks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats, Rows
from aftercast.evidence.gains import gains_over
from aftercast.evidence.looks import Looks
from aftercast.evidence.portfolio import DailyGains
from aftercast.evidence.rows import Figures, against_benchmark, range_text
from aftercast.evidence.verdicts import COSTING, COULD_BE_LUCK, TOO_EARLY, VERDICTS
from aftercast.settings.report import ScorecardSettings
from aftercast.trades.journal import Journal
from aftercast.trades.schemas import HORIZONS, SCORECARD
from aftercast.trades.scorecard.groups import Groups, group_by

_IN_TIME_ORDER = ("year", "month")


@dataclass(frozen=True)
class Evidence:
    """The rows of `trade_decisions` for one horizon, and their daily gains against the index."""

    decisions: pd.DataFrame
    horizon: int
    # Which are scored, with an edge and no doubt.
    counts: Flags
    gains: DailyGains


def evidence_of(decisions: pd.DataFrame, horizon: int, journal: Journal) -> Evidence:
    rows = decisions[decisions["horizon_days"] == horizon].reset_index(drop=True)
    counts = (rows["edge_pct"].notna() & ~rows["price_doubtful"]).to_numpy()
    windows = rows[["instrument_id", "date", "expiry", "excess_move_pct"]].assign(
        start_price=rows["price"], benchmark_id=rows["instrument_id"].map(journal.benchmark_ids)
    )
    sign = np.where(rows["side"] == "buy", 1, -1)
    return Evidence(rows, horizon, counts, gains_over(horizon, windows, counts, sign, journal.book))


def tally(evidence: Evidence, field: str, rules: ScorecardSettings) -> pd.DataFrame:
    """Return the `SCORECARD` by a field: verdicts first, then the largest rows."""
    decisions = evidence.decisions
    if decisions.empty:
        return SCORECARD.empty()
    groups, at_once = group_by(decisions, field), np.zeros(len(decisions), np.intp)
    figures = edge_figures(evidence, groups, at_once, at_once, 1, rules)
    made = Looks(groups.row, at_once[groups.decision], (1, len(groups.names)))
    scored = made.only(evidence.counts[groups.decision])

    def column(name: str) -> Floats:
        return decisions[name].to_numpy(np.float64)[groups.decision]

    kept = column("versus_kept_pct")
    columns = {
        "decisions": made.count(),
        "scored": figures["benchmarked"],
        "open": made.only((decisions["status"] == "open").to_numpy()[groups.decision]).count(),
        "weeks": figures["weeks"],
        "mean_edge_pct": figures["mean_excess_pct"],
        "median_edge_pct": scored.median(column("edge_pct")),
        "edge_low_pct": figures["excess_low_pct"],
        "edge_high_pct": figures["excess_high_pct"],
        "mean_versus_kept_pct": scored.only(~np.isnan(kept)).mean(kept),
    }
    card = pd.DataFrame({name: values[0] for name, values in columns.items()}).round(6)
    rank = np.select([card["edge_high_pct"] < 0, card["edge_low_pct"] > 0], [0, 1], 2)
    card = card.assign(
        group=groups.names,
        horizon_days=evidence.horizon,
        verdict=np.array(VERDICTS)[rank],
        rank=rank,
    )
    card["why"] = [_why(row, rules) for row in card.itertuples()]
    if field in _IN_TIME_ORDER:
        return SCORECARD.conform(card.sort_values("group"))
    order = card.sort_values(["rank", "scored", "group"], ascending=[True, False, True])
    return SCORECARD.conform(order)


def edge_figures(
    evidence: Evidence, groups: Groups, made: Rows, due: Rows, looks: int, rules: ScorecardSettings
) -> Figures:
    """Give each row's mean edge and its interval, at each of so many looks.

    `made` and `due` are the first look to see each decision, and the first to see its grade. The
    false-alarm rate is divided among the horizons, since people try them all.
    """
    shared = {"false_alarm_rate": rules.false_alarm_rate / len(HORIZONS)}
    at, shape, gains = groups.decision, (looks, len(groups.names)), evidence.gains
    return against_benchmark(
        evidence.decisions["edge_pct"].to_numpy(np.float64)[at],
        replace(gains, date=gains.date[at], days=gains.days[at], position=gains.position[at]),
        Looks(groups.row, made[at], shape),
        Looks(groups.row, due[at], shape).only(evidence.counts[at]),
        rules.model_copy(update=shared),
    )


def _why(row: Any, rules: ScorecardSettings) -> str:
    if row.scored < rules.min_skips:
        return f"A verdict needs {rules.min_skips} scored decisions, and it has {row.scored}."
    if row.weeks < rules.min_weeks:
        return f"A verdict needs decisions from {rules.min_weeks} different weeks, not {row.weeks}."
    if row.verdict == TOO_EARLY:
        span = range_text(row.edge_low_pct, row.edge_high_pct)
        return f"{COULD_BE_LUCK}: anything from {span} against the benchmark fits."
    return (
        f"These decisions {'lost' if row.verdict == COSTING else 'gained'} "
        f"{abs(row.mean_edge_pct):.1f}% on average against the benchmark in {row.horizon_days} "
        "days: more than luck explains."
    )
