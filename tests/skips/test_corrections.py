"""Doubtful prices, and final results that corrected prices contradict."""

from datetime import date

import pandas as pd
import pytest

from aftercast.engine.stages import BEGINNING
from aftercast.market import screening
from aftercast.store import changes
from tests.made_up import bars, store

LATER = "2024-03-04T23:00Z"


def add(cli, ticker="ACME", price=100, now="2024-02-01T22:30Z", code=0):
    words = ("--date", "2024-02-01", "--price", price, "--reason", "too late")
    return cli("skip", "add", ticker, *words, now=now, code=code)


def texts(cli, kind):
    return [alert["text"] for alert in cli.json("alerts") if alert["kind"] == kind]


def take(cli, frame, *flags, symbol="ACME", code=0):
    text = frame.to_csv(index=False)
    return cli("prices", "import", "-", "--symbol", symbol, *flags, input=text, code=code)


def paying(amount, day="2024-02-15", **shape):
    frame = bars(**shape)
    return frame.assign(dividend=(frame["date"] == day) * amount)


@pytest.mark.parametrize(
    ("price", "doubtful"), [(105, False), (105.1, True), (125, True), (95, False), (94.9, True)]
)
def test_a_price_over_five_percent_outside_the_bars_is_doubtful(home, graded, price, doubtful):
    store(home)
    result = graded(price=price)
    assert (result["status"], result["price_doubtful"]) == ("scored", doubtful)


def test_a_price_is_not_doubted_before_its_days_bar_is_in(home, graded):
    store(home)
    assert not graded(price=110, now="2024-02-01T15:00Z")["price_doubtful"]


def test_a_doubtful_price_counts_only_once_it_is_confirmed(cli, home):
    store(home, steps={"2024-02-15": 110})
    add(cli, price=90)
    assert "is doubtful" in cli("run", now="2024-02-01T23:00Z").stderr
    cli.now = LATER
    assert "skip confirm ACME-2024-02-01" in cli("run").stderr
    [result] = cli.json("counterfactuals")
    assert (result["outcome_class"], result["price_doubtful"]) == ("missed_extreme_winner", True)
    assert texts(cli, "counterfactual") == []
    assert "Missed winners: 0\n" in texts(cli, "digest")[0]
    assert "is doubtful" in cli("explain", "skip", "ACME").stdout

    cli("skip", "confirm", "ACME")
    confirmed = [result | {"price_doubtful": False, "detail": None}]
    assert cli.json("counterfactuals") == confirmed
    cli("run")
    assert cli.json("counterfactuals") == confirmed
    assert len(texts(cli, "counterfactual")) == 1
    assert "is doubtful" not in cli("explain", "skip", "ACME").stdout


@pytest.mark.parametrize("ticker", ["LTC", "$sui", "link"])
def test_a_ticker_that_could_be_a_coin_or_a_stock_is_refused(cli, ticker):
    assert "-USD for the coin, or" in add(cli, ticker, code=1).stderr


def test_a_listing_that_the_home_knows_needs_no_suffix(cli):
    add(cli, "LTC.US")
    assert "Already logged: LTC-2024-02-01" in add(cli, "LTC").stdout


@pytest.mark.parametrize(
    ("first", "second"),
    [(paying(35.0), paying(0.35)), (paying(0.0), paying(0.35)), (paying(0.36), paying(0.35))],
)
def test_a_dividend_that_mends_the_stored_one_is_taken(cli, first, second):
    take(cli, first)
    assert "1 replaced" in take(cli, second).stdout
    assert sum(bar["dividend"] for bar in cli.json("prices", "show", "ACME")) == 0.35


@pytest.mark.parametrize("second", [paying(3.0), paying(0.0), paying(1.0, "2024-02-16")])
def test_a_dividend_that_contradicts_a_sound_one_takes_replace(cli, second):
    take(cli, paying(1.0))
    assert "stored dividend" in take(cli, second, code=1).stderr
    take(cli, second, "--replace")
    assert [b["dividend"] for b in cli.json("prices", "show", "ACME")] == list(second["dividend"])


def test_a_correction_that_changes_a_final_grade_is_told_once_and_can_be_taken(cli):
    cli.now = LATER
    take(cli, paying(15.0, steps={"2024-02-15": 88}))
    take(cli, bars("OTHER"), symbol="OTHER")
    add(cli), add(cli, "OTHER")
    cli("run")
    before = cli.json("counterfactuals")

    said = take(cli, paying(0.15, steps={"2024-02-15": 88}), "--replace").stderr
    assert "1 final result would change" in said
    take(cli, paying(1.5, steps={"2024-02-15": 88}), "--replace")
    assert "+3.53% is -12.00% on today's prices (dodged_loss)" in cli("run").stderr
    assert "would change" not in cli("run", now="2024-03-05T23:00Z").stderr
    cli.now = "2024-03-05T23:00Z"
    assert len(texts(cli, "grade_revised")) == 1
    assert cli.json("counterfactuals") == before
    assert "skip rescore" in cli("counterfactuals").stderr
    assert "skip rescore" in cli("skip", "scorecard").stderr
    assert "1 skip would get another result" in (cli.home / "report.html").read_text()
    assert "-12.00% on today's prices" in cli("explain", "skip", "ACME").stderr
    [listed] = cli.json("skip", "revisions")
    assert list(listed) == ["skip_id", "outcome_class", "end_move_pct", "detail"]
    assert listed["skip_id"] == "ACME-2024-02-01"

    assert "is now dodged_loss" in cli("skip", "revisions", "--rescore", "--yes").stdout
    assert cli.json("skip", "revisions") == cli.json("verify") == []
    assert "would change" not in cli("counterfactuals").stderr


def test_a_corrected_benchmark_is_told_and_new_thresholds_are_not(cli):
    cli.now = LATER
    take(cli, bars(steps={"2024-02-15": 112}))
    take(cli, bars("SPY"), symbol="SPY")
    add(cli)
    cli("run")
    cli.configure("[skips.thresholds]\nlarge_pct = 15")
    assert "would change" not in cli("run").stderr
    said = take(cli, bars("SPY", steps={"2024-03-01": 104}), "--replace", symbol="SPY").stderr
    assert "excess move of +12.00% is +8.00%" in said


def test_a_feeds_revision_is_told(cli, yahoo):
    days = pd.bdate_range("2024-01-22", "2024-03-05").date
    closes = dict.fromkeys(days, 100)
    yahoo.add("ACME", closes)
    yahoo.as_of, cli.offline, cli.now = days[-2], False, LATER
    add(cli)
    cli("skip", "add", "ACME", "--price", 100, "--reason", "keeps the feed asked")
    cli("run")
    yahoo.add("ACME", closes | {date(2024, 3, 1): 112})
    yahoo.as_of = days[-1]
    assert "+0.00% is +12.00%" in cli("run", now="2024-03-05T23:00Z").stderr


def test_grades_that_were_made_without_a_check_are_told_after_an_upgrade(cli, home, monkeypatch):
    cli.now = LATER
    store(home, steps={"2024-02-15": 52})
    add(cli)
    with monkeypatch.context() as patch:
        patch.setattr(screening.suspects, "LOOSE_WHOLE_TOLERANCE", 0)
        cli("run")
    with home.ledger.write() as conn:
        changes.note(conn, changes.EVERYTHING, None, BEGINNING)
    assert "it would not be scored: ACME steps down 1.92×" in cli("run").stderr
    assert cli.json("counterfactuals")[0]["outcome_class"] == "dodged_disaster"
    assert "is now pending" in cli("skip", "revisions", "--rescore", "--yes").stdout
