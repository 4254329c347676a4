"""How often a scorecard that is looked at every Friday is ever wrong, and how much it finds.

    python -m benchmarks.scorecard_simulation [--journals 400] [--seed 0]

Each journal is kept on a placebo market of its own, drawn from a random stretch of the prices. Its
daily gains and its Fridays' scorecards come from the product's code, with the default settings.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from aftercast.arrays import Floats, Rows
from aftercast.evidence.gains import daily_gains
from aftercast.evidence.portfolio import DailyGains
from aftercast.evidence.verdicts import COSTING, TOO_EARLY
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard.tally import LookDates, tally_history
from aftercast.stats import percent_move, wilson_interval
from benchmarks.placebo import SECTOR_SIZE, Returns, as_book, best_available

FALSE_ALARM_LIMIT = 0.05
POWER_TARGET = 0.70
# Trading days before the first skip, over which a big move is measured.
_LEAD = 5


@dataclass(frozen=True)
class Journal:
    years: int = 3
    skips_a_year: int = 240
    reasons: int = 4
    windows: tuple[int, ...] = (30,)
    # A reason keeps to so many stocks that move alike. None: any stock.
    stocks_per_reason: int | None = None
    # Skips come this many at a time: one day, one reason, one sector.
    cluster: int = 1
    short_share: float = 0.0
    # Even reasons skip the stock that rose most in the last week, and odd ones that which fell.
    after_big_moves: bool = False
    # Each reason is used for a while, and then the next.
    in_turn: bool = False
    # How far the quoted price is from the day's close, as a standard deviation.
    quote_noise: float = 0.0
    by: str = "reason"
    # Whether a verdict on the total of all skips counts too.
    with_total: bool = False
    # Added to the move of each skip of the first reason, evenly over its window's trading days.
    planted_pct: float = 0.0


NO_EFFECT = {
    "4 reasons": Journal(),
    "1 reason, 1,000 skips a year": Journal(reasons=1, skips_a_year=1000),
    "12 reasons, 600 skips a year": Journal(reasons=12, skips_a_year=600),
    "One sector for each reason": Journal(stocks_per_reason=SECTOR_SIZE),
    "One stock for each reason": Journal(stocks_per_reason=1),
    "Clusters of 6 from one sector": Journal(cluster=SECTOR_SIZE, skips_a_year=480),
    "Mixed windows and sides, quotes off the close": Journal(
        windows=(5, 14, 30, 120), short_share=0.3, quote_noise=0.01
    ),
    "180-day windows, one sector each": Journal(windows=(180,), stocks_per_reason=SECTOR_SIZE),
    "3-day windows, 1,000 skips a year": Journal(windows=(3,), skips_a_year=1000),
    "After the week's biggest moves": Journal(after_big_moves=True),
    "12 reasons in turn, 1,000 skips a year": Journal(reasons=12, in_turn=True, skips_a_year=1000),
    "By month": Journal(by="month"),
    "4 reasons and their total": Journal(with_total=True),
}
WITHIN_A_YEAR = Journal(planted_pct=5, years=1)
PLANTED = {
    "+5% a skip, within a year": WITHIN_A_YEAR,
    "+5% a skip, within a year, half the skips": replace(WITHIN_A_YEAR, skips_a_year=120),
    "+3% a skip, within three years": Journal(planted_pct=3),
}


def simulate(
    journal: Journal, returns: Returns, random: np.random.Generator
) -> tuple[pd.DataFrame, DailyGains, LookDates]:
    """Keep a journal, and return its rows of `counterfactuals`, their gains and its Fridays."""
    length = np.timedelta64(round(365.25 * journal.years), "D")
    latest = int(np.searchsorted(returns.days, returns.days[-1] - length))
    first = int(random.integers(_LEAD, latest))
    stop = int(np.searchsorted(returns.days, returns.days[first] + length))
    stretch = slice(first - _LEAD, stop)
    days, closes = returns.days[stretch], returns.placebo(stretch, random)

    row, stock, reason = _decisions(journal, returns, closes, random)
    window = random.choice(journal.windows, len(row))
    sign = np.where(random.random(len(row)) < journal.short_share, -1, 1)
    date, expiry = days[row], days[row] + window
    end = np.searchsorted(days, expiry, side="right") - 1
    price = closes[row, stock] / random.normal(1, journal.quote_noise, len(row))
    move = percent_move(price, closes[end, stock])
    excess = move - percent_move(closes[row, -1], closes[end, -1])
    final = pd.DataFrame(
        {
            "instrument_id": stock,
            "benchmark_id": closes.shape[1] - 1,
            "date": date,
            "expiry": expiry,
            "start_price": price,
            "excess_move_pct": excess,
        }
    )
    book = as_book(days, closes)
    values, position = daily_gains(final, book, book), window.cumsum() - window
    planted = journal.planted_pct * (reason == 0)
    moved = values != 0
    values += moved * np.repeat(planted / np.add.reduceat(moved, position).clip(1), window)
    results = final.assign(
        skip_reason=reason.astype(str),
        skip_date=date,
        side=np.where(sign < 0, "short", "long"),
        status="scored",
        price_doubtful=False,
        # The verdict does not look at classes.
        outcome_class="neutral",
        end_move_pct=move + planted,
        excess_move_pct=excess + planted,
    )
    gains = DailyGains(date, window, position, (values * sign.repeat(window)).astype(np.float32))
    every_day = np.arange(days[_LEAD], days[-1] + 1)
    fridays = every_day[np.is_busday(every_day, "Fri")]
    return (
        results,
        gains,
        LookDates(fridays, fridays.searchsorted(date), fridays.searchsorted(expiry)),
    )


def _decisions(
    journal: Journal, returns: Returns, closes: Floats, random: np.random.Generator
) -> tuple[Rows, Rows, Rows]:
    """Choose each skip's day, stock and reason, from nothing later than that day's close."""
    count, stocks = journal.years * journal.skips_a_year // journal.cluster, closes.shape[1] - 1
    row = random.integers(_LEAD, len(closes), size=count)
    reason = random.integers(journal.reasons, size=count)
    if journal.in_turn:
        reason = row * journal.reasons // len(closes)
    stock = random.integers(stocks, size=count)
    if journal.stocks_per_reason:
        favourite = random.choice(stocks, journal.reasons, replace=False)[reason]
        stock = returns.sectors[favourite, random.integers(journal.stocks_per_reason, size=count)]
    if journal.after_big_moves:
        week = closes[row, :-1] / closes[row - _LEAD, :-1]
        stock = np.where(reason % 2, week.argmin(axis=1), week.argmax(axis=1))
    stock = returns.sectors[stock, : journal.cluster].ravel()
    row, reason = row.repeat(journal.cluster), reason.repeat(journal.cluster)
    # A stock can be skipped only once a day.
    kept = np.unique(row * stocks + stock, return_index=True)[1]
    return row[kept], stock[kept], reason[kept]


def journals_with_verdict(journal: Journal, returns: Returns, count: int, seed: int) -> int:
    """Count those that ever find the planted effect or, if there is none, ever show any verdict."""
    random, rules, hits = np.random.default_rng(seed), ScorecardSettings(), 0
    for _ in range(count):
        simulated = simulate(journal, returns, random)
        history = tally_history(*simulated, journal.by, rules)
        if journal.with_total:
            history = pd.concat([history, tally_history(*simulated, "all", rules)])
        found = (history["verdict"] == COSTING) & (history["group"] == "0")
        hits += bool((found if journal.planted_pct else history["verdict"] != TOO_EARLY).any())
    return hits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--journals", type=int, default=400, help="for each line")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    returns, count, misses = best_available(), options.journals, 0
    print(f"Placebo markets from {returns.origin}.")
    print(f"{count:,} journals a line, with the 95% Wilson interval of each share.")
    for title, journals in (
        (f"No effect: ever any verdict in 3 years (at most {FALSE_ALARM_LIMIT:.0%})", NO_EFFECT),
        (f"Planted in one of 4 reasons: found (the first, at least {POWER_TARGET:.0%})", PLANTED),
    ):
        print(f"\n{title}")
        for number, (name, journal) in enumerate(journals.items()):
            hits = journals_with_verdict(journal, returns, count, 100 * options.seed + number)
            share, (low, high) = hits / count, wilson_interval(hits, count)
            too_many = not journal.planted_pct and share > FALSE_ALARM_LIMIT
            missed = too_many or (journal is WITHIN_A_YEAR and share < POWER_TARGET)
            misses += missed
            line = f"  {name:<48}{share:6.1%}  ({low:.1%} to {high:.1%})"
            print(line + "  MISSED" * missed, flush=True)
    return int(misses > 0)


if __name__ == "__main__":
    raise SystemExit(main())
