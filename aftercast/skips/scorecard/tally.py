"""The scorecard: which reasons for skipping cost money, and whether that is more than luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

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
from aftercast.evidence.verdicts import TOO_EARLY
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.market.calendars import as_days
from aftercast.market.instruments import describe
from aftercast.market.markets import market_of
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard.groups import Groups, plain_groups
from aftercast.skips.scorecard.schema import ALIKE, PLAN_ENDS, SCORECARD_HISTORY, UNSCORED
from aftercast.skips.scorecard.text import why_text
from aftercast.skips.scorecard.verdicts import VERDICTS, are_alike, ranks
from aftercast.stats import wilson_interval
from aftercast.store.frames import read_frame
from aftercast.store.tables.skips import skips
from aftercast.weeks import weeks_between
from aftercast.windows.bars import due_times
from aftercast.windows.outcomes import CLASSES, DODGED, MISSED
from aftercast.windows.scoring import trade_side

_PLAN_COLUMNS = ["plan_result", "plan_r", "plan_pnl", "currency"]


@dataclass(frozen=True)
class LookDates:
    """The dates on which a scorecard is looked at, and the first look to see each skip."""

    as_of: Days
    # Places in `as_of`, or its length for never: when the skip had been made, and had come due.
    made: Rows
    due: Rows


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
    results: pd.DataFrame, gains: DailyGains, by: Groups | str, rules: ScorecardSettings
) -> pd.DataFrame:
    """Sum up rows of `counterfactuals`: verdicts first, then the largest groups."""
    at_once = np.zeros(len(results), dtype=np.intp)
    one_look = LookDates(np.zeros(1, dtype="datetime64[D]"), at_once, at_once)
    return tally_history(results, gains, one_look, by, rules).drop(columns="as_of")


def tally_history(
    results: pd.DataFrame,
    gains: DailyGains,
    when: LookDates,
    by: Groups | str,
    rules: ScorecardSettings,
) -> pd.DataFrame:
    """Return the scorecard at each look, oldest first. A skip is open until it has come due.

    `by` is the skips' groups, or the name of one of the `plain_groups`.
    """
    groups = plain_groups(results, by) if isinstance(by, str) else by
    if groups is None:
        raise UsageError(f"Results alone cannot be grouped by {by!r}.")
    if results.empty or not len(when.as_of):
        return SCORECARD_HISTORY.empty()
    card = _figures(results, gains, when, groups, rules)
    card["rank"] = ranks(card)
    decided = card["rank"] != VERDICTS.index(TOO_EARLY)
    if decided.any() and card["as_of"].duplicated().any():
        totals = tally_history(results, gains, when, "all", rules).set_index("as_of", drop=False)
        for _, total in totals[totals["verdict"] != TOO_EARLY].iterrows():
            at_look = card["as_of"] == total["as_of"]
            if are_alike(card[at_look], total):
                card.loc[at_look & decided, "rank"] = VERDICTS.index(ALIKE)
    card["verdict"] = np.array(VERDICTS)[card["rank"]]
    card["why"] = [why_text(row, rules) for row in card.itertuples()]
    if not groups.dated:
        keys = ["as_of", "rank", "scored", "skips", "group"]
        card = card.sort_values(keys, ascending=[True, True, False, False, True])
    return SCORECARD_HISTORY.conform(card)


def _figures(
    results: pd.DataFrame,
    gains: DailyGains,
    when: LookDates,
    groups: Groups,
    rules: ScorecardSettings,
) -> pd.DataFrame:
    """Work out every figure of each row at each look."""
    made, names, keys = _rows(groups, when)
    counts = (results["status"] == "scored").to_numpy() & ~is_doubtful(results)
    moves = [(at, keys.get_loc(key)) for at, key in groups.moves() if counts[at] and key in keys]
    moved, row = np.array(moves, np.intp).reshape(-1, 2).T
    figures = {"relabelled": Looks(row, when.due[moved], made.shape).count()}

    at = groups.labels.index.to_numpy()
    if len(at) > len(results):
        results, gains = results.iloc[at], groups.spread(gains)
    due = Looks(made.row, when.due[at], made.shape)
    scored = due.only(counts[at])
    figures |= {"skips": made.count(), "doubtful": due.only(is_doubtful(results)).count()}
    figures |= _counts(due, results["status"], UNSCORED)
    figures["open"] += figures["skips"] - due.count()
    excess = np.asarray(trade_side(results, "excess_move_pct"), np.float64)
    figures |= _outcomes(results, scored) | against_benchmark(excess, gains, made, scored, rules)
    figures |= _plans(results.reindex(columns=_PLAN_COLUMNS), scored)

    look, group = np.nonzero(figures["skips"])
    card = pd.DataFrame({name: values[look, group] for name, values in figures.items()}).round(6)
    return card.assign(group=names[look, group], as_of=when.as_of[look])


def fridays(home: Home, results: pd.DataFrame) -> LookDates:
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


def _rows(groups: Groups, when: LookDates) -> tuple[Looks, NDArray[Any], "pd.Index[str]"]:
    """Put labels in rows. Return each row's commonest spelling at each look, and its key."""
    spelling, written = pd.factorize(groups.labels, sort=True)
    texts, made = written.to_numpy(), when.made[groups.labels.index.to_numpy()]
    group, keys = pd.factorize(pd.Index([label_key(text) for text in texts]))
    looks, count = len(when.as_of), len(texts)
    # Of spellings that are used equally often, the first in the alphabet has the highest merit.
    merit = Looks(spelling, made, (looks, count)).count() * count + np.arange(count)[::-1]
    best = np.zeros((len(keys), looks), dtype=np.int64)
    np.maximum.at(best, group, merit.T)
    return Looks(group[spelling], made, best.T.shape), texts[::-1][best.T % count], keys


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


def _plans(results: pd.DataFrame, scored: Looks) -> Figures:
    ends = results["plan_result"].astype("str").replace("both", "stopped")
    figures = {f"plans_{end}": n for end, n in _counts(scored, ends, PLAN_ENDS).items()}
    r, money = (results[name].to_numpy(np.float64) for name in ("plan_r", "plan_pnl"))
    sized = scored.only(~np.isnan(money))
    currency, codes = pd.factorize(results["currency"].where(~np.isnan(money)))
    # Where a row has one currency, the mean of their numbers is that one's.
    mean = sized.mean(currency.astype(np.float64))
    one = np.where(sized.distinct(currency) == 1, mean, -1).astype(np.intp)
    return figures | {
        "plans": scored.only(ends.notna().to_numpy()).count(),
        "mean_plan_r": scored.only(~np.isnan(r)).mean(r),
        "plans_sized": sized.count(),
        "plan_pnl": np.where(one >= 0, sized.total(money), np.nan),
        "plan_currency": np.array([*codes, None], object)[one],
    }
