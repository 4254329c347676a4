"""Broken prices give a skip no final grade, or the right one."""

import numpy as np
import pandas as pd
import pytest

from aftercast.skips.grading import grade
from aftercast.skips.selection import read_live
from tests.made_up import bars, store

LATE = "2026-03-01T12:00Z"


def graded_home(cli, prices, skips):
    cli("prices", "import", prices, code=None)
    cli("skip", "import", skips, code=None)
    home = cli.open()
    with home.ledger.read() as conn:
        return grade(home, read_live(conn), home.now())[0].set_index("skip_id")


def test_no_real_broken_file_gives_a_wrong_final_grade(new_cli, market):
    broken, fixed = (
        graded_home(new_cli(now=LATE), market / "faulty" / name, market / "faulty/skips.csv")
        for name in ("broken", "fixed")
    )
    assert (fixed["status"] == "scored").sum() >= 3200
    scored = broken[broken["status"] == "scored"]
    assert len(scored) > 3000
    assert scored["outcome_class"].equals(fixed["outcome_class"][scored.index])
    assert (scored["end_move_pct"] - fixed["end_move_pct"]).abs().max() <= 0.1
    assert broken.loc[~broken["status"].isin(["scored", "open"]), "detail"].notna().all()


@pytest.mark.parametrize(
    ("case", "status", "said"),
    [
        ("frozen-feed", "no_data", "without a trade"),
        ("negative-price", "pending", "2020-04-20 was rejected (close is not above zero)"),
        ("bad-high-low", "pending", "like a bad print"),
        ("unlisted-ratio", "pending", "like a split that is not listed"),
    ],
)
def test_a_worked_fault_is_not_scored(cli, cases, case, status, said):
    cli.now, folder = LATE, cases / "faults" / case
    results = graded_home(cli, folder / "prices", folder / "skips.csv")
    assert set(results["status"]) == {status}
    assert results["detail"].str.contains(said, regex=False).all()


def take(cli, rows, header="Date,Close", code=None):
    text = "\n".join([header, *rows, ""])
    return cli("prices", "import", "-", "--symbol", "ACME", input=text, code=code)


@pytest.mark.parametrize(
    "row",
    [
        "2024-02-05,-37.6",
        "2024-02-05,0",
        "2024-02-05,#REF!",
        "2024-02-05,112\n2024-02-05,90",
        "2024-02-35,112",
        "2024-02-05,112,extra,cells",
    ],
)
def test_a_rejected_last_day_waits_for_its_row(cli, graded, row):
    take(cli, ["2024-02-01,100", "2024-02-02,100", row, "2024-02-06,112", "2024-02-07,112"], code=1)
    waiting = graded(window=4)
    assert waiting["status"] == "pending"
    assert "row for 2024-02-05 was rejected" in waiting["detail"]
    assert graded(day="2024-02-02", window=5)["end_move_pct"] == 12
    take(cli, ["2024-02-05,112"])
    assert graded(window=4)["end_move_pct"] == 12


def test_a_day_is_remembered_as_rejected_though_its_file_had_no_other(cli, graded):
    take(cli, ["2024-02-01,100", "2024-02-02,100", "2024-02-06,112"])
    take(cli, ["2024-02-05,-37.6"], code=1)
    assert graded(window=4)["status"] == "pending"


def test_a_rejected_row_on_a_holiday_holds_nothing(cli, graded):
    take(cli, ["2024-02-15,100", "2024-02-16,112", "2024-02-19,0", "2024-02-20,90"], code=1)
    assert graded(day="2024-02-15", window=4)["end_move_pct"] == 12


def test_a_feeds_negative_close_waits_too(cli, yahoo):
    days = pd.bdate_range("2024-02-01", "2024-02-07").date
    yahoo.add("CL=F", dict(zip(days, [20, 18, -37.6, 10, 13], strict=True)))
    yahoo.as_of, cli.offline, cli.now = days[-1], False, "2024-03-01T23:00Z"
    cli("skip", "add", "CL=F", "--date", days[0], "--price", 20, "--window", 4, "--reason", "late")
    cli("run")
    assert "was rejected" in cli.json("counterfactuals")[0]["detail"]


