"""Fills entered by hand, opening positions, voids, renames, and finding listings."""

import subprocess
import sys
from datetime import date

import pytest

from aftercast.errors import InputError
from aftercast.market.renaming import rename
from aftercast.parsing.text import InputFile
from aftercast.store import changes
from aftercast.store.tables.trades import fills
from aftercast.trades.fill_schema import FILLS, fill_records
from aftercast.trades.listings import isin_of
from aftercast.trades.records import add_fill, list_fills
from aftercast.trades.resolving import resolve_name, unresolved
from pipelines.operations.trades import find_listings, import_trades
from tests.standins.server import Response
from tests.standins.yahoo import Bar

HEADER = "date,ticker,side,quantity,price,currency"
MONDAY, TUESDAY = date(2024, 3, 4), date(2024, 3, 5)
ISIN = "GB0001234567"


def put(home, *rows):
    return import_trades(home, [InputFile("fills.csv", "\n".join((HEADER, *rows)).encode())])


def tickers(home):
    return [fill["ticker"] for fill in list_fills(home)]


def instruments(home):
    with home.ledger.read() as conn:
        return [row.instrument_id for row in conn.execute(fills.select().order_by(fills.c.date))]


def test_a_fill_is_added_once_dated_by_its_exchange_and_listed(cli, home):
    add = ("trade", "add", "brk.b", "--side", "Short", "--quantity", "1,000.5", "--price", "$400")
    when = ("--date", "2024-03-05T01:00Z", "--stop", "420")
    assert cli(*add, *when).stdout.startswith("Recorded BRK-B-2024-03-04-")
    assert cli(*add, *when).stdout.startswith("Already recorded")
    (fill,) = cli.json("trade", "list")
    names = ("date", "time", "side", "short", "quantity", "price", "stop")
    assert [fill[name] for name in names] == [
        "2024-03-04",
        "20:00:00",
        "sell",
        True,
        1000.5,
        400,
        420,
    ]
    assert len(FILLS.pandera_schema.validate(fill_records(home))) == 1


def test_a_fill_that_cannot_be_is_refused_with_the_cause(home):
    good = {"ticker": "AA", "side": "buy", "quantity": 1, "price": 5, "day": MONDAY}
    for change, cause in (
        ({"side": "hold"}, "buy, sell, short or cover"),
        ({"quantity": 0}, "quantity must be above zero"),
        ({"price": "cheap"}, "price 'cheap' is not a number"),
        ({"fees": -1}, "zero or more"),
        ({"day": "2150-01-01"}, "in the future"),
        ({"ticker": "BTC"}, "BTC-USD for the coin"),
        ({"currency": "pounds"}, "not a currency"),
    ):
        with pytest.raises(InputError, match=cause):
            add_fill(home, **good | change)
    assert list_fills(home, everything=True) == []


def test_a_void_outdates_results_and_the_file_can_be_imported_again(cli, home):
    rows = ["2024-03-04,AA,buy,1,5,"] * 2 + ["2024-03-05,BB,buy,1,5,"]
    put(home, *rows)
    with home.ledger.read() as conn:
        before = changes.latest_id(conn)
    cli("trade", "void", list_fills(home)[-1]["fill_id"].lower(), "--yes")
    with home.ledger.read() as conn:
        assert changes.after(conn, before, ["fills"]) == [
            changes.Change("fills", instruments(home)[-1], TUESDAY)
        ]
    assert cli("trade", "void", "--import", 1, "--yes").stdout == "Voided 2 fills.\n"
    assert "has no fills" in cli("trade", "void", "--import", 1, "--yes", code=1).stderr
    assert (tickers(home), len(fill_records(home))) == ([], 0)
    put(home, *rows)
    assert (tickers(home), len(cli.json("trade", "list", "--all"))) == (["AA", "AA", "BB"], 6)


def test_opening_positions_come_before_the_accounts_first_fill(cli, home, tmp_path):
    assert "Pass --date" in cli("trade", "opening", "AA", "--quantity", 3, code=2).stderr
    add_fill(home, "AA", "sell", 1, 5, MONDAY, account="ISA")
    cli("trade", "opening", "AA", "--quantity", 3, "--price", 4)
    sheet = tmp_path / "held.csv"
    sheet.write_text("Symbol,Shares,Average cost\nBB,10,\nCC,-2,7\n")
    for _ in range(2):
        cli("trade", "opening", "--file", sheet)
    names = ("account", "date", "ticker", "short", "quantity", "price")
    assert [[fill[name] for name in names] for fill in cli.json("trade", "list", "--all")[:-1]] == [
        ["ISA", "2024-03-01", "AA", False, 3, 4],
        ["ISA", "2024-03-01", "BB", False, 10, None],
        ["ISA", "2024-03-01", "CC", True, 2, 7],
    ]
    assert tickers(home) == ["AA"]


