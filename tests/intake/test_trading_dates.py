"""Daily bars under the right trading day, however they are stamped. The prices are made up."""

from datetime import date

import pandas as pd
import pytest

from aftercast.errors import InputError
from aftercast.intake.prices import PriceHints, read_prices
from aftercast.market.calendars import trading_days
from aftercast.market.markets import market_of
from aftercast.parsing.text import InputFile

NEW_YORK = "America/New_York"
SPELLINGS = {
    "UTC": lambda at: at.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ"),
    "Unix": lambda at: int(at.timestamp()),
    "New York": lambda at: at.tz_convert(NEW_YORK).isoformat(),
    "Los Angeles": lambda at: at.tz_convert("America/Los_Angeles").isoformat(),
    "Moscow": lambda at: at.tz_convert("Europe/Moscow").isoformat(),
    "Tokyo": lambda at: at.tz_convert("Asia/Tokyo").isoformat(),
    "UTC, unsaid": lambda at: at.tz_convert("UTC").strftime("%Y-%m-%d %H:%M"),
}
# A symbol, a zone, and the hours from that zone's midnight on the trading day to the stamp.
CONVENTIONS = [
    ("SPY", "UTC", 0),
    ("SPY", NEW_YORK, 0),
    ("SPY", NEW_YORK, 9.5),
    ("SPY", NEW_YORK, 16),
    ("SPY", "Europe/Berlin", 0),
    ("7203.T", "Asia/Tokyo", 0),
    ("7203.T", "Asia/Tokyo", 15),
    ("BHP.AX", "Australia/Sydney", 10),
    ("REL.L", "Europe/London", 0),
    ("SAP.DE", "Europe/Berlin", 0),
    ("SAP.DE", "Europe/Berlin", 17.5),
    ("2222.SR", "Asia/Riyadh", 0),
    ("ES=F", NEW_YORK, -6),
    ("ES=F", NEW_YORK, 17),
    ("ES=F", "UTC", 0),
    ("EURUSD=X", NEW_YORK, -7),
    ("EURUSD=X", NEW_YORK, 17),
    ("EURUSD=X", "Europe/London", 0),
]


def filed(stamps, symbol, **hints):
    text = "time,close\n" + "".join(f"{stamp},{n + 1}\n" for n, stamp in enumerate(stamps))
    (series,) = read_prices(InputFile("p.csv", text.encode()), PriceHints(symbol, **hints)).series
    return [str(day.date()) for day in series.bars["date"]]


def days_of(symbol, first=date(2024, 2, 20), last=date(2024, 4, 19)):
    """By default, across the changes of the clocks in America, Europe and Australia."""
    return [str(day) for day in trading_days(market_of(symbol), first, last)]


def stamped(days, zone, hours, spelling):
    instants = (pd.DatetimeIndex(days) + pd.Timedelta(hours=hours)).tz_localize(zone)
    return [SPELLINGS[spelling](instant) for instant in instants]


@pytest.mark.parametrize(("symbol", "zone", "hours"), CONVENTIONS)
def test_every_spelling_of_a_stamp_gives_its_trading_day(symbol, zone, hours):
    days = days_of(symbol)
    for spelling in SPELLINGS:
        assert filed(stamped(days, zone, hours, spelling), symbol) == days, spelling


@pytest.mark.parametrize("symbol", ["^HSCE", "JFC.PS"])
@pytest.mark.parametrize("spelling", ["UTC", "Unix", "UTC, unsaid"])
def test_midnight_on_an_exchange_without_a_calendar(symbol, spelling):
    days = days_of(symbol)
    assert filed(stamped(days, "Asia/Hong_Kong", 0, spelling), symbol) == days


@pytest.mark.parametrize("hours", [0, 24 - 1 / 3600])
def test_a_coin_is_stamped_at_its_open_or_its_close(hours):
    days = days_of("BTC-USD")
    for spelling in SPELLINGS:
        assert filed(stamped(days, "UTC", hours, spelling), "BTC-USD") == days, spelling


@pytest.mark.parametrize(
    ("symbol", "time"), [("SPY", "20:00:00-04:00"), ("ES=F", "22:00:00Z"), ("BTC-USD", "16:00:00Z")]
)
def test_an_evening_that_no_weekend_explains_is_asked_about(symbol, time):
    stamps = [f"2024-05-07T{time}", f"2024-05-08T{time}"]
    with pytest.raises(InputError, match=r"p\.csv has daily bars stamped like 2024-05-07 .* next"):
        filed(stamps, symbol)
    assert filed(stamps, symbol, trading_day="same") == ["2024-05-07", "2024-05-08"]
    assert filed(stamps, symbol, trading_day="next") == ["2024-05-08", "2024-05-09"]


def test_a_column_of_closing_times_shows_that_the_stamps_are_opens():
    text = "open_time,close,close_time\n2024-05-07T16:00:00Z,1,2024-05-08T15:59:59Z\n"
    (series,) = read_prices(InputFile("p.csv", text.encode()), PriceHints("BTC-USD")).series
    assert list(series.bars["date"]) == [pd.Timestamp("2024-05-08")]


def test_bare_dates_that_are_a_day_early_in_summer_are_asked_about():
    days = days_of("EURUSD=X")
    dates = [stamp[:10] for stamp in stamped(days, "Europe/London", 0, "UTC")]
    with pytest.raises(InputError, match="from Sunday to Thursday, as from 2024-03-31"):
        filed(dates, "EURUSD=X")
    assert filed(dates, "EURUSD=X", trading_day="next") == days


def test_real_sundays_stay():
    sunday_to_thursday = days_of("2222.SR")
    for symbol in ("2222.SR", "COMI.CA"):
        assert filed(sunday_to_thursday, symbol) == sunday_to_thursday
    with_sunday_stubs = [day for day in days_of("BTC-USD") if pd.Timestamp(day).day_of_week != 5]
    assert filed(with_sunday_stubs, "EURUSD=X") == with_sunday_stubs


def test_the_last_row_may_bear_the_time_of_the_download():
    stamps = ["2024-05-06T13:30:00Z", "2024-05-07T13:30:00Z", "2024-05-08T23:41:00Z"]
    assert filed(stamps, "SPY") == ["2024-05-06", "2024-05-07", "2024-05-08"]


def test_the_flag_answers_the_question(cli, tmp_path):
    file = tmp_path / "SPY.csv"
    file.write_text("time,close\n2024-05-07 20:00-04:00,1\n2024-05-08 20:00-04:00,1\n")
    assert "--trading-day next" in cli("prices", "import", file, code=1).stderr
    (row,) = cli.json("prices", "import", file, "--trading-day", "next")
    assert (row["first"], row["last"]) == ("2024-05-08", "2024-05-09")
