"""Entering a workload into a home, through the functions that the commands use."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from aftercast.attribution.archive.portfolios import record_portfolios
from aftercast.attribution.archive.publishing import publish_view
from aftercast.attribution.loading.classes import FILE, store_classes
from aftercast.attribution.rules.records import Classes, Position
from aftercast.attribution.rules.taxonomy import SECTORS
from aftercast.breakers.records.saving import Changeset, save_breakers
from aftercast.breakers.records.theses import set_thesis
from aftercast.breakers.rules.validation import make_breaker
from aftercast.clock import naive
from aftercast.home import Home
from aftercast.hypotheses.records import register
from aftercast.hypotheses.sentences.grammar import read_sentence
from aftercast.market.importing import import_prices
from aftercast.market.instruments import Directory
from aftercast.market.series import PriceSeries
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from aftercast.store.frames import insert_frame
from aftercast.store.layout import SETTINGS_FILE
from aftercast.store.tables.trades import fills as stored_fills
from benchmarks import workload
from benchmarks.workload import BACKFILLED, EVENING, Size

_SYMBOLS_AT_ONCE = 1000
_REGIONS = ("us", "us", "japan", "germany", "uk")
_TILTS = {
    "sectors": {"information_technology": 2, "energy": -2, "health_care": 1, "utilities": -1},
    "regions": {"europe": -1, "japan": 1},
    "themes": {"automation": 1},
}


def opened(folder: Path, now: datetime) -> closing[Home]:
    return closing(Home.open(folder, now, offline=True))


def configure(folder: Path, daily_start: date, six_hourly_start: date) -> None:
    (folder / SETTINGS_FILE).write_text(
        f'[market.benchmarks]\nUS = "{workload.INDEX}"\n'
        "[attribution]\nuse_parallax = false\n"
        f"[partitions]\ndaily_start = {daily_start}\nsix_hourly_start = {six_hourly_start}\n"
    )


def enter_prices(folder: Path, size: Size) -> None:
    folder.mkdir(parents=True)
    configure(folder, size.first_day, size.first_coin_day)
    with opened(folder, BACKFILLED) as home:
        _import_prices(home, size, new=False)


def enter(folder: Path, size: Size) -> None:
    """All records, and the prices known by the backfill. Nothing is graded yet."""
    enter_prices(folder, size)
    with opened(folder, BACKFILLED) as home:
        for numbers in _batches(size):
            drafts = [draft for number in numbers for draft in _drafts(size, number)]
            if rejected := add_skips(home, drafts, origin="the benchmark").rejected:
                raise ValueError(rejected[0])
        _enter_holdings(home, size)
        _enter_view(home, size)
        enter_fills(home, workload.fills(size))
    # Registered a week ago, so that each hypothesis has a live phase too.
    with opened(folder, BACKFILLED - timedelta(days=7)) as home:
        for text in workload.hypotheses(size):
            register(home, text, read_sentence(text).theory, since=size.first_coin_day)
        for text in workload.daily_hypotheses(size):
            register(home, text, read_sentence(text).theory, since=size.first_day)


def enter_fills(home: Home, fills: pd.DataFrame) -> None:
    with home.ledger.write() as conn:
        directory, now = Directory(conn), naive(home.now())
        ids = {ticker: directory.resolve(ticker) for ticker in fills["ticker"].unique()}
        fills = fills.assign(
            fill_id=fills.index.astype("str"),
            instrument_id=fills["ticker"].map(ids),
            sequence=fills.index,
            nature="trade",
            short=False,
            recorded_at=now,
            entered_at=now,
        )
        insert_frame(conn, stored_fills, fills)


def import_next_day(folder: Path, size: Size) -> None:
    with opened(folder, EVENING) as home:
        _import_prices(home, size, new=True)


def _batches(size: Size) -> Iterator[range]:
    for first in range(0, size.symbols, _SYMBOLS_AT_ONCE):
        yield range(first, min(first + _SYMBOLS_AT_ONCE, size.symbols))


def _import_prices(home: Home, size: Size, new: bool) -> None:
    def series(symbol: str, bars: pd.DataFrame) -> PriceSeries:
        hourly = "time" in bars
        is_new = bars["time" if hourly else "date"] > naive(BACKFILLED) - timedelta(hours=1)
        return PriceSeries(symbol, bars[is_new == new], hourly, currency="USD")

    def store(batch: list[PriceSeries]) -> None:
        for outcome in import_prices(home, batch, basis="as-traded"):
            if outcome.refused:
                raise ValueError(outcome.refused)

    coins = (
        series(f"{workload.coin(number)}-USD", workload.hourly_bars(size, number))
        for number in range(size.coins)
    )
    store([series(workload.INDEX, workload.index_bars(size)), *coins])
    tickers = size.tickers
    for numbers in _batches(size):
        store([series(tickers[number], workload.daily_bars(size, number)) for number in numbers])


def _drafts(size: Size, number: int) -> Iterator[SkipDraft]:
    skips = workload.skips(size, number, workload.daily_bars(size, number))
    ticker = size.tickers[number]
    for day, window, side, reason, price in skips.itertuples(index=False):
        yield SkipDraft(ticker, reason, price, day.date(), window, side)


def _enter_holdings(home: Home, size: Size) -> None:
    for number, ticker in enumerate(size.tickers[: size.holdings]):
        fair_value = 1.5 * workload.daily_bars(size, number)["close"].iloc[0]
        pillar = SECTORS[number % len(SECTORS)]
        set_thesis(home, ticker, pillar=pillar, fair_value=fair_value, on=size.first_day)
        breakers = [
            make_breaker(home.settings.breakers, metric=metric, operator=operator, threshold=level)
            for metric, operator, level in workload.breakers(number)
        ]
        save_breakers(home, Changeset(ticker, breakers, since=size.first_day))


def _enter_view(home: Home, size: Size) -> None:
    """One view, and a portfolio a month from among the holdings."""
    tickers = size.tickers[: size.holdings]
    with home.ledger.write() as conn:
        directory = Directory(conn)
        classes = {
            directory.resolve(ticker): Classes(
                SECTORS[number % len(SECTORS)],
                _REGIONS[number % len(_REGIONS)],
                ("automation",) if number % 7 == 0 else (),
                FILE,
                size.first_day,
            )
            for number, ticker in enumerate(tickers)
        }
        store_classes(conn, home, classes)
    life = {"effective_date": size.first_day, "valid_through": date(2026, 12, 31)}
    with opened(home.path, datetime.combine(size.first_day, time.min, UTC)) as then:
        publish_view(then, {"view_id": "desk", "name": "Simulated view", **life, **_TILTS})
    portfolios = {}
    for month in pd.date_range(size.first_day, BACKFILLED.date(), freq="MS"):
        random = np.random.default_rng([6, month.year, month.month])
        chosen = random.choice(tickers, size.chain_holdings, replace=False).tolist()
        scores = random.uniform(4, 8, len(chosen)).round(1)
        weights = scores * random.lognormal(0, 0.2, len(chosen))
        weights /= weights.sum()
        portfolios[month.date()] = list(map(Position, chosen, weights.tolist(), scores.tolist()))
    record_portfolios(home, portfolios)
