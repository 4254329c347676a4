"""Simulated views, chains and prices, valued in memory or written out as a user has them."""

import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pandas as pd
import yaml

from aftercast.attribution.rules.panel import build_panel
from aftercast.attribution.rules.periods import ChainPrices, plan_periods
from aftercast.attribution.rules.records import Chain, Classes, HouseView, Position, Tilt, Window
from aftercast.attribution.rules.returns import holding_returns
from aftercast.attribution.rules.selection import select_chains
from aftercast.attribution.rules.taxonomy import GROUPS, SECTORS
from aftercast.attribution.rules.totals import Totals, period_totals
from aftercast.market.importing import import_prices
from aftercast.market.series import PriceSeries
from aftercast.settings.attribution import AttributionSettings

RULES = AttributionSettings()
HALF_YEAR = Window(date(2023, 1, 2), date(2023, 6, 30))
KEYS = {
    "sectors": SECTORS[:4],
    "regions": ("us", "france", "europe", "emea"),
    "themes": ("ai", "water", "ageing"),
}


def weekdays(start, end):
    return [day.date() for day in pd.bdate_range(start, end)]


def chain_of(day, holdings, tilts=(), version="v1", run_id=None, hour=14):
    view = HouseView("house", version, tilts=tuple(sorted(tilts)))
    held = tuple(sorted(Position(*holding) for holding in holdings))
    return Chain(run_id or f"run-{day}", datetime.combine(day, time(hour), UTC), view, held)


@dataclass
class World:
    bars: dict  # symbol -> day -> (close, dividend, split)
    chains: list
    classes: dict
    window: Window = HALF_YEAR

    def prices(self):
        ids = {symbol: number for number, symbol in enumerate(sorted(self.bars), start=1)}
        rows = [(ids[s], d, *self.bars[s][d]) for s in ids for d in sorted(self.bars[s])]
        bars = pd.DataFrame(rows, columns=["instrument_id", "date", "close", "dividend", "split"])
        bars["date"] = pd.to_datetime(bars["date"])
        bars = bars.assign(adj_step=np.nan, suspect_step=False, suspect_bar=False)
        origin = HALF_YEAR.start - timedelta(30)
        sessions = np.array(weekdays(origin, self.window.end), dtype="datetime64[D]")
        return ChainPrices(
            build_panel(bars, dict.fromkeys(ids.values(), sessions), origin, self.window.end),
            {c.run_id: [ids.get(held.symbol) for held in c.holdings] for c in self.chains},
            {ids[symbol]: "EUR" if symbol.endswith(".PA") else "USD" for symbol in ids},
            {symbol: ids[symbol] for symbol in ids if symbol.endswith("=X")},
        )

    def valued(self):
        """The totals, and the chains that were not used."""
        selection, prices = select_chains(self.chains, HALF_YEAR, self.window), self.prices()
        periods, unused = plan_periods(selection.chains, self.window, prices, RULES)
        last = np.array([prices.panel.row(self.window.end)])
        outcomes = [
            period_totals(
                period,
                [self.classes.get(held.symbol, Classes()) for held in period.chain.holdings],
                holding_returns(period, last, prices, RULES.max_gap_days),
                prices,
                RULES,
            )
            for period in periods
        ]
        return Totals(outcomes), selection.unused + unused

    def totals(self):
        return self.valued()[0]

    def import_into(self, home, replace=False):
        def series(symbol):
            rows = [(day, *bar) for day, bar in sorted(self.bars[symbol].items())]
            bars = pd.DataFrame(rows, columns=["date", "close", "dividend", "split"])
            bars = bars.astype({"date": "datetime64[us]"})
            return PriceSeries(symbol, bars, restated=False)

        import_prices(home, [series(s) for s in self.bars if self.bars[s]], replace=replace)

    def write_classes(self, path):
        rows = [
            f"{symbol},{known.sector or ''},{known.region or ''},{'|'.join(known.themes)}"
            for symbol, known in self.classes.items()
        ]
        path.write_text("\n".join(["symbol,sector,region,themes", *rows]) + "\n")
        return path

    def write_archive(self, view_dir, chains_dir):
        write_yaml(view_dir / "view.yaml", view_document(self.chains[-1].view))
        for chain in self.chains:
            write_chain(chains_dir, chain)


