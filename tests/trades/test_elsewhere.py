"""Trades in the Python API, beside skips, and in the weekly review."""

import pandas as pd
import pytest

from aftercast import Aftercast, InputError
from tests.made_up import store
from tests.trades.journals import enter, fill


def test_the_python_api_imports_adds_voids_and_sums_up(may, cli):
    store(may, steps={"2024-02-01": 110})
    trades = Aftercast(cli.home, now=cli.now).trades
    sheet = pd.DataFrame({"date": pd.to_datetime(["2024-01-10", "2024-01-11"]), "side": "buy"})
    sheet = sheet.assign(symbol=["ACME", "US0000000002"], quantity=10, price=100.0)
    imported = trades.import_fills(sheet)
    assert (imported.added, imported.unresolved) == (2, ("US0000000002",))
    assert "whose symbol is not known" in trades.summary().attrs["cautions"][0]
    trades.resolve("US0000000002", "ACME")
    sale = trades.add("acme", "sell", 5, "close", date="2024-01-12", fees=2)
    assert trades.summary()["versus_index"].tolist() == [148]
    trades.void(sale)
    assert trades.scorecard("side")[["group", "mean_edge_pct"]].to_numpy().tolist() == [["buy", 10]]
    with pytest.raises(InputError, match="30, 90 or 365"):
        trades.scorecard(horizon=45)
    trades.void(import_id=imported.import_id)
    assert trades.summary().empty


def test_taken_and_skipped_are_compared_over_the_skips_window(may, cli, few_partitions):
    store(may, steps={"2024-01-19": 104, "2024-02-01": 150})
    store(may, "PASSED", steps={"2024-01-19": 93})
    enter(may, fill("2024-01-10", 10, 100, setup_type="Break-out"), fill("2024-01-11", 10, 100))
    cli("skip", "add", "PASSED", "--date", "2024-01-10", "--price", "100", "--reason", "late",
        "--setup-type", "breakout")  # fmt: skip
    assert "takes scored skips" in cli("trade", "scorecard", "--against-skips").stderr
    cli("run")
    rows = cli.json("trade", "scorecard", "--against-skips")
    assert [list(row.values()) for row in rows] == [
        [name, 14, 1, 4, 1, -7, 11, None, None, "too early to tell"]
        for name in ("all setups", "breakout")
    ]
    assert "+11.0%" in cli("trade", "scorecard", "--by", "setup type").stdout
    assert "1 skipped: <b>−7.0%" in (cli.home / "report.html").read_text()


def test_a_week_has_its_decisions_and_the_grades_that_came_due(may, cli):
    store(may, steps={"2024-02-01": 110, "2024-03-01": 150})
    enter(may, fill("2024-01-10", 10, 100), fill("2024-02-06", -4, 110))
    enter(may, fill("2024-01-09", 1, 100, ticker="NOPRICE"))
    rows = [row for row in cli.json("week", "2024-02-09") if row["grader"] == "trades"]
    items = [(r["kind"], r["subject"], r["status"], r["excess_pct"]) for r in rows if r["subject"]]
    assert items == [
        ("graded", "ACME", "scored", 10),
        ("graded", "NOPRICE", "pending", None),
        ("made", "ACME", "trim", None),
    ]
    assert any("For NOPRICE, there are no prices" in row["text"] for row in rows)
    assert "bought" not in cli("week", "2024-01-26").stdout
