"""How often random trading ever gets a verdict, and how often a costly habit is found.

    python -m benchmarks.trade_simulation [--journals 400] [--seed 0]

Each journal is kept for three years on a placebo market of its own, and looked at every Friday. Its
positions, decisions, habits, daily gains and intervals come from the product's code.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Floats
from aftercast.evidence.gains import gains_over
from aftercast.market.book import PriceBook
from aftercast.settings.report import ScorecardSettings
from aftercast.stats import percent_move, wilson_interval
from aftercast.trades.rules.decisions import LABELS, gather_decisions
from aftercast.trades.rules.habits import label_habits
from aftercast.trades.rules.positions import follow_positions
from aftercast.trades.schemas import HORIZONS
from aftercast.trades.scorecard.groups import group_by
from aftercast.trades.scorecard.tally import Evidence, edge_figures
from benchmarks.placebo import Returns, as_book, best_available
from benchmarks.scorecard_simulation import FALSE_ALARM_LIMIT

YEARS = 3
# The scorecards on the report page.
FIELDS = ("side", "habit", "kind", "setup-type")
_LEAD = 25


@dataclass(frozen=True)
class Trader:
    fills_a_year: int = 240
    stocks: int = 30
    # Whether it buys the one of five stocks that rose most in a month, and sells its best gain.
    chases: bool = False
    # Taken from the edge of each `chased` buy, evenly over its window.
    planted_pct: float = 0.0


NO_EFFECT = {
    "240 fills a year, 30 stocks": Trader(),
    "1,200 fills a year": Trader(1200),
    "60 fills a year, 8 stocks": Trader(60, 8),
    "600 fills a year in 2 stocks": Trader(600, 2),
    "Chases rises and sells winners": Trader(chases=True),
}
PLANTED = {
    "Chasing costs 3%": Trader(chases=True, planted_pct=3),
    "Chasing costs 5%": Trader(chases=True, planted_pct=5),
}


def trade(trader: Trader, days: Days, closes: Floats, random: np.random.Generator) -> pd.DataFrame:
    """Make fills near the close, from nothing later than it, as `load_journal` would give them."""
    watched = random.choice(closes.shape[1] - 1, trader.stocks, replace=False)
    held, paid, rows = np.zeros(closes.shape[1]), np.ones(closes.shape[1]), []
    for row in np.sort(random.integers(_LEAD, len(days), size=YEARS * trader.fills_a_year)):
        buys = random.random() < 0.55 or not held.any()
        choice = random.choice(watched if buys else np.flatnonzero(held), 5 if trader.chases else 1)
        since = closes[row - 21, choice] if buys else paid[choice]
        stock = choice[np.argmax(closes[row - 1, choice] / since)]
        price = closes[row, stock] * random.normal(1, 0.003)
        shares = random.lognormal(8, 0.6) / price if buys else -held[stock] / random.integers(1, 3)
        held[stock] += shares
        paid[stock] = price if buys else paid[stock]
        rows.append((stock, days[row], shares, price, f"setup {random.integers(4)}"))
    fills = pd.DataFrame(rows, columns=["position", "date", "shares", "price", "setup_type"])
    fills = fills.sort_values("position", kind="stable", ignore_index=True)
    return fills.assign(
        **dict.fromkeys(set(LABELS) - {"setup_type"}),
        account="",
        account_number=0,
        currency="USD",
        nature="trade",
        short=False,
        splits=1.0,
        minute=0,
        benchmark="",
        ticker=fills["position"],
        instrument_id=fills["position"],
        side=np.where(fills["shares"] > 0, "buy", "sell"),
        sign=np.sign(fills["shares"]).astype(int),
        quantity=fills["shares"].abs(),
        amount=fills["shares"].abs() * fills["price"],
        outlay=fills["shares"] * fills["price"],
    )


def verdicts(trader: Trader, returns: Returns, random: np.random.Generator) -> set[tuple]:
    """Keep a journal, and list each (horizon, row, whether it costs) that ever had a verdict."""
    first = int(random.integers(_LEAD, len(returns.days) - 252 * YEARS))
    stretch = slice(first - _LEAD, first + 252 * YEARS)
    days, closes = returns.days[stretch], returns.placebo(stretch, random)
    book = as_book(days, closes)
    made = gather_decisions(follow_positions(trade(trader, days, closes, random)))
    made["habits"] = label_habits(made, made["amount"].to_numpy(), book)
    groupings = [group_by(made, field) for field in FIELDS]
    every_day = np.arange(days[_LEAD], days[-1] + 1)
    fridays, found = every_day[np.is_busday(every_day, "Fri")], set()
    date = made["date"].to_numpy("datetime64[D]")
    for horizon in HORIZONS[:1] if trader.planted_pct else HORIZONS:
        evidence = _evidence(made, horizon, trader, book, closes)
        looks = (fridays.searchsorted(date), fridays.searchsorted(date + horizon), len(fridays))
        for groups in groupings:
            figures = edge_figures(evidence, groups, *looks, ScorecardSettings())
            clear = {True: figures["excess_high_pct"] < 0, False: figures["excess_low_pct"] > 0}
            for costs, rows in clear.items():
                found |= {(horizon, groups.names[row], costs) for row in np.nonzero(rows)[1]}
    return found


def _evidence(
    made: pd.DataFrame, horizon: int, trader: Trader, book: PriceBook, closes: Floats
) -> Evidence:
    days, date = book.days[: len(closes)], made["date"].to_numpy("datetime64[D]")
    start, end = (np.searchsorted(days, day, side="right") - 1 for day in (date, date + horizon))
    excess = percent_move(made["price"].to_numpy(), closes[end, made["instrument_id"]])
    excess -= percent_move(closes[start, -1], closes[end, -1])
    windows = made.assign(
        expiry=date + horizon,
        start_price=made["price"],
        benchmark_id=closes.shape[1] - 1,
        excess_move_pct=excess,
    )
    counts, sign = np.ones(len(made), bool), made["sign"].to_numpy()
    gains = gains_over(horizon, windows, counts, sign, book)
    planted = trader.planted_pct * made["habits"].str.contains("chased", na=False).to_numpy()
    gains = replace(gains, values=gains.values - (planted / horizon).repeat(horizon))
    return Evidence(made.assign(edge_pct=sign * excess - planted), horizon, counts, gains)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--journals", type=int, default=400, help="for each line")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    returns, count, missed = best_available(), options.journals, False
    print(f"Placebo markets from {returns.origin}. {count:,} journals a line.")

    def share(hits: int) -> str:
        low, high = wilson_interval(hits, count)
        return f"{hits / count:.1%} ({low:.1%} to {high:.1%})"

    for number, (name, trader) in enumerate((NO_EFFECT | PLANTED).items()):
        random = np.random.default_rng([options.seed, number])
        journals = [verdicts(trader, returns, random) for _ in range(count)]
        if trader.planted_pct:
            found = sum((HORIZONS[0], "chased", True) in each for each in journals)
            print(f"{name}: found in {share(found)}", flush=True)
            continue
        soonest = sum(any(row[0] == HORIZONS[0] for row in each) for each in journals)
        anywhere = sum(map(bool, journals))
        missed |= anywhere > FALSE_ALARM_LIMIT * count
        line = f"ever a verdict in 30 days {share(soonest)}, at any horizon {share(anywhere)}"
        print(f"{name}: {line}", flush=True)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
