"""From the command line, through Dagster and the real clients, to the stand-ins."""

import csv
from datetime import date, timedelta

import pytest

from tests.standins.tiingo import KEY, TiingoStandIn
from tests.standins.yahoo import CHART, Bar

# Few partitions keep the runs quick, and show that older records are graded all the same.
SETTINGS = "[feeds]\nbackoff_seconds = 0\ntimeout_seconds = 60\n[partitions]\ndaily_start = {}"
DAYS = [day for n in range(40) if (day := date(2024, 2, 20) + timedelta(n)).weekday() < 5]


@pytest.fixture
def yahoo(yahoo):
    for symbol in ("SPY", "ACME", "BOLT"):
        yahoo.add(symbol, climbing())
    return yahoo


@pytest.fixture
def run_on(cli, yahoo):
    """Runs on a day, with Yahoo as it was then."""
    cli.offline = False

    def run(day, at="23:00"):
        yahoo.as_of, cli.now = date.fromisoformat(day), f"{day}T{at}Z"
        cli.configure(SETTINGS.format(day))
        yahoo.requests.clear()
        return cli("run")

    return run


def climbing():
    """100 on 1 March 2024, and one more each calendar day."""
    return [Bar(day, 100.0 + (day - date(2024, 3, 1)).days) for day in DAYS]


def skip(cli, ticker, price=100, day="2024-03-01", window=7):
    cli("skip", "add", ticker, "--price", price, "--reason", "x", "--date", day, "--window", window)


def results(cli, *fields):
    rows = cli.json("counterfactuals")
    return {row["ticker"]: tuple(row[name] for name in fields) for row in rows}


def bars(cli, symbol, field="close"):
    return {row["date"]: row[field] for row in cli.json("prices", "show", symbol)}


def test_the_worked_case_matches_through_yahoo(cli, yahoo, run_on, market, cases):
    yahoo.serve(market / "daily")
    cli("skip", "import", cases / "skips/skips.csv", now="2022-12-30T23:00Z")
    run_on("2022-12-30")
    found = {(row["ticker"], row["skip_date"]): row for row in cli.json("counterfactuals")}
    expected = list(csv.DictReader((cases / "skips/expected.csv").read_text().splitlines()))
    assert len(found) == len(expected)
    for row in expected:
        result = found[row["ticker"], row["skip_date"]]
        for name in filter(row.get, row):
            is_number = isinstance(result[name], float)
            wanted = pytest.approx(float(row[name]), abs=1e-4) if is_number else row[name]
            assert (result[name] if is_number else str(result[name])) == wanted, (name, row)
    assert found["REL.L", "2022-06-01"]["currency"] == "GBp"


def test_a_split_after_the_bars_were_stored_changes_none_of_them(cli, yahoo, run_on, market):
    yahoo.serve(market / "daily")
    skip(cli, "AMZN", 2082, "2022-05-24", 30)
    run_on("2022-06-03")
    before = bars(cli, "AMZN")
    run_on("2022-06-23")
    assert before["2022-06-03"] == pytest.approx(2447)
    assert {day: bars(cli, "AMZN")[day] for day in ("2022-05-24", "2022-06-03")}.items() <= (
        before.items()
    )
    assert results(cli, "end_move_pct")["AMZN"] == pytest.approx([8.01153], abs=1e-4)


def test_a_split_later_than_a_pinned_clock_is_undone_too(cli, yahoo, market):
    yahoo.serve(market / "daily")
    cli.offline, cli.now = False, "2022-06-03T23:00Z"
    cli.configure(SETTINGS.format("2022-06-03"))
    skip(cli, "AMZN", 2082, "2022-05-24", 10)
    cli("run")
    assert results(cli, "end_price")["AMZN"] == pytest.approx([2447])


def test_bars_that_yahoo_restates_without_listing_the_split_are_not_spliced(cli, yahoo, run_on):
    skip(cli, "ACME", window=25)
    run_on("2024-03-15")
    yahoo.add("ACME", [Bar(bar.day, bar.close / 4) for bar in climbing()])
    run_on("2024-03-26")
    assert max(bars(cli, "ACME").values()) == 125 / 4
    assert results(cli, "status") == {"ACME": ("price_mismatch",)}


