"""How often the scorecard is right, on simulated journals where the truth is known.

    python -m benchmarks.scorecard_simulation [--journals 1000] [--seed 0]

Stocks share a market and a sector, with betas from 0.5 to 1.8, and have fat-tailed daily returns
that compound. Unless an effect is planted, none is expected to beat the benchmark. Each journal
goes through the product's own scorecard, with its default settings.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd

from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard import tally
from aftercast.skips.scorecard_schema import COSTING, TOO_EARLY

FALSE_ALARM_LIMIT = 0.05
SECTORS, STOCKS_PER_SECTOR = 6, 10
MARKET_VOLATILITY, OWN_VOLATILITY = 0.008, 0.013  # for a calendar day
_MONDAY = np.datetime64("2020-01-06", "us")


@dataclass(frozen=True)
class Journal:
    weeks: int = 52
    skips: int = 240
    reasons: int = 4
    windows: tuple[int, ...] = (30,)
    sector_volatility: float = 0.009
    # Each reason is only ever given for the stocks of one sector.
    one_sector: bool = False
    # Skips come this many at a time: one day, one reason.
    cluster: int = 1
    short_share: float = 0.0
    # Added to the move of the first reason's skips.
    planted_pct: float = 0.0


NO_EFFECT = {
    "a year, 4 reasons": Journal(),
    "a year, 12 reasons": Journal(skips=400, reasons=12),
    "each reason in one sector": Journal(one_sector=True),
    "the same, and sectors dominate": Journal(one_sector=True, sector_volatility=0.025, skips=800),
    "the same, 90-day windows": Journal(one_sector=True, sector_volatility=0.015, windows=(90,)),
    "6 weeks, one sector each": Journal(weeks=6, skips=120, one_sector=True),
    "13 weeks, one sector each": Journal(weeks=13, skips=200, one_sector=True),
    "clusters of 8": Journal(cluster=8, skips=320, one_sector=True),
    "mixed windows and sides": Journal(windows=(5, 14, 30, 120), short_share=0.3, one_sector=True),
    "5 years, one sector each": Journal(weeks=260, skips=2000, one_sector=True),
}
PLANTED = {
    "+5% a skip, a year": Journal(planted_pct=5),
    "+10% a skip, a year": Journal(planted_pct=10),
    "+5% a skip, 3 years": Journal(planted_pct=5, weeks=156, skips=720),
}


def simulate(journal: Journal, random: np.random.Generator) -> pd.DataFrame:
    """The journal's rows of `counterfactuals`."""
    days, stocks = 7 * journal.weeks + max(journal.windows), SECTORS * STOCKS_PER_SECTOR

    def shocks(volatility: float, series: int) -> np.ndarray:
        return volatility * random.standard_t(4, (days, series)) / np.sqrt(2)

    market = shocks(MARKET_VOLATILITY, 1)
    sectors = shocks(journal.sector_volatility, SECTORS).repeat(STOCKS_PER_SECTOR, axis=1)
    returns = market * random.uniform(0.5, 1.8, stocks) + sectors + shocks(OWN_VOLATILITY, stocks)
    prices, index = np.cumprod(1 + returns.clip(-0.9, 0.9), axis=0), np.cumprod(1 + market)

    def decided(choices: int) -> np.ndarray:
        return random.integers(choices, size=journal.skips // journal.cluster).repeat(
            journal.cluster
        )

    start, reason = 7 * decided(journal.weeks) + decided(5), decided(journal.reasons)
    end = start + np.array(journal.windows)[decided(len(journal.windows))]
    sector = reason % SECTORS if journal.one_sector else decided(SECTORS)
    stock = sector * STOCKS_PER_SECTOR + random.integers(STOCKS_PER_SECTOR, size=len(start))
    move = 100 * (prices[end, stock] / prices[start, stock] - 1)
    move += journal.planted_pct * (reason == 0)
    return pd.DataFrame(
        {
            "skip_reason": reason.astype(str),
            "skip_date": _MONDAY + start.astype("timedelta64[D]"),
            "expiry": _MONDAY + end.astype("timedelta64[D]"),
            "side": np.where(random.random(len(start)) < journal.short_share, "short", "long"),
            "status": "scored",
            # The verdict does not look at classes.
            "outcome_class": "neutral",
            "end_move_pct": move,
            "excess_move_pct": move - 100 * (index[end] / index[start] - 1),
        }
    )


def share_with_verdict(journal: Journal, count: int, seed: int) -> float:
    """With a planted effect, the share that find it. Without, the share with any verdict."""
    random, hits = np.random.default_rng(seed), 0
    for _ in range(count):
        card = tally(simulate(journal, random), "reason", ScorecardSettings())
        verdicts = card.set_index("group")["verdict"]
        hits += verdicts["0"] == COSTING if journal.planted_pct else (verdicts != TOO_EARLY).any()
    return hits / count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--journals", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    worst = 0.0
    for title, journals in (("No effect: any verdict", NO_EFFECT), ("Planted: found", PLANTED)):
        print(title)
        for name, journal in journals.items():
            share = share_with_verdict(journal, options.journals, options.seed)
            worst = worst if journal.planted_pct else max(worst, share)
            print(f"  {name:<34}{share:6.1%}", flush=True)
    return int(worst > FALSE_ALARM_LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
