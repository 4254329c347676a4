"""Sheets, overlapping exports, accounts and the inbox."""

import json
import random
import time
from datetime import date, timedelta
from itertools import count
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.parsing.text import InputFile
from aftercast.store.tables import metadata
from aftercast.store.tables.trades import fills
from aftercast.trades.importing import ImportOptions, import_file
from aftercast.trades.records import list_fills
from pipelines.operations import inbox

HEADER = "date,ticker,side,quantity,price"
FIDELITY = "Run Date,Account,Account Number,Action,Symbol,Quantity,Price"
ACCOUNTS = (f"account {n}" for n in count())


@pytest.fixture(scope="module")
def shared_home(new_cli):
    home = new_cli().open()
    yield home
    home.close()


def put(home, *lines, name="fills.csv", **options):
    file = InputFile(name, "\n".join(lines).encode())
    return import_file(home, file, ImportOptions(**options))


def graded_order(home, *files):
    """Import the files into a new account, and give its fills in the order of their grading."""
    account = next(ACCOUNTS)
    for lines in files:
        assert put(home, *lines, account=account).rejected == []
    c = fills.c
    query = sa.select(c.ticker, c.date, c.side, c.quantity, c.price).filter_by(account=account)
    with home.ledger.read() as conn:
        return conn.execute(query.order_by(c.ticker, c.date, c.time, c.sequence)).all()


def history(rng):
    """Make a few days' fills, from so few values that many are identical."""
    rows = []
    for day in range(5):
        for _ in range(rng.randint(1, 6)):
            fill = (rng.choice(each) for each in (("AA", "BB"), ("buy", "sell"), "12", "56"))
            rows += [",".join((str(date(2024, 3, 4) + timedelta(day)), *fill))] * rng.choice(
                (1, 1, 2)
            )
    return rows


def straddles(rows, start, end):
    """Tell whether twins lie on either side of the overlap, where no file shows them to be two."""
    return bool(set(rows[:start]) & set(rows[end:]))


@pytest.mark.parametrize("newest_first", [False, True])
def test_overlapping_exports_in_either_order_equal_one_whole_export(shared_home, newest_first):
    rng, tried, days_cut = random.Random(16), 0, 0
    while tried < 6:
        rows = history(rng)
        start, end = sorted(rng.choices(range(len(rows)), k=2))
        parts = rows[:end], rows[start:]
        if straddles(rows, start, end) or any(len({r[:10] for r in p}) < 2 for p in parts):
            continue
        tried += 1
        days_cut += rows[end - 1][:10] == rows[end][:10]
        whole, early, late = ([HEADER, *p[:: -1 if newest_first else 1]] for p in (rows, *parts))
        expected = graded_order(shared_home, [HEADER, *rows])
        assert len(expected) == len(rows)
        for files in ((early, late), (late, early), (late, whole, early)):
            assert graded_order(shared_home, *files) == expected, (rows, start, end)
    assert days_cut > 1


def test_twins_on_either_side_of_a_cut_are_told_apart_by_their_time_or_id(shared_home):
    row = "2024-03-04,AA,buy,1,5"
    for column, values in (("time", ("10:00", "11:00")), ("trade id", "78")):
        files = [(f"{HEADER},{column}", f"{row},{value}") for value in values]
        assert len(graded_order(shared_home, *files, *files, (HEADER, row))) == 2


def test_an_unsorted_file_never_sells_before_it_buys(shared_home):
    rows = [f"2024-03-0{day},AA,{side},1,5" for day in "4567" for side in ("buy", "sell")]
    shuffled = [rows[at] for at in (5, 1, 7, 2, 0, 6, 3, 4)]
    assert [row.side for row in graded_order(shared_home, [HEADER, *shuffled])] == [
        "buy",
        "sell",
    ] * 4


def test_one_day_of_a_broker_is_read_in_the_brokers_usual_order(shared_home):
    rows = [f"03/04/2024,,,YOU {verb},AA,1,5" for verb in ("SOLD", "BOUGHT")]
    assert [row.side for row in graded_order(shared_home, [FIDELITY, *rows])] == ["buy", "sell"]


def test_an_order_is_not_added_to_its_own_executions(shared_home):
    statement = (
        "Trades,Header,DataDiscriminator,Currency,Symbol,Date/Time,Quantity,T. Price",
        'Trades,Data,Order,USD,AA,"2024-03-04, 10:00:00",30,5.2',
    )
    flex = ("CurrencyPrimary,Symbol,TradeDate,Quantity,TradePrice", "USD,AA,20240304,10,5")
    flex += ("USD,AA,20240304,20,5.3",)
    for files in ((statement, flex), (flex, statement)):
        assert sum(row.quantity for row in graded_order(shared_home, *files)) == 30