@pytest.mark.parametrize("at", ["17:00", "21:05"])
def test_an_unfinished_bar_is_never_scored(cli, yahoo, run_on, at):
    """In the session it is left out. Just after the close it may be stale, and is asked again."""
    skip(cli, "ACME")
    yahoo.unfinished = True
    run_on("2024-03-08", at)
    assert ("2024-03-08" in bars(cli, "ACME")) == (at > "21:00")
    yahoo.unfinished = False
    run_on("2024-03-08")
    assert results(cli, "status", "end_price") == {"ACME": ("scored", 107)}


def test_a_delisting_keeps_the_stored_bars_and_is_no_outage(cli, yahoo, run_on):
    skip(cli, "ACME")
    run_on("2024-03-05")
    yahoo.delist("ACME")
    assert "no prices for ACME" in run_on("2024-03-18").stderr
    assert results(cli, "status", "end_price") == {"ACME": ("incomplete", 104)}
    assert cli.json("status")["feeds"][0]["down_since"] is None


@pytest.mark.parametrize("status", [503, 429])
def test_an_outage_leaves_skips_pending_and_the_next_run_scores_them(cli, yahoo, run_on, status):
    skip(cli, "ACME")
    skip(cli, "BOLT")
    yahoo.fail(status)
    # Long past the week in which missing bars are waited for anyway.
    said = run_on("2024-03-25").output
    assert results(cli, "status") == {"ACME": ("pending",), "BOLT": ("pending",)}
    assert "2 pending" in said
    assert f"HTTP {status}" in said
    assert f"HTTP {status}" in cli("status").stdout
    yahoo.recover()
    run_on("2024-03-25")
    assert set(results(cli, "status", "end_price").values()) == {("scored", 107)}
    assert cli.json("status")["outstanding"] == []


def test_bad_symbols_never_fail_the_batch(cli, yahoo, run_on):
    odd = {"open": -1.0, "high": 0.001, "low": 1e300, "volume": -5, "dividend": -1.0}
    yahoo.add("ODD", [Bar(day, 100.0, **odd) for day in DAYS])
    yahoo.add("HUGE", [Bar(day, 1e300, split=1e300) for day in DAYS])
    yahoo.add("TINY", [Bar(day, 100.0, split=1e-40) for day in DAYS])
    yahoo.fail(500, match="/BOLT")
    for ticker in ("ACME", "BOLT", "NOPE", "ODD", "HUGE", "TINY"):
        skip(cli, ticker)
    run_on("2024-03-25")
    found = {ticker: status for ticker, (status,) in results(cli, "status").items()}
    assert (found.pop("ACME"), found.pop("NOPE")) == ("scored", "no_data")
    assert found == dict.fromkeys(["BOLT", "ODD", "HUGE", "TINY"], "pending")


def test_an_evening_run_asks_only_for_what_it_lacks(cli, yahoo, run_on):
    skip(cli, "ACME", window=25)
    skip(cli, "BOLT")
    run_on("2024-03-18")
    assert sorted(symbol for symbol, _ in yahoo.asked()) == ["ACME", "BOLT", "SPY"]
    run_on("2024-03-22")
    # BOLT is final. The others reach a week back over stored bars, and a day for time zones.
    assert sorted(yahoo.asked()) == [("ACME", date(2024, 3, 10)), ("SPY", date(2024, 3, 10))]
    assert yahoo.count(CHART) == 2
    run_on("2024-03-23")
    assert yahoo.count() == 0


def test_tiingo_stands_in_only_while_yahoo_is_down(cli, yahoo, run_on, monkeypatch):
    with TiingoStandIn() as tiingo:
        monkeypatch.setenv("AFTERCAST_TIINGO_URL", tiingo.url)
        monkeypatch.setenv("TIINGO_API_KEY", KEY)
        for symbol in ("ACME", "SPY"):
            tiingo.add(symbol, climbing())
        skip(cli, "ACME")
        skip(cli, "BOLT")
        run_on("2024-03-05")
        assert tiingo.count() == 0
        yahoo.fail(503)
        run_on("2024-03-25")
    # Tiingo not knowing BOLT says nothing about whether it has prices.
    assert results(cli, "status", "end_price") == {
        "ACME": ("scored", 107),
        "BOLT": ("pending", None),
    }
    sources = bars(cli, "ACME", "source")
    assert (sources["2024-03-05"], sources["2024-03-06"]) == ("yahoo", "tiingo")


def test_offline_asks_nothing(cli, yahoo):
    cli.now = "2024-03-25T23:00Z"
    cli.configure(SETTINGS.format("2024-03-25"))
    skip(cli, "ACME")
    cli("run")
    assert (yahoo.count(), results(cli, "status")) == (0, {"ACME": ("no_data",)})
