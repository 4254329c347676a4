"""The demo's trades: two years of them, in which chasing a rise really costs money."""

import numpy as np
import pandas as pd

from aftercast.home import Home
from aftercast.parsing.text import InputFile
from aftercast.trades.importing import import_file
from aftercast.trades.report.review import read_review
from aftercast.trades.report.sentences import five_sentences
from pipelines.demo.market import SimulatedMarket

TICKERS = [f"SIMT{letter}" for letter in "ABCDEFGHJKLM"]
# Each stock is bought and sold once in each spell of so many bars.
SPELLS, SPELL_BARS = 7, 75
RUN_BARS, FADE_BARS = 20, 21
# Half the purchases follow a run of so much a day beyond the market, which then fades.
RUN_DRIFT, FADE_DRIFT = 0.0065, -0.0062


def seed(home: Home, market: SimulatedMarket) -> None:
    random, rows = np.random.default_rng(11), []
    closes = {}
    for number, ticker in enumerate(TICKERS):
        drift, plans = pd.Series(0.0, market.days), []
        last = len(market.days) - int(random.integers(1, 40))
        for start in range(last - SPELLS * SPELL_BARS, last, SPELL_BARS):
            bought, is_chased = start + RUN_BARS, random.random() < 0.5
            if is_chased:
                drift.iloc[start:bought] = RUN_DRIFT
                drift.iloc[bought + 1 : bought + 1 + FADE_BARS] = FADE_DRIFT
            sold = bought + int(random.integers(FADE_BARS, FADE_BARS + 12))
            plans.append((bought, sold, "breakout" if is_chased else "pullback"))
        prices = closes[ticker] = market.closes(300 + number, drift)
        for bought, sold, setup in plans:
            shares = round(random.uniform(3000, 7000) / prices.iloc[bought])
            for row, side in ((bought, "buy"), (sold, "sell")):
                rows.append((market.days[row], ticker, side, shares, prices.iloc[row], 1, setup))
    market.store(home, closes)
    columns = ["date", "ticker", "side", "quantity", "price", "fees", "setup_type"]
    sheet = pd.DataFrame(sorted(rows), columns=columns).to_csv(index=False)
    import_file(home, InputFile("the demo", sheet.encode()))


def summary(home: Home) -> list[str]:
    _, against_the_index, *_, habits = five_sentences(read_review(home))
    return ["Trades:", against_the_index, habits]
