"""The demo's skips: a year of them, in which one reason really does cost money."""

from itertools import product

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from aftercast.skips.results import counterfactuals
from aftercast.skips.scoring import trade_side
from pipelines.demo.market import BENCHMARK, SimulatedMarket

TICKERS = [f"SIM{first}{second}" for first, second in product("ABCDE", "KLMNPR")]
COSTLY_REASON = "chased price"
REASONS = (COSTLY_REASON, "earnings too close", "sector cap reached", "thesis too weak")
SKIP_COUNT = 240
WINDOW_BARS = 21
# What a stock gains beyond the market, each day of its window, after the costly reason.
PLANTED_DRIFT = 0.003


def seed(home: Home, market: SimulatedMarket) -> None:
    random = np.random.default_rng(7)
    last_year = np.arange(len(market.days) - 252, len(market.days))
    slots = list(product(TICKERS, last_year[::2]))
    chosen = [slots[index] for index in random.choice(len(slots), SKIP_COUNT, replace=False)]
    reasons = random.choice(REASONS, SKIP_COUNT).tolist()

    drifts = {ticker: pd.Series(0.0, market.days) for ticker in TICKERS}
    for (ticker, row), reason in zip(chosen, reasons, strict=True):
        if reason == COSTLY_REASON:
            drifts[ticker].iloc[row + 1 : row + 1 + WINDOW_BARS] += PLANTED_DRIFT
    # The planted gain is taken back over the rest of the year, so no stock wins overall.
    for drift in drifts.values():
        drift.iloc[last_year] -= drift.iloc[last_year].mean() * (drift.iloc[last_year] == 0)
    closes = {t: market.closes(100 + number, drifts[t]) for number, t in enumerate(TICKERS)}
    market.store(home, {BENCHMARK: market.closes(99, volatility=0), **closes})

    drafts = [
        SkipDraft(ticker, reason, closes[ticker].iloc[row], market.days[row].date())
        for (ticker, row), reason in zip(chosen, reasons, strict=True)
    ]
    add_skips(home, drafts, origin="the demo")


def summary(home: Home) -> list[str]:
    results = counterfactuals(home)
    scored = results[results["status"] == "scored"]
    excess = trade_side(scored, "excess_move_pct").groupby(scored["skip_reason"]).mean()
    return [
        f"Skips: {len(scored)} scored, {len(results) - len(scored)} still open",
        *(f"{reason:<20} {move:+.1f}% against the market" for reason, move in excess.items()),
    ]
