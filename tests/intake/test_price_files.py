"""Reading price files. The prices written here are made up; the `market` ones are real."""

import io
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aftercast.errors import InputError
from aftercast.intake.file_names import price_files, symbol_in_name
from aftercast.intake.options import ReadOptions
from aftercast.intake.price_rows import read_any, read_clean
from aftercast.intake.prices import PriceHints, read_prices
from aftercast.parsing.text import InputFile, load


def read(data, symbol="ABC", **hints):
    data = data.encode() if isinstance(data, str) else data
    return read_prices(InputFile("prices.csv", data), PriceHints(symbol, **hints))


def closes(series):
    stamps = series.bars.iloc[:, 0].dt.strftime("%Y-%m-%dT%H" if series.hourly else "%Y-%m-%d")
    return dict(zip(stamps, series.bars["close"], strict=True))


# For each export: its symbol, its number of bars, and one close read off the file by eye.
EXPORTS = {
    "binance_klines_BTCUSDT_1h.csv": ("BTC-USD", 60, "2023-01-01T00", 16529.67),
    "binance_klines_header_BTCUSDT_1h.csv": ("BTC-USD", 60, "2023-01-01T01", 16551.47),
    "coingecko_eth-usd-max.csv": ("ETH-USD", 30, "2015-08-06", 2.83162),
    "coinmarketcap_BTC.csv": ("BTC-USD", 60, "2025-05-10", 104696.327),
    "investing_BTC.csv": ("BTC-USD", 30, "2026-09-01", 77431),
    "metatrader5_EURUSD.csv": ("EURUSD=X", 30, "2019-01-02", 1.13392),
    "nasdaq_AAPL.csv": ("AAPL", 30, "2023-04-03", 166.17),
    "stooq_aapl_us_d.csv": ("AAPL", 30, "1984-09-07", 0.0991725),
    "tradingview_unix_BTCUSDT_1D.csv": ("BTC-USD", 30, "2017-08-17", 4285.08),
    "yahoo_website_AAPL.csv": ("AAPL", 60, "2018-10-01", 56.815),
    "yfinance_history_IBE.MC.csv": ("IBE.MC", 60, "2022-01-03", 10.445),
    "yfinance_multiheader_TSLA.csv": ("TSLA", 20, "2010-06-29", 1.592667),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_vendors_export_needs_only_a_symbol(market, name):
    symbol, count, stamp, close = EXPORTS[name]
    file = read_prices(market / "exports" / name, PriceHints(symbol))
    (series,) = file.series
    assert (file.rejected, series.symbol, len(series.bars)) == ([], symbol, count)
    assert closes(series)[stamp] == pytest.approx(close)


@pytest.mark.parametrize("name", ["daily/REL.L.csv", "daily/EURUSD=X.csv", "hourly/NEAR-USD.csv"])
def test_the_fast_and_the_general_reader_agree(market, name):
    content = InputFile(name, b"".join(load(market / name).data.splitlines(True)[:700]))
    fast, general = read_clean(content, ReadOptions()), read_any(content, ReadOptions())
    pd.testing.assert_frame_equal(fast.frame, general.frame, check_exact=True)
    assert (fast.notes, fast.place(9)) == (general.notes, general.place(9))


CELLS = st.sampled_from(["10", "10.5", "11", "9", "3"] * 8 + ["0", "-1", ""])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from([1] * 6 + [0, 7, -3]), *[CELLS] * 4), max_size=6))
def test_taking_faultless_rows_as_they_stand_changes_nothing(rows):
    days = np.datetime64("2024-01-01") + np.cumsum([row[0] for row in rows], dtype=int)
    lines = [",".join([str(day), *row[1:]]) for day, row in zip(days, rows, strict=True)]
    text = "\n".join(["Date,High,Close,Adj Close,Dividends", *lines])

    def read():
        try:
            file = read_prices(InputFile("ACME.csv", text.encode()))
        except InputError as error:
            return str(error)
        return [(s.bars.to_csv(), s.rejected) for s in file.series], file.notes, file.rejected

    with patch("aftercast.intake.price_faults.is_faultless", return_value=False):
        mended = read()
    assert read() == mended


