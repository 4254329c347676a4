"""The scorecard: which reasons for skipping cost money, and whether that is more than luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_args

import numpy as np
import pandas as pd
import sqlalchemy as sa
from numpy.typing import NDArray

from aftercast.arrays import Days, Flags, Rows
from aftercast.clock import naive
from aftercast.engine.stages import Cadence
from aftercast.errors import UsageError
from aftercast.evidence.looks import Looks
from aftercast.evidence.portfolio import DailyGains
from aftercast.evidence.rows import Figures, against_benchmark
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.market.calendars import as_days
from aftercast.market.instruments import describe
from aftercast.market.markets import market_of
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.results import counterfactuals
from aftercast.skips.scorecard.kept_gains import read_gains
from aftercast.skips.scorecard.schema import (
    COSTING,
    EARNING,
    NOT_GIVEN,
    SCORECARD_HISTORY,
    TOO_EARLY,
    UNSCORED,
    Grouping,
)
from aftercast.skips.scorecard.slices import Slice
from aftercast.skips.scorecard.text import why_text
from aftercast.stats import wilson_interval
from aftercast.store.frames import is_among, read_frame
from aftercast.store.tables.skips import skips
from aftercast.weeks import weeks_between
from aftercast.windows.bars import due_times
from aftercast.windows.outcomes import CLASSES, DODGED, MISSED
from aftercast.windows.scoring import trade_side

GROUPED_BY: dict[Grouping, str] = {
    "reason": "skip_reason",
    "setup-type": "setup_type",
    "grade": "setup_grade",
}


@dataclass(frozen=True)
class LookDates:
    """The dates on which a scorecard is looked at, and the first look to see each skip."""

    as_of: Days
    # Places in `as_of`, or its length for never: when the skip had been made, and had come due.
    made: Rows
    due: Rows


def scorecard(
    home: Home, by: Grouping = "reason", chosen: Slice | None = None, history: bool = False
) -> pd.DataFrame:
    """Return the `SCORECARD` of the home's skips or a slice of them, or its history."""
    results = counterfactuals(home, chosen.since if chosen else None)
    if chosen and chosen.skip_ids is not None:
        results = results[is_among(results["skip_id"], chosen.skip_ids)]
    if not history:
        return tally_of(home, results, by)
    gains, rules = read_gains(home, results), home.settings.report.scorecard
    return tally_history(results, gains, _fridays(home, results), by, rules)


def tally_of(home: Home, results: pd.DataFrame, by: Grouping = "reason") -> pd.DataFrame:
    """Return the scorecard of rows of the home's `counterfactuals`."""
    results = made_by(results, home.now())
    return tally(results, read_gains(home, results), by, home.settings.report.scorecard)


def made_by(results: pd.DataFrame, now: datetime) -> pd.DataFrame:
    """Leave out skips dated after `now`, which a clock that is pinned to the past would show."""
    recent = results[results["skip_date"] >= pd.Timestamp(now.date())]
    later = recent.index[_first_to_know(recent, [now]) > 0]
    return results.drop(later) if len(later) else results


def is_doubtful(results: pd.DataFrame) -> Flags:
    """Tell which skips are scored, but in no average until their price is confirmed."""
    marked = results["price_doubtful"].to_numpy(bool, na_value=False)
    doubtful: Flags = marked & (results["status"] == "scored").to_numpy()
    return doubtful


def tally(
    results: pd.DataFrame, gains: DailyGains, by: Grouping, rules: ScorecardSettings
) -> pd.DataFrame:
    """Sum up rows of `counterfactuals`: verdicts first, then the largest groups."""
    at_once = np.zeros(len(results), dtype=np.intp)
    one_look = LookDates(np.zeros(1, dtype="datetime64[D]"), at_once, at_once)
    return tally_history(results, gains, one_look, by, rules).drop(columns="as_of")