@pytest.mark.parametrize(
    "rows",
    [
        ["2024-02-05,112,112,5000,0", "2024-02-05,112,112,4990,0"],
        ["2024-02-05,112,112,5000,0", "2024-02-05,112.0000001,111,5000,0.5"],
        ["2024-02-05,112,-3,5000,0"],
        ["2024-02-05,112,-inf,5000,0"],
        ["2024-02-05,112,112,-5000,0"],
    ],
)
def test_a_fault_beside_the_prices_costs_no_bar(cli, graded, rows):
    sound = ["2024-02-01,100,100,900,0", "2024-02-02,100,100,900,0"]
    take(cli, [*sound, *rows], "Date,Close,Adj Close,Volume,Dividends", code=0)
    assert graded(window=4)["end_move_pct"] == 12


def test_a_bar_in_the_old_unit_vouches_for_no_price(home, graded):
    store(home, steps={"2024-02-01": 1})
    assert graded()["status"] == "price_mismatch"


def test_a_window_that_ends_before_its_payout_is_listed_waits(home, graded):
    frame = bars(steps={"2024-03-01": 85})
    store(home, frame=frame.assign(dividend=(frame["date"] == "2024-03-05") * 15.0))
    assert graded()["status"] == "pending"


def halted(home, *spans, volume=900):
    """Store bars that rise a little each day, except that nothing trades in the spans."""
    frame = bars()
    quiet = np.any([frame["date"].between(*span) for span in spans], axis=0)
    close = 100 + 0.01 * np.cumsum(~quiet)
    prices = dict.fromkeys(("open", "high", "low", "close"), close)
    store(home, frame=frame.assign(**prices, volume=np.where(quiet, 0, volume)))


@pytest.mark.parametrize(
    ("spans", "status"),
    [
        ([("2024-02-02", "2024-03-08")], "no_data"),
        ([("2024-02-20", "2024-03-08")], "incomplete"),
        ([("2024-02-05", "2024-02-09")], "incomplete"),
        ([("2024-02-29", "2024-04-30")], "incomplete"),
        ([("2024-02-05", "2024-02-08")], "scored"),
        ([("2024-02-29", "2024-03-04")], "scored"),
        ([("2024-02-05", "2024-02-12"), ("2024-02-21", "2024-02-22")], "incomplete"),
        ([("2024-02-05", "2024-02-12"), ("2024-02-21",) * 2, ("2024-02-26",) * 2], "scored"),
    ],
)
def test_days_without_a_trade_count_as_missing(home, graded, spans, status):
    halted(home, *spans)
    assert graded()["status"] == status


def test_a_last_day_without_a_trade_is_waited_for_a_week(home, graded):
    halted(home, ("2024-03-01", "2024-03-01"))
    assert graded(now="2024-03-06T23:00Z")["status"] == "pending"


def test_a_week_old_close_is_not_that_days(home, graded):
    halted(home, ("2024-01-22", "2024-02-01"))
    assert "without a trade" in graded(price_basis="close")["detail"]


def test_a_fund_that_never_has_volume_is_scored(home, graded):
    halted(home, ("2024-02-02", "2024-03-08"), volume=0)
    assert graded()["outcome_class"] == "validated_skip"


@pytest.mark.parametrize(
    ("ticker", "price", "looks"),
    [
        ("ACME", 400, "a split of 4"),
        ("ACME", 7_750_000, "another company or listing"),
        ("SUI-USD", 400, "another instrument than SUI-USD"),
        ("BTC.US", 60_000, "the coin is BTC-USD"),
    ],
)
def test_a_price_that_does_not_fit_is_called_what_it_could_be(home, graded, ticker, price, looks):
    store(home, ticker.removesuffix(".US"))
    assert looks in graded(ticker, price=price)["detail"]