def test_an_order_that_has_filled_further_is_not_added_twice(home):
    header, stamp = (
        "Symbol,Side,Filled,Avg Price,Placed Time,Filled Time",
        "03/04/2024 10:00:00 EST",
    )
    put(home, header, f"AA,Buy,3,5,{stamp},{stamp}")
    (row,) = put(home, header, f"AA,Buy,10,5,{stamp},{stamp}").rejected
    assert "void it to replace it" in row.cause


def test_a_sheet_as_people_keep_it(home):
    report = put(
        home,
        "Trade Date;Symbol;Type;Qty;Price;Commission;Stamp duty;Setup;Stop;Mood;Status",
        "13.03.2024;rel.l;Stock;10;£25,50;1,5;0,5;breakout;24;calm;Filled",
        "14.03.2024;REL.L;Stock;-4;2600p;;;;;;Filled",
        "14.03.2024;btc/eur;Crypto;0,5;60.000,00;;;;;;Filled",
        "15.03.2024;AA;Option;1;2;;;;;;Filled",
        "15.03.2024;AA;Stock;1;2;;;;;;Cancelled",
    )
    assert (report.rejected, report.passed_over) == ([], {"option": 1, "unfilled": 1})
    names = ("account", "ticker", "side", "quantity", "price", "currency", "fees")
    first, *_ = listed = list_fills(home)
    assert [tuple(fill[name] for name in names) for fill in listed] == [
        ("default", "REL.L", "buy", 10, 25.5, "GBP", 2),
        ("default", "BTC-EUR", "buy", 0.5, 60000, None, 0),
        ("default", "REL.L", "sell", 4, 2600, "GBp", 0),
    ]
    assert (first["setup_type"], first["stop"], first["mood"]) == ("breakout", 24, "calm")


def test_the_fills_own_columns_count_before_the_orders_and_todays(home):
    report = put(
        home,
        "Date,Trade Date,Symbol,Side,Action,Quantity,Filled Qty,Price,Avg Price,Fees,Exit price",
        "2024-04-01,2024-03-04,ACM.L,Long,Sell,10,4,2500,2510p,£5,",
        "2024-04-01,2024-03-05,ACM.L,Long,Sell,10,0,2500,,,2600",
    )
    (fill,) = list_fills(home)
    names = ("date", "side", "quantity", "price", "currency", "fees_currency")
    assert [fill[name] for name in names] == [date(2024, 3, 4), "sell", 4, 2510, "GBp", "GBP"]
    assert "'Exit price' not taken for a sale" in report.warnings()[0]