def tally_history(
    results: pd.DataFrame,
    gains: DailyGains,
    when: LookDates,
    by: Grouping,
    rules: ScorecardSettings,
) -> pd.DataFrame:
    """Return the scorecard at each look, oldest first. A skip is open until it has come due."""
    if by not in get_args(Grouping):
        raise UsageError(f"{by!r} is not one of {', '.join(get_args(Grouping))}.")
    if results.empty or not len(when.as_of):
        return SCORECARD_HISTORY.empty()
    made, names = _groups(results, by, when)
    due = Looks(made.row, when.due, made.shape)
    doubtful = is_doubtful(results)
    scored = due.only((results["status"] == "scored").to_numpy() & ~doubtful)

    figures = {"skips": made.count(), "doubtful": due.only(doubtful).count()}
    figures |= _counts(due, results["status"], UNSCORED)
    figures["open"] += figures["skips"] - due.count()
    excess = np.asarray(trade_side(results, "excess_move_pct"), np.float64)
    figures |= _outcomes(results, scored) | against_benchmark(excess, gains, made, scored, rules)

    look, group = np.nonzero(figures["skips"])
    card = pd.DataFrame({name: values[look, group] for name, values in figures.items()}).round(6)
    decided = [card["excess_low_pct"] > 0, card["excess_high_pct"] < 0]
    rank = np.select(decided, [0, 1], 2)
    card["verdict"] = np.array([COSTING, EARNING, TOO_EARLY])[rank]
    card = card.assign(group=names[look, group], as_of=when.as_of[look], rank=rank)
    card["why"] = [why_text(row, rules) for row in card.itertuples()]
    if by != "month":
        keys = ["as_of", "rank", "scored", "skips", "group"]
        card = card.sort_values(keys, ascending=[True, True, False, False, True])
    return SCORECARD_HISTORY.conform(card)


def _fridays(home: Home, results: pd.DataFrame) -> LookDates:
    """Make a look at each week's end, as the Friday digest does, from the first skip until now."""
    through = Cadence.DAILY.last_done(home.now()).date()
    first = results["skip_date"].min().date() if len(results) else through
    weeks = list(weeks_between(first, through, home.settings.zone))
    with home.ledger.read() as conn:
        owners = read_frame(conn, sa.select(skips.c.skip_id, skips.c.instrument_id))
        instruments = describe(conn)
    ids = owners.set_index("skip_id")["instrument_id"][results["skip_id"]].to_numpy()
    ends = np.array([naive(week.ends_at) for week in weeks], dtype="datetime64[us]")
    return LookDates(
        as_days([week.friday for week in weeks]),
        _first_to_know(results, [week.ends_at for week in weeks]),
        np.searchsorted(ends, due_times(instruments, ids, as_days(results["expiry"]))),
    )


def _first_to_know(results: pd.DataFrame, times: Sequence[datetime]) -> Rows:
    """Find the first of the times by which each skip's date had come on its own exchange."""
    ticker, tickers = pd.factorize(results["ticker"])
    markets = [market_of(symbol) for symbol in tickers]
    first, dates = np.zeros(len(results), dtype=np.intp), as_days(results["skip_date"])
    for market in set(markets):
        own = np.array([each == market for each in markets])[ticker]
        first[own] = np.searchsorted(as_days([market.today(time) for time in times]), dates[own])
    return first


def _groups(results: pd.DataFrame, by: Grouping, when: LookDates) -> tuple[Looks, NDArray[Any]]:
    """Put the skips in groups, and name each group at each look by its commonest spelling."""
    if by == "month":
        in_months = results["skip_date"].to_numpy().astype("datetime64[M]")
        months, spelling = np.unique(in_months, return_inverse=True)
        texts = months.astype(str)
    else:
        spelling, written = pd.factorize(results[GROUPED_BY[by]].fillna(NOT_GIVEN), sort=True)
        texts = written.to_numpy()
    group, keys = pd.factorize(pd.Index([label_key(text) for text in texts]))
    looks, count = len(when.as_of), len(texts)
    # Of spellings that are used equally often, the first in the alphabet has the highest merit.
    merit = Looks(spelling, when.made, (looks, count)).count() * count + np.arange(count)[::-1]
    best = np.zeros((len(keys), looks), dtype=np.int64)
    np.maximum.at(best, group, merit.T)
    return Looks(group[spelling], when.made, best.T.shape), texts[::-1][best.T % count]


def _counts(looks: Looks, values: "pd.Series[str]", names: Sequence[str]) -> Figures:
    return {name: looks.only((values == name).to_numpy()).count() for name in names}


def _outcomes(results: pd.DataFrame, scored: Looks) -> Figures:
    figures = {"scored": scored.count(), **_counts(scored, results["outcome_class"], CLASSES)}
    count = np.where(figures["scored"] > 0, figures["scored"], np.nan)
    for name, classes in (("missed_rate", MISSED), ("dodged_rate", DODGED)):
        hits = np.add(*(figures[each] for each in classes))
        figures[name] = hits / count
        figures[f"{name}_low"], figures[f"{name}_high"] = wilson_interval(hits, count)
    moves = np.asarray(trade_side(results), np.float64)
    return figures | {"mean_move_pct": scored.mean(moves), "median_move_pct": scored.median(moves)}
