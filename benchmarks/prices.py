"""Getting prices in: importing a history, importing one more day, and an evening that fetches."""

import sys
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_equal
from pandas.testing import assert_frame_equal

from aftercast.clock import format_time
from aftercast.market.instruments import describe
from aftercast.market.schemas import PRICE_BARS
from aftercast.registry import GRADERS
from benchmarks import homes, workload
from benchmarks.end_to_end import Desk, assert_agree
from benchmarks.meter import AFTERCAST, Cost
from benchmarks.table import Row
from benchmarks.workload import BACKFILLED, EVENING, Size
from tests.standins.yahoo import CHART, Bar, YahooStandIn

# An evening fetches so many of the desk's symbols.
FETCHED = 200
PANDAS_LOOP = """
import sys
from pathlib import Path
import pandas as pd
for file in Path(sys.argv[1]).iterdir():
    bars = pd.read_csv(file, parse_dates=["Date"])
    splits = bars["Stock Splits"].replace(0, 1)
    later = splits.prod() / splits.cumprod()
    for name in ("Open", "High", "Low", "Close", "Dividends"):
        bars[name] *= later
    bars["Volume"] /= later
    bars.to_parquet(Path(sys.argv[2]) / f"{file.stem}.parquet")
"""
_RESULTS = [stage.table for grader in GRADERS for stage in grader.stages if stage.table.columns]
_PRICES = ["Open", "High", "Low", "Close"]
_NUMBERS = [*_PRICES, "Dividends", "Volume"]
_HEADINGS = {name.lower().removesuffix("s"): name for name in ("Date", *_NUMBERS)}


def history(desk: Desk) -> Row:
    files, parquet = _files(desk, "history"), desk.folder / "parquet"
    parquet.mkdir(exist_ok=True)
    ours, theirs = desk.meter.best(
        lambda: _import(desk, _new_home(desk), files),
        lambda: desk.meter.command(sys.executable, "-c", PANDAS_LOOP, files, parquet),
    )
    count = assert_stored(ours.result, {f.stem: pd.read_parquet(f) for f in parquet.iterdir()})
    what = f"`prices import` of {count:,} bars in {desk.size.symbols} files"
    return Row(what, "a pandas loop to Parquet", ours, theirs, faster=1, under_gb=0.5)


def one_more_day(desk: Desk) -> Row:
    before = _import(desk, _new_home(desk), _files(desk, "history")).result
    files, imports = _files(desk, "day"), "import dagster, pandas"
    ours, theirs = desk.meter.best(
        lambda: _import(desk, desk.copy(before, "one more day"), files),
        lambda: desk.meter.command(sys.executable, "-c", imports),
    )
    traded = {
        ticker: workload.daily_bars(desk.size, number).rename(columns=_HEADINGS)
        for number, ticker in enumerate(desk.size.tickers)
    }
    assert_stored(ours.result, traded, rtol=1e-7)
    what = f"`prices import` of one more day for {desk.size.symbols} symbols"
    return Row(what, f'`python -c "{imports}"`', ours, theirs, at_most=3)


def fetching_evening(desk: Desk) -> Row:
    count = min(FETCHED, desk.size.symbols)
    size = replace(desk.size, symbols=count, holdings=count, hypotheses=0, coins=0)
    small = desk.resized(replace(size, chain_holdings=min(size.chain_holdings, count)), "fetching")
    with YahooStandIn(as_of=BACKFILLED.date()) as yahoo:
        _serve(yahoo, small.size)
        # Yesterday's run was online too, so nothing but the new day is outstanding.
        yesterday = small.copy(small.entered, "online")
        _run(small, yesterday, BACKFILLED, yahoo)
        yahoo.as_of = EVENING.date()

        def online() -> Cost:
            yahoo.requests.clear()
            return _run(small, small.copy(yesterday, "online evening"), EVENING, yahoo)

        def offline() -> Cost:
            home = small.copy(small.next_day, "evening")
            return replace(small.command(home, EVENING, "run"), result=home)

        ours, theirs = desk.meter.best(online, offline)
        asked = Counter(r.path.removeprefix(CHART) for r in yahoo.requests if CHART in r.path)
    assert_equal(dict(asked), dict.fromkeys([*small.size.tickers, workload.INDEX], 1), "requests")
    assert_agree(theirs.result, ours.result, _RESULTS)
    assert_frame_equal(_closes(ours.result), _closes(theirs.result), check_exact=True)
    what = f"An evening run that fetches {len(asked)} symbols, with one request each"
    return Row(what, "the same evening offline", ours, theirs, at_most=1.5)