def test_an_unknown_column_of_sides_is_asked_about_and_can_be_mapped(cli, home, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text("date,ticker,what,qty,cost,fund\n2024-03-04,AA,Sold,1,2,ISA\n")
    with pytest.raises(InputError, match='--map "what=side"'):
        import_file(home, file, ImportOptions(at_close=True))
    maps = ("--map", "what=side", "--map", "cost=fees", "--map", "fund=account")
    cli("trade", "import", file, "--price", "close", "--shorts", *maps)
    (fill,) = list_fills(home)
    assert [fill[name] for name in ("account", "short", "fees", "price")] == ["ISA", True, 2, None]
    assert "sell/short" in cli("trade", "list").stdout


def test_the_command_reports_each_file_and_a_dry_run_writes_nothing(cli, tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / "missing.csv"
    rows = ("2024-03-04,AA,buy,1,5", "2024-03-05,AA,dividend,,", "2999-01-01,AA,buy,1,5")
    good.write_text("\n".join((HEADER, *rows)))
    dry = cli("trade", "import", good, "--dry-run", code=1)
    assert "nothing written. good.csv (plain sheet): 1 new fill, 0 already known" in dry.stdout
    assert "Passed over: 1 cash row." in dry.stdout
    assert "Rejected good.csv, line 4" in dry.stderr
    assert cli.json("trade", "list") == []
    result = cli("trade", "import", bad, good, good, "--format", "json", code=1)
    names = ("broker", "new", "known", "rejected", "passed_over_cash", "import_id")
    assert [[file[name] for name in names] for file in json.loads(result.stdout)] == [
        ["plain sheet", 1, 0, 1, 1, 1],
        ["plain sheet", 0, 1, 1, 1, None],
    ]
    assert "There is no file" in result.stderr


def test_numbers_and_names_are_nowhere_in_full_and_like_accounts_stay_apart(home):
    rows = [f"03/04/2024,Pat Example,{n},YOU BOUGHT,AA,1,5" for n in ("X11117890", "Z22227890")]
    odd = "03/04/2024,Pat Example,X11117890,GIFT X11117890 PAT EXAMPLE,AA,1,5"
    reports = [
        put(home, FIDELITY, *rows, odd, name="History_for_Account_X11117890.csv"),
        put(home, FIDELITY, rows[1]),
        put(
            home,
            f"{HEADER},account,holder,iban,note,reason",
            "2024-03-04,BB,buy,1,5,3333-7890,Pat Example,DE0044445555,Pat 66667777,3333-7890",
            name="pat_example.csv",
        ),
    ]
    assert [fill["account"] for fill in list_fills(home)] == [
        "Fidelity …7890",
        "Fidelity …7890 (2)",
        "…7890",
    ]
    assert reports[1].saved.known["trade"] == 1
    with home.ledger.read() as conn:
        stored = [conn.execute(table.select()).all() for table in metadata.sorted_tables]
    everything = str([stored, [(r.lines(), r.warnings(), r.figures()) for r in reports]]).lower()
    secrets = ("11117890", "22227890", "3333-7890", "44445555", "66667777", "example", "pat ")
    assert [secret for secret in secrets if secret in everything] == []


@pytest.mark.parametrize("step", [1, -1])
def test_exports_with_and_without_the_number_land_in_one_account(home, step):
    row = "03/04/2024,{},YOU BOUGHT,AA,1,5"
    for number in ("Pat,X11117890", ",", ",***7890")[::step]:
        put(home, FIDELITY, row.format(number))
    assert len(list_fills(home)) == 1


def test_a_number_in_the_files_name_tells_accounts_apart(home):
    lines = (FIDELITY, "03/04/2024,,,YOU BOUGHT,AA,1,5")
    for name in ("History_for_Account_X11117890", "renamed", "History_for_Account_X22221234"):
        put(home, *lines, name=f"{name}.csv")
    assert [fill["account"] for fill in list_fills(home)] == ["Fidelity …1234", "Fidelity …7890"]


def test_a_name_given_to_a_numbered_account_is_remembered(home):
    row = "03/0{}/2024,,X11117890,YOU BOUGHT,AA,1,5"
    put(home, FIDELITY, row.format(4), account="Pension")
    put(home, FIDELITY, row.format(4), row.format(5))
    assert [fill["account"] for fill in list_fills(home)] == ["Pension"] * 2
    (warning,) = put(home, FIDELITY, row.format(4), account="Other").overlaps()
    assert "the account Pension has 1 of the new fills too" in warning


def test_the_inbox_takes_fills_and_skips_each_as_what_it_is(cli, home, monkeypatch):
    files = {
        "History_X11117890.csv": f"{FIDELITY}\n03/04/2024,,,Buy,AA,1,5\n03/04/2024,,,X,AA,1,5",
        "mine.csv": f"{HEADER},reason\n2024-03-04,BB,buy,1,5,cheap",
        "scan.csv": "ticker,date,price,reason,side,shares\nCC,2024-03-04,5,late,long,100",
    }
    (home.path / "inbox").mkdir()
    for name, text in files.items():
        (home.path / "inbox" / name).write_text(text)
    monkeypatch.setattr(inbox, "time", SimpleNamespace(time=lambda: time.time() + 3600))
    told = inbox.import_inbox(home)
    assert (
        told[0] == "Inbox: History_X…7890.csv: 1 new fill, 0 already known, 1 rejected (Fidelity)."
    )
    assert [fill["ticker"] for fill in list_fills(home)] == ["AA", "BB"]
    assert [skip["ticker"] for skip in cli.json("skip", "list")] == ["CC"]
    (alert,) = map(str, cli.json("alerts"))
    assert ("line 3" in alert, "11117890" in alert) == (True, False)


def test_a_number_in_the_wrong_cell_is_hidden_too(home):
    rows = ("2024-03-04,AA,buy,1,5,55501234,dip 55501234", "2024-03-04,a b 55501234,buy,1,5,,")
    report = put(home, f"{HEADER},account,setup", *rows)
    assert len(report.rejected) == 1
    assert "55501234" not in f"{report.warnings()} {list_fills(home)}"