def test_fills_follow_a_rename_and_later_ones_of_the_old_symbol_do_not(home):
    rows = [f"2024-03-0{day},{name},buy,1,5," for day, name in ((4, "OLD"), (6, "NEW"), (7, "OLD"))]
    put(home, *rows)
    rename(home, "OLD", "NEW", TUESDAY)
    before, after, reused = instruments(home)
    assert before == after != reused
    assert put(home, *rows).files[0].figures()["known"] == 3


def test_the_ledger_commands_load_neither_pandas_nor_dagster(tmp_path):
    (tmp_path / "a.csv").write_text(f"{HEADER}\n2024-03-04,{ISIN},buy,1,5,\n")
    script = (
        "import sys; from aftercast_cli.main import app\n"
        "for words in (['import', 'a.csv'], ['list'], ['resolve']):\n"
        "    app(['--home', 'h', '--offline', 'trade', *words], standalone_mode=False)\n"
        "assert not {'pandas', 'dagster'} & set(sys.modules)"
    )
    paths = f"import sys; sys.path[:0] = {sys.path!r}\n"
    subprocess.run([sys.executable, "-c", paths + script], cwd=tmp_path, check=True)


def test_the_user_says_what_a_name_means_once_and_can_correct_it(cli, home):
    rows = [f"2024-03-04,{ISIN},buy,1,5,GBP", "2024-03-05,ACM,buy,1,5,EUR"]
    assert "`aftercast trade resolve ACM SYMBOL`" in put(home, *rows).warnings()[-1]
    assert [row["name"] for row in cli.json("trade", "resolve")] == ["ACM", ISIN]
    assert instruments(home) == [None, None]
    cli("trade", "resolve", ISIN.lower(), "acm.l")
    resolve_name(home, "ACM", "ACM.DE")
    resolve_name(home, "ACM", "ACM.PA")
    later = put(home, *rows, "2024-03-06,ACM,sell,1,5,EUR", "2024-03-07,ACM,buy,1,5,USD")
    assert tickers(home) == ["ACM.L", "ACM.PA", "ACM.PA", "ACM"]
    assert (later.files[0].figures()["known"], None in instruments(home)) == (2, False)


def test_stored_prices_settle_a_bare_symbol_offline(cli, home, tmp_path):
    put(home, "2024-03-04,ACM,buy,1,25.1,GBP", "2024-03-04,BOLT,buy,1,80,GBP")
    for symbol, close in (("ACM.L", 2500), ("ACM", 25), ("BOLT", 100), ("GBPUSD=X", 1.25)):
        (tmp_path / f"{symbol}.csv").write_text(f"Date,Close\n2024-03-04,{close}\n")
    cli("prices", "import", *tmp_path.glob("*.csv"))
    find_listings(home)
    assert tickers(home) == ["ACM.L", "BOLT"]


def test_a_cusip_becomes_its_isin():
    assert [isin_of("037833100"), isin_of("38259P508")] == ["US0378331005", "US38259P5089"]


@pytest.fixture
def online(cli, yahoo, pauses):
    cli.offline = False
    yahoo.add("SPY", {MONDAY: 500.0})
    yahoo.add("ACME", {MONDAY: 25.0})
    # It has split since, so Yahoo shows half of the 2,500 pence at which it traded.
    yahoo.add("ACM.L", [Bar(MONDAY, 1250.0), Bar(TUESDAY, 1260.0, split=2)])
    yahoo.isins = {ISIN: ["ACME", "ACM.L"], isin_of("000123456"): ["ACME"]}
    home = cli.open()
    yield home
    home.close()


def test_the_feed_finds_the_listing_by_currency_and_by_the_days_range(online):
    report = put(
        online,
        f"2024-03-04,{ISIN},buy,1,25.2,GBP",
        f"2024-03-04,{ISIN},buy,2,25.2,USD",
        "2024-03-04,000123456,buy,3,90,USD",
    )
    assert {f["quantity"]: f["ticker"] for f in list_fills(online)} == {
        1: "ACM.L",
        2: "ACME",
        3: "000123456",
    }
    assert report.files[0].figures()["unresolved"] == 1
    resolved = put(online, "2024-03-05,000123456,buy,3,90,USD", "2024-03-04,000123456,buy,3,90,USD")
    assert resolved.files[0].figures()["known"] == 1


def test_an_outage_keeps_the_fill_and_settles_nothing(online, yahoo, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(yahoo, "answer", lambda request: Response.of("down", 503))
        outage, advice = put(online, "2024-03-04,000123456,buy,1,25,USD").listings
    assert ("HTTP 503" in outage, "trade resolve 000123456" in advice) == (True, True)
    assert find_listings(online) == ["Found by currency and price: 000123456 in USD is ACME."]
    assert unresolved(online) == []


def test_typed_amounts_keep_the_currency_of_their_sign(home):
    pounds, _ = add_fill(home, "ACM.L", "buy", 10, "£25.10", MONDAY, stop="£24")
    pence, _ = add_fill(home, "ACM.L", "buy", 11, "2510", MONDAY, fees="£5")
    assert (pounds["currency"], pounds["stop"]) == ("GBP", 24)
    assert (pence["currency"], pence["fees"], pence["fees_currency"]) == (None, 5, "GBP")
