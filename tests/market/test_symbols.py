import pytest

from aftercast.errors import InputError
from aftercast.market.markets import EXCHANGES, market_of
from aftercast.market.symbols import normalise
from aftercast.settings.model import Settings


@pytest.mark.parametrize(
    ("written", "symbol"),
    [
        (" nvda ", "NVDA"),
        ("$NVDA", "NVDA"),
        ("nasdaq:nvda", "NVDA"),
        ("BRK.B", "BRK-B"),
        ("NYSE:BRK.B", "BRK-B"),
        ("BRK/B", "BRK-B"),
        ("BRKb.N", "BRK-B"),
        ("aapl.o", "AAPL"),
        ("JPM.N", "JPM"),
        ("rel.l", "REL.L"),
        ("BT.A.L", "BT-A.L"),
        ("LSE:BP.", "BP.L"),
        ("NESN.S", "NESN.SW"),
        ("HKEX:700", "0700.HK"),
        ("4063.T", "4063.T"),
        ("eurusd=x", "EURUSD=X"),
        ("^gspc", "^GSPC"),
        ("btc/usd", "BTC-USD"),
        ("BINANCE:ETHUSDT", "ETH-USD"),
        ("ethusdt", "ETH-USD"),
        ("ETH/USDT", "ETH-USD"),
        ("USDT-USD", "USDT-USD"),
    ],
)
def test_other_spellings_become_yahoos(written, symbol):
    assert normalise(written) == normalise(symbol) == symbol


@pytest.mark.parametrize("written", ["", "../AAPL", "A" * 40, "TSE:RY", "AAPL; --", "two words"])
def test_what_is_no_ticker_is_refused(written):
    with pytest.raises(InputError):
        normalise(written)


def test_settings_add_aliases_and_a_default_market():
    settings = Settings(market={"default_suffix": "RO", "aliases": {"Google": "GOOGL"}})
    written = ["TLV", "google", "NASDAQ:NVDA", "REL.L", "BTC-USD", "^GSPC"]
    expected = ["TLV.RO", "GOOGL", "NVDA", "REL.L", "BTC-USD", "^GSPC"]
    assert [normalise(text, settings) for text in written] == expected


def test_a_symbols_currency_follows_its_suffix():
    symbols = ["AAPL", "REL.L", "4063.T", "IBE.MC", "ETH-EUR", "USDJPY=X", "ODD.ZZ"]
    expected = ["USD", "GBp", "JPY", "EUR", "EUR", "JPY", "XXX"]
    assert [market_of(symbol).currency for symbol in symbols] == expected


def test_every_exchange_has_a_real_calendar_and_a_local_benchmark():
    from exchange_calendars import get_calendar_names

    for market in EXCHANGES.values():
        assert market.calendar in get_calendar_names(include_aliases=False)
        assert market_of(market.benchmark).timezone == market.timezone
