"""The worked case on real prices, through the command line and a real Dagster run."""

from datetime import date

import pandas as pd
import pytest

from aftercast.breakers import results
from aftercast.breakers.evaluation.recompute import recompute
from aftercast.breakers.report.explain import explain_breaker
from tests.breakers.scenes import alerts

TICKERS = ("AMZN", "META", "XOM", "TSLA")


@pytest.fixture(scope="module")
def case(new_cli, cases, market):
    cli, folder = new_cli(now="2022-12-30T23:00Z"), cases / "breakers"
    # Older days are graded all the same: this only spares Dagster a year of bookkeeping.
    cli.configure("[partitions]\ndaily_start = 2022-12-26\n")
    cli("prices", "import", *(market / "daily" / f"{ticker}.csv" for ticker in TICKERS))
    portfolio, projections = folder / "target-portfolio.json", folder / "projections"
    cli("thesis", "import", portfolio, "--projections", projections, "--since", "2022-01-03")
    cli("run")
    return cli


def test_history_matches(case, cases):
    expected = pd.read_csv(cases / "breakers" / "expected.csv", dtype={"value": object})
    found = {(r["date"], r["ticker"], r["breaker_id"]): r for r in case.json("breaker", "history")}
    assert len(found) == len(expected)
    for row in expected.itertuples():
        got = found[row.date, row.ticker, row.breaker_id]
        assert (got["streak"], got["status"]) == (row.streak, row.status), row
        if pd.isna(row.value):
            assert got["value"] is None
        elif row.breaker_id == "trend":
            assert got["value"] == row.value
        else:
            assert got["value"] == pytest.approx(float(row.value), abs=1e-4), row


def test_only_breakers_that_are_still_triggered_are_news(case):
    triggered = {
        f"{row['ticker']} {row['breaker_id']}"
        for row in case.json("breaker", "list")
        if row["status"] == "TRIGGERED"
    }
    queued = [
        alert.text.split("\n")[0].split(" — ")[1] for alert in alerts(case.open(), None, "queued")
    ]
    assert sorted(queued) == sorted(triggered)
    assert len(triggered) == 7
    for alert in alerts(case.open(), None, "queued"):
        assert ("It has not cleared since." in alert.text) == (alert.key[-10:] < "2022-12-23")
    assert len(alerts(case.open(), state="muted")) > 20


def test_the_list_shows_streaks_stale_reviews_and_the_age_of_fair_values(case):
    rows = {(row["ticker"], row["id"]): row for row in case.json("breaker", "list")}
    assert rows["META", "trend"]["streak"] == 226
    assert rows["XOM", "overvalued"]["fair_value_age_days"] == 161
    assert (rows["XOM", "retention"]["stale"], rows["XOM", "pillar"]["stale"]) == (True, False)
    table = case("breaker", "list").stdout
    assert "226/5" in table and "STALE" in table and "fair value 161 days old" in table


def test_an_earlier_clock_sees_no_later_day(case):
    before_the_close = "2022-06-06T19:00Z"
    history = case.json("breaker", "history", "AMZN", "rsi-low", now=before_the_close)
    assert history[-1]["date"] == "2022-06-03"
    listed = case.json("breaker", "list", "AMZN", now=before_the_close)
    assert {row["date"] for row in listed if row["type"] == "auto"} == {"2022-06-03"}


@pytest.mark.parametrize(
    ("ticker", "name"),
    [("AMZN", "rsi-low"), ("AMZN", "overvalued"), ("AMZN", "momentum"), ("META", "pillar")],
)
def test_an_explanation_arrives_at_the_stored_value(case, ticker, name):
    home, day = case.open(), date(2022, 6, 8)
    stored = results.history(home, ticker, name, day).iloc[0]
    explained = explain_breaker(home, ticker, name, day)
    figure = f"{stored['value']:g}" if name == "pillar" else f"{stored['value']:.6f}"
    assert figure in explained.steps[-1]
    assert explained.decision.startswith(stored["status"])
    assert explained.bars[-1]["date"] == day
    assert any("divided by 20" in line for line in explained.adjustments) == (ticker == "AMZN")


def test_explanations_of_a_trend_an_unknown_day_and_a_review(case):
    home = case.open()
    assert "not above" in explain_breaker(home, "META", "trend").steps[0]
    assert "no fair value" in explain_breaker(home, "XOM", "overvalued", date(2022, 1, 4)).steps[0]
    assert explain_breaker(home, "XOM", "retention").decision == "OK: as user set it on 2022-01-03."


def test_what_is_stored_survives_recomputing(case):
    assert recompute(case.open()) == []