def assert_stored(folder: Path, traded: dict[str, pd.DataFrame], rtol: float = 1e-12) -> int:
    """Checks that the home has these symbols' bars and no others, and counts them."""
    with homes.opened(folder, EVENING) as home, home.ledger.read() as conn:
        bars, instruments = home.warehouse.read(PRICE_BARS), describe(conn)
    stored = {instruments[id].symbol: own for id, own in bars.groupby("instrument_id")}
    assert_equal(sorted(stored), sorted(traded))
    for symbol, file in traded.items():
        assert_equal(stored[symbol]["date"].to_numpy(), file["Date"].to_numpy())
        own = stored[symbol][["open", "high", "low", "close", "dividend", "volume"]]
        assert_allclose(own, file[_NUMBERS], rtol, err_msg=symbol)
    return len(bars)


def _closes(folder: Path) -> pd.DataFrame:
    with homes.opened(folder, EVENING) as home:
        return home.warehouse.read(PRICE_BARS, columns=["instrument_id", "date", "close"])


def _later_splits(listed: pd.Series) -> pd.Series:
    splits = listed.replace(0, 1)
    return splits.prod() / splits.cumprod()


def _as_downloaded(size: Size, number: int) -> pd.DataFrame:
    """As yfinance saves them: restated for splits, and single-precision numbers printed in full."""
    bars = workload.daily_bars(size, number)
    later = _later_splits(bars["split"])
    file = bars[["open", "high", "low", "close"]].div(later, axis=0).set_axis(_PRICES, axis=1)
    kept = (1 - bars["dividend"] / bars["close"]).cumprod()
    file["Adj Close"] = file["Close"] * kept.iloc[-1] / kept
    file = file.astype(np.float32).astype(float)
    file.insert(0, "Date", bars["date"])
    file["Volume"] = (bars["volume"] * later).astype(int)
    file["Dividends"] = bars["dividend"] / later
    return file.assign(**{"Stock Splits": bars["split"].replace(1, 0)})


def _files(desk: Desk, part: str) -> Path:
    """The folder of each symbol's `history`, or of its last `day`."""
    folder = desk.folder / "downloads"
    if not folder.exists():
        for number, ticker in enumerate(desk.size.tickers):
            file = _as_downloaded(desk.size, number)
            for name, rows in (("history", file[:-1]), ("day", file[-1:])):
                (folder / name).mkdir(parents=True, exist_ok=True)
                rows.to_csv(folder / name / f"{ticker}.csv", index=False)
    return folder / part


def _new_home(desk: Desk) -> Path:
    empty = desk.folder / "no prices"
    with homes.opened(empty, EVENING):
        pass
    return desk.copy(empty, "imported")


def _import(desk: Desk, home: Path, files: Path) -> Cost:
    return replace(desk.command(home, EVENING, "prices", "import", files), result=home)


def _serve(yahoo: YahooStandIn, size: Size) -> None:
    index = workload.index_bars(size)
    yahoo.add(workload.INDEX, dict(zip(index["date"].dt.date, index["close"], strict=True)))
    for number, ticker in enumerate(size.tickers):
        bars = workload.daily_bars(size, number)
        later = _later_splits(bars["split"])
        restated = bars[["close", "open", "high", "low"]].div(later, axis=0)
        restated["volume"], restated["dividend"] = bars["volume"] * later, bars["dividend"] / later
        restated["split"] = bars["split"].replace(1, 0)
        yahoo.add(ticker, list(map(Bar, bars["date"].dt.date, *restated.to_numpy().T.tolist())))


def _run(desk: Desk, home: Path, now: datetime, yahoo: YahooStandIn) -> Cost:
    words = (AFTERCAST, "--home", home, "--now", format_time(now), "run")
    return replace(desk.meter.command(*words, AFTERCAST_YAHOO_URL=yahoo.url), result=home)
