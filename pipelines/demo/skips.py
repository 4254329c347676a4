"""The demo's skips: a year of them, in which one reason really costs money and one saves it."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from aftercast.skips.scorecard.cards import read_scorecard
from aftercast.skips.scorecard.text import interval_text, plans_text
from aftercast.wording import signed_pct
from pipelines.demo.market import BENCHMARK, SimulatedMarket

TICKERS = [f"SIM{first}{second}" for first, second in product("ABCDE", "KLMNPR")]
COSTLY_REASON = "chased price"
SOUND_REASON = "thesis too weak"
REASONS = (COSTLY_REASON, "earnings too close", "sector cap reached", SOUND_REASON)
SKIP_COUNT = 240
WINDOW_BARS = 21
# What a stock gains beyond the market, each day of its window, after such a skip.
PLANTED_DRIFT = {COSTLY_REASON: 0.003, SOUND_REASON: -0.0035}


def seed(home: Home, market: SimulatedMarket) -> None:
    random = np.random.default_rng(7)
    last_year = np.arange(len(market.days) - 252, len(market.days))
    slots = list(product(TICKERS, last_year[::2]))
    chosen = [slots[index] for index in random.choice(len(slots), SKIP_COUNT, replace=False)]
    reasons = random.choice(REASONS, SKIP_COUNT).tolist()

    drifts = {ticker: pd.Series(0.0, market.days) for ticker in TICKERS}
    for (ticker, row), reason in zip(chosen, reasons, strict=True):
        drifts[ticker].iloc[row + 1 : row + 1 + WINDOW_BARS] += PLANTED_DRIFT.get(reason, 0.0)
    # What is planted is taken back over the rest of the year, so no stock wins overall.
    for drift in drifts.values():
        drift.iloc[last_year] -= drift.iloc[last_year].mean() * (drift.iloc[last_year] == 0)
    closes = {t: market.closes(100 + number, drifts[t]) for number, t in enumerate(TICKERS)}
    market.store(home, {BENCHMARK: market.closes(99, volatility=0), **closes})

    drafts = [
        _with_plan(SkipDraft(ticker, reason, closes[ticker].iloc[row], market.days[row].date()))
        for (ticker, row), reason in zip(chosen, reasons, strict=True)
    ]
    add_skips(home, drafts, origin="the demo")


def _with_plan(draft: SkipDraft) -> SkipDraft:
    """Plan to risk 5% for 10%, on about $5,000."""
    price = float(draft.price_at_skip or 0)
    plan = {"stop": round(price * 0.95, 2), "target": round(price * 1.1, 2), "size": 5000 // price}
    return replace(draft, other_fields=plan)


def summary(home: Home) -> list[str]:
    summed = read_scorecard(home)
    card = summed.rows
    rows: list[Any] = list(card.itertuples())
    return [
        f"Skips: {card['scored'].sum()} scored and {card['open'].sum()} open. "
        "How the trades not taken did against the market:",
        *(
            f"{row.group:<20}{signed_pct(row.mean_excess_pct):>6} "
            f"{f'({interval_text(row)})':<20}{row.verdict}"
            for row in rows
        ),
        f"Their plans: {plans_text(summed.total.iloc[0])}",
    ]
