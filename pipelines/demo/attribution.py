"""The demo's house view: two versions, in which one tilt really does pay and one really costs."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, time
from itertools import cycle

import numpy as np

from aftercast.attribution.archive.portfolios import record_portfolios
from aftercast.attribution.archive.publishing import publish_view
from aftercast.attribution.loading.classes import FILE, store_classes
from aftercast.attribution.rules.records import Classes, Position
from aftercast.home import Home
from aftercast.market.instruments import Directory
from aftercast.wording import signed
from pipelines.demo.market import SimulatedMarket
from pipelines.operations.attribution import attribute

SECTORS = ("information_technology", "health_care", "energy", "financials", "industrials")
CLASSES = {
    f"SIMV{letter}": Classes(sector, region, themes, FILE, date(2025, 1, 6))
    for letter, sector, region, themes in zip(
        "ABCDEFGHJKLMNPQRSTUW",
        cycle(SECTORS),
        cycle(("us", "us", "japan", "germany")),
        cycle([("automation",), (), (), (), (), ()]),
    )
}
# Daily log returns beyond the market's. The view favours the first and shuns the second.
PLANTED_DRIFT = {"information_technology": 0.0026, "energy": 0.003}
VERSIONS = {
    date(2025, 1, 6): {
        "sectors": {"information_technology": 2, "energy": -2, "health_care": 1},
        "regions": {"europe": -1},
        "themes": {"automation": 1},
    },
    date(2025, 7, 6): {
        "sectors": {"information_technology": 2, "energy": -1, "financials": 1},
        "regions": {"japan": 1},
        "themes": {"automation": 1},
    },
}


def seed(home: Home, market: SimulatedMarket) -> None:
    closes = {
        symbol: market.closes(600 + number, PLANTED_DRIFT.get(known.sector or "", 0.0), 0.01)
        for number, (symbol, known) in enumerate(CLASSES.items())
    }
    market.store(home, {symbol: prices["2024-12":] for symbol, prices in closes.items()})
    with home.ledger.write() as conn:
        directory = Directory(conn)
        store_classes(conn, home, {directory.resolve(s): known for s, known in CLASSES.items()})

    random = np.random.default_rng(6)
    for day in (date(2025, month, 6) for month in range(1, 13)):
        # Each record is entered on its own day, as a committee's would be.
        with closing(replace(home, pinned=datetime.combine(day, time(15), UTC))) as then:
            if day in VERSIONS:
                life = {"effective_date": day, "valid_through": date(2026, 1, 31)}
                publish_view(then, {"name": "Simulated view", **life, **VERSIONS[day]})
            tilts = VERSIONS[max(start for start in VERSIONS if start <= day)]
            record_portfolios(then, {day: _portfolio(tilts, random)})


def summary(home: Home) -> list[str]:
    report = attribute(home)
    figures = report.json["attribution_summary"]
    tilts = sorted(report.json["tilts"], key=lambda tilt: tilt["realized_contribution_bps"])
    return [
        f"House view: {signed(figures['active_return_bps'], 0)} bps against the same holdings "
        f"untilted, over {figures['segments']} versions",
        *(
            f"{tilt['key']} {signed(tilt['tilt'], 0)}: "
            f"{signed(tilt['realized_contribution_bps'], 0)} bps, {tilt['direction']}"
            for tilt in (tilts[-1], tilts[0])
        ),
    ]


def _portfolio(tilts: dict[str, dict[str, int]], random: np.random.Generator) -> list[Position]:
    """Draw the portfolio of a manager who follows the view timidly, and has opinions besides."""
    holdings = []
    for symbol, known in CLASSES.items():
        lean = sum(tilts[group].get(key, 0) for group in tilts for key in known.keys(group))
        score = round(float(random.uniform(4, 8)), 1)
        weight = score * float(np.exp(0.16 * lean + random.normal(0, 0.15)))
        holdings.append(Position(symbol, weight, score))
    total = sum(holding.weight for holding in holdings)
    return [holding._replace(weight=holding.weight / total) for holding in holdings]