DAYS = {"2024-01-02": 11.5, "2024-01-03": 12.5}
HOURS = {"2025-01-01T00": 11.5, "2025-01-01T01": 12.5}
LAYOUTS = {
    "Binance in microseconds": (
        "1735689600000000,10,13,9,11.5,5,1735693199999999,1,2,3,4,0\n"
        "1735693200000000,10,13,9,12.5,5,1735696799999999,1,2,3,4,0\n",
        HOURS,
    ),
    "one Binance bar": (
        "1735689600000,10,13,9,11.5,5,1735693199999,1,2,3,4,0",
        {"2025-01-01T00": 11.5},
    ),
    "MetaTrader 4": ("2024.01.02,00:00,10,13,9,11.5,7\n2024.01.03,00:00,10,13,9,12.5,7\n", DAYS),
    "MetaTrader 5 by the hour": (
        "<DATE>\t<TIME>\t<CLOSE>\n2025.01.01\t00:00:00\t11.5\n2025.01.01\t01:00:00\t12.5\n",
        HOURS,
    ),
    "Stooq in bulk": (
        "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>\nABC.US,D,20240102,000000,11.5\n"
        "ABC.US,D,20240103,000000,12.5\n",
        DAYS,
    ),
    "Nasdaq, early in a month": ("Date,Close/Last\n01/03/2024,$12.50\n01/02/2024,$11.50\n", DAYS),
    "Investing.com in German": ('Datum,Zuletzt\n2024-01-02,"11,5"\n2024-01-03,"12,5"\n', DAYS),
    "CoinGecko with today's snapshot": (
        "snapped_at,price\n2024-01-03 00:00:00 UTC,11.5\n2024-01-04 00:00:00 UTC,12.5\n"
        "2024-01-05 09:41:07 UTC,99\n",
        DAYS,
    ),
    "Yahoo's holiday": ("Date,Close\n2024-01-01,null\n2024-01-02,11.5\n2024-01-03,12.5\n", DAYS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts(layout):
    text, expected = LAYOUTS[layout]
    file = read(text)
    assert (closes(file.series[0]), file.rejected) == (expected, [])


@pytest.mark.parametrize(
    ("symbol", "stamps"),
    [
        ("7203.T", ["2024-01-02 00:00:00+09:00", "2024-01-03 00:00:00+09:00"]),
        ("IBE.MC", ["2024-01-01T23:00:00Z", "2024-01-02T23:00:00Z"]),
        ("ABC", ["2024-01-02T00:00:00Z", "2024-01-03T00:00:00Z"]),
        ("ABC", ["1704205800", "1704292200"]),
        ("BTC-USD", ["2024-01-01T19:00:00-05:00", "2024-01-02T19:00:00-05:00"]),
        ("EURUSD=X", ["2024-01-01T22:00:00Z", "2024-01-02T22:00:00Z"]),
    ],
)
def test_a_daily_bar_is_filed_under_its_exchanges_date(symbol, stamps):
    assert closes(read("time,close\n{},11.5\n{},12.5\n".format(*stamps), symbol).series[0]) == DAYS


def test_hourly_stamps_without_a_zone_take_the_one_given():
    text = "time,close\n2025-01-01 02:00,11.5\n2025-01-01 03:00,12.5\n"
    assert closes(read(text, timezone="Europe/Athens").series[0]) == HOURS
    assert "times in UTC (--timezone says otherwise)" in read(text).notes


@pytest.mark.parametrize(
    ("step", "name"), [("5min", "5-minute"), ("4h", "4-hour"), ("7D", "weekly"), ("MS", "monthly")]
)
def test_other_bar_lengths_are_refused(step, name):
    bars = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=9, freq=step), "close": 1})
    with pytest.raises(InputError, match=f"holds {name} bars"):
        read(bars.assign(high=2).to_csv(index=False))


