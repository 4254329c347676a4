"""Real exports against their expected counts, and made-up ones in the brokers' other layouts."""

import csv
import io
import random
from textwrap import dedent

import openpyxl
import pytest

from aftercast.errors import InputError
from aftercast.parsing.text import InputFile
from aftercast.trades.importing import ImportOptions, import_file
from aftercast.trades.records import find_fills, list_fills, void_fills
from tests.trades.layouts import LAYOUTS

NOW = "2026-12-01T12:00Z"


@pytest.fixture(scope="module")
def shared_home(new_cli):
    home = new_cli(now=NOW).open()
    yield home
    home.close()


@pytest.fixture
def take(shared_home):
    """Imports a file, gives its report and its fills, and voids them again."""

    def take(source, **options):
        if isinstance(source, str | bytes):
            data = dedent(source).lstrip("\n").encode() if isinstance(source, str) else source
            source = InputFile("export", data)
        report = import_file(shared_home, source, ImportOptions(**options))
        fills = [fill for fill in list_fills(shared_home, True) if not fill["voided_at"]]
        if fills:
            void_fills(shared_home, find_fills(shared_home, import_id=report.saved.import_id))
        return report, fills

    return take


def brief(fill):
    kind = "short" if fill["short"] else fill["side"]
    kind += "" if fill["nature"] == "trade" else f" ({fill['nature']})"
    price = "close" if fill["price"] is None else f"{fill['price']:g} {fill['currency']}"
    fees = f" + {fill['fees']:g} {fill['fees_currency'] or ''}".rstrip() if fill["fees"] else ""
    return f"{fill['date']} {kind} {fill['quantity']:g} {fill['ticker']} @ {price}{fees}"


def test_every_real_export_gives_its_expected_counts(take, market):
    with (market / "brokers/expected.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert len(expected) >= 20
    for row in expected:
        report, fills = take(market / "brokers" / row["file"])
        trades = [fill for fill in fills if fill["nature"] == "trade"]
        buys, sells = ([f["quantity"] for f in trades if f["side"] == s] for s in ("buy", "sell"))
        figures = [report.figures()["new"], len(buys), len(sells), sum(buys), sum(sells)]
        names = ("fills", "buys", "sells", "buy_quantity", "sell_quantity")
        assert figures == pytest.approx([float(row[name]) for name in names]), row["file"]
        dates = [str(trades[0]["date"]), str(trades[-1]["date"])]
        assert (dates, report.rejected) == ([row["first_date"], row["last_date"]], []), row["file"]
        assert report.broker != "plain sheet"


@pytest.mark.parametrize("name", ["trading212_2020", "freetrade_activity", "kraken_trades"])
def test_columns_in_another_order_give_the_same_fills(take, market, name):
    path = market / f"brokers/{name}.csv"
    rows = list(csv.reader(path.read_text().splitlines()))
    order = random.Random(1).sample(range(len(rows[0])), len(rows[0]))
    shuffled = io.StringIO()
    csv.writer(shuffled).writerows([*(row[at] for at in order), "new"] for row in rows)
    assert [*map(brief, take(shuffled.getvalue())[1])] == [*map(brief, take(path)[1])]


def test_arks_funds_are_accounts_and_its_trades_need_the_close(take, market):
    path = market / "brokers/history_ark.csv"
    with pytest.raises(InputError, match=r"no column for price.*--price close"):
        take(path)
    _, fills = take(path, at_close=True)
    assert (len(fills), {fill["price"] for fill in fills}) == (137, {None})
    assert {"ARKK", "ARKW"} < {fill["account"] for fill in fills}


@pytest.mark.parametrize("name", LAYOUTS)
def test_another_layout(take, name):
    broker, text, expected, passed_over = LAYOUTS[name]
    report, fills = take(text)
    assert (report.broker, report.rejected) == (broker, [])
    assert (sorted(map(brief, fills)), report.passed_over) == (sorted(expected), passed_over)


def test_etoros_workbook_is_read_from_its_sheet_of_activity(take):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Position ID", "Action", "Amount", "Units", "Date", "Type", "ISIN"])
    sheet = book.create_sheet("Account Activity")
    names = "Date,Type,Details,Amount,Units / Contracts,Realized Equity,Position ID,Asset type"
    sheet.append(names.split(","))
    sheet.append(["04/03/2024 09:00:00", "Open Position", "ACM/GBX", 300, "10.5", 0, 7, "Stocks"])
    sheet.append(["04/03/2024 09:00:01", "SDRT", "ACM/GBX", -1.5, "-", 0, 7, "Stocks"])
    sheet.append(["05/03/2024 09:00:00", "Open Position", "BTC/USD", 600, 0.01, 0, 8, "Crypto"])
    book.save(file)
    assert list(map(brief, take(file.getvalue())[1])) == [
        "2024-03-04 buy 10.5 ACM.L @ 28.5714 USD + 1.5",
        "2024-03-05 buy 0.01 BTC-USD @ 60000 USD",
    ]


def test_a_row_that_is_not_understood_is_named_and_the_rest_is_kept(take):
    report, fills = take(
        """
        Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount
        03/08/2024,Teleport,ACME,,5,$10.00,,
        03/07/2024,Buy,ACME,,five,$10.00,,
        03/06/2024,Buy,ACME,,5,,,
        03/05/2024,Cancel Buy,BOLT,,5,$3.00,,
        03/04/2024,Buy,ACME,,5,$10.00,,
        03/01/2024,Buy,ACME,,5,$1"""
    )
    assert list(map(brief, fills)) == ["2024-03-04 buy 5 ACME @ 10 USD"]
    causes = (
        "'Teleport' is not",
        "'five' is not",
        "price is missing",
        "cancels a trade",
        "cut off",
    )
    assert [row.place for row in report.rejected] == [f"line {n}" for n in (2, 3, 4, 5, 7)]
    assert all(cause in row.cause for cause, row in zip(causes, report.rejected, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><FlexQueryResponse/>', "entities"),
        ('<?xml version="1.0"?><!DOCTYPE OFX [<!ENTITY b "c">]><OFX></OFX>', "entities"),
        ("<FlexQueryResponse><FlexStatement><Trade ", "damaged XML"),
        ("OFXHEADER:100\n<OFX><INVSTMTRS><BUYSTOCK>", "cut off"),
        ("OFXHEADER:100\n<OFX><STMTRS></STMTRS></OFX>", "no investment statement"),
        ("txid,refid,time,type,asset,amount,balance\nA,B,2024-03-04,trade,XXBT,1,1", "Trades"),
        ("Statement of Pat Example\nsome,thing\n1,2", "no broker's export"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(take, text, cause):
    with pytest.raises(InputError, match=cause):
        take(text)
