"""Trades through real runs: the worked case, `review`, backfills, outages and `verify`."""

import json
import shutil
from contextlib import closing

import pandas as pd
import pytest
from pytest import approx

from aftercast.engine.commit import commit, run_stage
from aftercast.engine.stages import Update
from aftercast.trades import results, stages, update
from aftercast.trades.schemas import DECISIONS
from tests.conftest import Cli
from tests.made_up import bars, store
from tests.standins.yahoo import Bar
from tests.trades.journals import enter, fill

NOW = "2022-12-30T23:00Z"
UPDATES = {
    stages.POSITIONS_STAGE: update.update_positions,
    stages.DECISIONS_STAGE: update.update_decisions,
    stages.ROUND_TRIPS_STAGE: update.update_round_trips,
}


@pytest.fixture(scope="module")
def case(new_cli, market, cases):
    cli = new_cli(now=NOW)
    symbols = {"SPY", *pd.read_csv(cases / "trades/fills.csv")["ticker"]}
    cli("prices", "import", *(market / f"daily/{symbol}.csv" for symbol in symbols))
    cli.configure("[partitions]\ndaily_start = 2022-12-26")
    cli.printed = cli("review", cases / "trades/fills.csv").stdout
    return cli


def assert_has(rows, expected, key):
    both = expected.merge(pd.DataFrame(rows), "outer", key, suffixes=("", "_got"))
    for name in expected.columns.difference(key):
        got = both[f"{name}_got"].rename(name)
        pd.testing.assert_series_equal(got, both[name], check_dtype=False, rtol=0, atol=1e-4)


def test_the_worked_case_matches(case, cases):
    decisions = pd.read_csv(cases / "trades/expected_decisions.csv")
    assert_has(
        case.json("trade", "decisions"), decisions, ["ticker", "date", "side", "horizon_days"]
    )
    closed = [trip for trip in case.json("trade", "round-trips") if trip["closed"]]
    assert_has(closed, pd.read_csv(cases / "trades/expected_round_trips.csv"), ["ticker", "opened"])
    [total] = case.json("trade", "summary")
    expected = json.loads((cases / "trades/expected_summary.json").read_text())
    assert {name: total[name] for name in expected} == approx(expected, abs=1e-4)
    assert total["from_buying"] + total["from_selling"] == approx(total["versus_index"])


def test_review_says_five_sentences_and_writes_the_page(case):
    *sentences, last = case.printed.strip().split("\n\n")
    assert len(sentences) == 5
    assert sentences[1].endswith("in SPY would have lost 510 USD: you are 27,168 USD behind.")
    page = (case.home / "report.html").read_text()
    assert last.endswith(str(case.home / "report.html"))
    for part in ("27,168 USD behind", "What you sold (", "35 closed round trips", "Sold TSLA"):
        assert part in page


def test_the_commands_show_tables_and_refuse_what_they_cannot_do(case):
    assert "2022-04-05  AMZN    sell  close" in case("trade", "decisions", "amzn").stdout
    assert "50,829.07" in case("trade", "round-trips", "$AMZN").stdout
    assert "-6,523.68" in case("trade", "summary", "--by", "Year").stdout
    assert "edge in 90 days" in case("trade", "scorecard", "--horizon", "3m").stdout
    assert "an edge of +20.7172%" in case("explain", "trade", "AMZN", "2022-04-05").stdout
    assert (
        "It has some on 2022-10-26" in case("explain", "trade", "AMZN", "2022-04-06", code=1).stderr
    )
    assert "how they turned out" in case("trade", "scorecard", "--by", "edge_pct", code=2).stderr
    assert "not one of" in case("trade", "summary", "--by", "week", code=2).stderr


def test_verify_finds_a_stored_grade_that_the_prices_do_not_give(case, tmp_path):
    cli = Cli(shutil.copytree(case.home, tmp_path / "home"), NOW)
    cli("verify")
    with closing(cli.open()) as home:
        row = home.warehouse.read(DECISIONS).head(1)
        commit(home, DECISIONS, Update(row.assign(edge_pct=9.0)))
    assert "edge_pct is stored as 9 and computes to 1.770287" in cli("verify", code=1).output