@pytest.mark.parametrize("save", ["to_csv", "to_parquet", "to_excel"])
@pytest.mark.parametrize("ticker_first", [False, True])
def test_a_download_of_several_tickers(save, ticker_first):
    frame = pd.DataFrame(
        [[11.5, None, 13, None], [12.5, 7, 13, 8]],
        pd.DatetimeIndex(list(DAYS), name="Date"),
        pd.MultiIndex.from_product([["Close", "High"], ["ABC", "NA"]], names=["Price", "Ticker"]),
    )
    file = io.BytesIO()
    getattr(frame.swaplevel(axis=1).sort_index(axis=1) if ticker_first else frame, save)(file)
    result = read(file.getvalue(), symbol=None)
    assert {s.symbol: closes(s) for s in result.series} == {"ABC": DAYS, "NA": {"2024-01-03": 7}}
    assert result.rejected == []


def test_a_long_table_is_split_by_symbol_and_can_be_narrowed():
    text = "Symbol,Date,Close\nNA,2024-01-02,1\nbrk.b,2024-01-02,2\nBRK-B,2024-01-03,3\n"
    assert {s.symbol: len(s.bars) for s in read(text, None).series} == {"BRK-B": 2, "NA": 1}
    assert [s.symbol for s in read(text, "NA").series] == ["NA"]
    with pytest.raises(InputError, match="ABC is not among them"):
        read(text)


def test_doubtful_rows_are_rejected_with_their_lines():
    file = read(
        "Date,Close,Volume\n2024-01-02,11.5,1\n2024-01-02,11.5,1\n2024-01-03,12.5,1\n"
        "2024-01-04,5,1\n2024-01-04,6,1\n2024-01-05,0,1\n2024-01-08,1"
    )
    assert closes(file.series[0]) == DAYS
    assert [str(row) for row in file.rejected] == [
        "line 5: another row has other prices for the same date",
        "line 6: another row has other prices for the same date",
        "line 7: close is not above zero",
        "line 8: has 2 cells where the header has 3",
    ]


def test_a_damaged_first_bar_is_not_taken_for_a_title():
    file = read("x" + LAYOUTS["MetaTrader 4"][0])
    assert [row.place for row in file.rejected] == ["line 1"]


def test_what_a_file_says_of_its_currency_and_basis_is_kept():
    assert read("Date,Close\n2024-01-02,£31.10\n", "REL.L").series[0].currency == "GBP"
    assert not read("date,close,splitFactor\n2024-01-02,1,1\n").series[0].restated


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("BRK-B.csv", "BRK-B"),
        ("4063.T.CSV", "4063.T"),
        ("^GSPC.xlsx", "^GSPC"),
        ("REI.UN.TO.csv", "REI.UN.TO"),
        ("BAC.PR.K.csv", "BAC.PR.K"),
        ("nvda (1).csv", "nvda"),
        ("aapl_us_d.csv", "aapl"),
        ("HistoricalData_AAPL.csv", "AAPL"),
        ("BTCUSDT-1h-2023-01.csv", "BTC-USD"),
        ("BINANCE_BTCUSDT, 1D.csv", "BTC-USD"),
        ("eth-usd-max.csv", "eth-usd"),
        ("EURUSD_H1.csv", "EURUSD=X"),
        ("prices.csv", None),
        ("data2.csv", None),
        ("2024.csv", None),
        ("AAPL_vs_MSFT.csv", None),
        ("Bitcoin Historical Data.csv", None),
        ("standard input", None),
    ],
)
def test_a_files_name_gives_the_symbol_only_when_it_plainly_does(name, symbol):
    assert symbol_in_name(name, trades_on_saturdays=False) == symbol


def test_a_folder_gives_its_tables_and_nothing_else(tmp_path):
    with pytest.raises(InputError, match="no price files"):
        list(price_files([tmp_path]))
    for name in ("B.CSV", "A.parquet", "._A.csv", "~$A.xlsx", "notes.md"):
        (tmp_path / name).touch()
    assert [path.name for path in price_files([tmp_path])] == ["A.parquet", "B.CSV"]