def view_document(view, **metadata):
    return {
        "metadata": {
            "view_id": view.view_id,
            "version_id": view.version_id,
            "effective_date": str(HALF_YEAR.start),
            "valid_through": str(HALF_YEAR.end),
            **metadata,
        },
        "tilts": {g: {t.key: t.size for t in view.tilts if t.group == g} for g in GROUPS},
    }


def chain_document(chain):
    return {
        "run_id": chain.run_id,
        "emitted_at": chain.emitted.isoformat(),
        "view": view_document(chain.view),
        "base_scores": {"response_inline": {held.symbol: held.score for held in chain.holdings}},
        "final_portfolio": {"weights": {held.symbol: held.weight for held in chain.holdings}},
    }


def write_chain(folder, chain):
    return write_yaml(
        folder / f"{chain.decided:%Y-%m}" / f"{chain.run_id}.yaml", chain_document(chain)
    )


def write_yaml(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document, sort_keys=False))
    return path


def flat_then(closes, start=date(2022, 12, 1), end=HALF_YEAR.end):
    """Weekday bars at 100, moving to each given close on its day and staying there."""
    bars, close = {}, 100.0
    for day in weekdays(start, end):
        close = closes.get(day, close)
        bars[day] = (close, 0.0, 1.0)
    return bars


def random_bars(dice, volatility=0.02, events=True):
    bars, close = {}, dice.uniform(20, 200)
    for day in weekdays(date(2022, 12, 1), date(2023, 7, 14)):
        if dice.random() < 0.03:
            continue
        split = 2.0 if events and dice.random() < 0.004 else 1.0
        close *= (1 + dice.gauss(0, volatility)) / split
        bars[day] = (close, close / 100 if events and dice.random() < 0.02 else 0.0, split)
    return bars


def random_tilts(dice, most=4):
    return [
        Tilt(group, key, dice.choice([-2, -1, 1, 2, 2]))
        for group, keys in KEYS.items()
        for key in dice.sample(keys, dice.randint(0, min(most, len(keys))))
    ]


def random_world(seed, most_tilts=4):
    """Holidays, splits, dividends, a currency, a takeover, a listing and a name without prices."""
    dice = random.Random(seed)
    symbols = [f"SIM{number}" for number in range(9)] + ["SIMA.PA", "SIMB.PA"]
    bars = {symbol: random_bars(dice) for symbol in symbols}
    cut = date(2023, 1, 20) + timedelta(dice.randrange(120))
    bars["SIM0"] = {day: bar for day, bar in bars["SIM0"].items() if day < cut}
    bars["SIM1"] = {day: bar for day, bar in bars["SIM1"].items() if day > cut}
    bars["SIM2"] = {}
    bars["EURUSD=X"] = random_bars(dice, 0.004, events=False)
    classes = {
        symbol: Classes(
            dice.choice([*KEYS["sectors"], None]),
            dice.choice(["us", "france", "spain", "israel", None]),
            tuple(sorted(dice.sample(KEYS["themes"], dice.choice([0, 0, 1, 3])))),
        )
        for symbol in symbols
    }
    tilts = {version: random_tilts(dice, most_tilts) for version in ("v1", "v2")}
    days = sorted(dice.sample(range(165), 6))
    chains = []
    for number, offset in enumerate(days):
        scored, version = dice.random() < 0.85, "v1" if number < 3 else "v2"
        holdings = [
            (symbol, dice.uniform(0.01, 1), dice.uniform(1, 9) if scored else None)
            for symbol in dice.sample(symbols, 8)
        ]
        day = HALF_YEAR.start + timedelta(offset)
        chains.append(chain_of(day, holdings, tilts[version], version))
    return World(bars, chains, classes)