def run_stages(cli, now, first=None, last=None):
    with closing(cli.open(now)) as home:
        day = pd.Timestamp(now[:10], tz="UTC").to_pydatetime()
        for stage, compute in UPDATES.items():
            run_stage(home, stage, first or day, last or day, lambda w, c=compute: c(home, w))
        return [home.warehouse.read(stage.table) for stage in UPDATES]


def test_evenings_with_late_fills_and_revised_prices_end_as_one_run_does(new_cli):
    cli, span = new_cli(), {"first": "2022-01-03", "last": "2024-04-30"}
    with closing(cli.open()) as home:
        store(home, "SPY", **span)
        store(home, **span, steps={"2022-03-01": 110, "2024-03-01": 121})
        enter(home, fill("2022-02-01", 10, 100), fill("2023-03-01", -5, 110))
        run_stages(cli, "2024-02-20T23:00Z")
        enter(home, fill("2022-06-01", 10, 110), fill("2024-02-21", -15, 110))
        run_stages(cli, "2024-02-21T23:00Z")
        store(home, **span, steps={"2022-03-01": 110, "2023-01-30": 112}, replace=True)
        run_stages(cli, "2024-02-22T23:00Z")
    stored = run_stages(cli, "2024-04-30T23:00Z")
    # An hour earlier, the stored rows are from the future, so these are computed afresh.
    with closing(cli.open("2024-04-30T22:00Z")) as home:
        fresh = results.positions(home), results.decisions(home), results.round_trips(home)
    for one, other in zip(stored, fresh, strict=True):
        pd.testing.assert_frame_equal(one, other)
    assert stored[1]["end_move_pct"].tolist()[:3] == [10, 10, 12]


def test_a_backfill_keeps_to_its_days(may, cli):
    store(may)
    enter(may, fill("2024-01-10", 10, 100), fill("2024-02-02", -10, 100))
    first, last = (pd.Timestamp(day, tz="UTC") for day in ("2024-02-01", "2024-02-29"))
    positions, decisions, trips = run_stages(cli, cli.now, first, last)
    assert (len(positions), set(decisions["kind"]), len(trips)) == (1, {"close"}, 0)
    assert len(results.decisions(may)) == 6


def test_an_outage_gives_no_result_and_the_next_review_does(cli, yahoo, tmp_path):
    cli.now, cli.offline = "2024-04-30T23:00Z", False
    cli.configure("[partitions]\ndaily_start = 2024-04-26\n[feeds]\nbackoff_seconds = 0")
    for symbol, steps in (("SPY", {}), ("ACME", {"2024-02-01": 110})):
        frame = bars(symbol, first="2023-11-01", steps=steps)
        yahoo.add(symbol, list(map(Bar, frame["date"].dt.date, frame["close"])))
    sheet = tmp_path / "fills.csv"
    sheet.write_text("date,symbol,side,quantity,price,setup\n2024-01-10,ACME,buy,10,100,<b>x</b>")
    yahoo.fail(503)
    said = cli("review", sheet)
    yahoo.recover()
    assert "None of your fills can be compared with the index yet." in said.stdout
    assert "Not up to date for ACME, SPY" in said.stderr
    assert [row["status"] for row in cli.json("trade", "decisions")] == ["pending"] * 2 + ["open"]
    assert "you are 100 USD ahead" in cli("review", sheet).stdout
    page = (cli.home / "report.html").read_text()
    assert "&lt;b&gt;x&lt;/b&gt;" in page


def test_the_demos_planted_habit_is_found(demo):
    card = {
        row["group"]: row["verdict"] for row in demo.cli.json("trade", "scorecard", "--by", "habit")
    }
    assert card["chased"] == "costing you"
    assert card["(no habit)"] == "too early to tell"
