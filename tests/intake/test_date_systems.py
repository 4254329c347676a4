"""Workbooks on Excel's two date systems, and the worked cases of misread input."""

from datetime import date

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from aftercast.intake.prices import read_prices
from aftercast.intake.tables import Field, read_table

SYSTEMS = pytest.mark.parametrize(("epoch", "serial"), [(WINDOWS_EPOCH, 45356), (MAC_EPOCH, 43894)])


def save(path, epoch, *rows):
    book = openpyxl.Workbook()
    book.epoch = epoch
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@SYSTEMS
def test_a_serial_counts_from_its_workbooks_epoch(tmp_path, epoch, serial):
    cells = [serial, str(serial), serial + 0.5, date(2024, 3, 5), "2024-03-05", 20240305]
    file = save(tmp_path / "t.xlsx", epoch, ["date", "n"], *([cell, 1] for cell in cells))
    table = read_table(file, [Field("date", "date")])
    assert table.columns["date"] == [date(2024, 3, 5)] * len(cells)
    assert ("the 1904 date system" in table.notes) == (epoch == MAC_EPOCH)


@SYSTEMS
def test_skips_and_prices_follow_it(cli, tmp_path, epoch, serial):
    prices = save(tmp_path / "ACME.xlsx", epoch, ["Date", "Close"], [serial, 10])
    assert read_prices(prices).series[0].bars["date"][0].date() == date(2024, 3, 5)
    header = ["Ticker", "Date", "Price", "Reason"]
    cli("skip", "import", save(tmp_path / "s.xlsx", epoch, header, ["ACME", serial, 10, "late"]))
    assert [skip["date"] for skip in cli.json("skip", "list")] == ["2024-03-05"]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("evening-stamp", {("ES=F", "2024-05-06", 0), ("SPXL", "2024-05-06", 0)}),
        ("serial-1904", {("MACSE", "2024-03-05", 0)}),
        ("trust-unit-symbol", {("REI-UN.TO", "2024-03-04", 12)}),
    ],
)
def test_the_worked_cases(cli, few_partitions, cases, fault, expected):
    folder, cli.now = cases / "faults" / fault, "2026-03-01T12:00Z"
    cli("prices", "import", folder / "prices")
    cli("skip", "import", *folder.glob("skips.*"))
    cli("run")
    rows = cli.json("counterfactuals")
    assert {(row["ticker"], row["skip_date"], row["end_move_pct"]) for row in rows} == expected
