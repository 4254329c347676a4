import shutil
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import sqlalchemy as sa

from aftercast.skips.results import counterfactuals
from aftercast.skips.scorecard.kept_gains import read_gains
from aftercast.store.tables.skips import skip_gains
from tests.made_up import bars, store
from tests.promises import kept

SPY = {"2024-01-16": 101, "2024-01-18": 103}
# 2024-01-15 is a holiday in New York, and not in London.
EXPECTED = {
    "ACME": {"2024-01-11": 25, "2024-01-16": -1, "2024-01-17": 12.5, "2024-01-18": -2},
    "REL.L": {"2024-01-15": -4, "2024-01-16": 1, "2024-01-18": 2},
    "BTC-USD": {"2024-01-13": 7, "2024-01-16": -1, "2024-01-18": -2},
}


@pytest.fixture(scope="module")
def graded(new_cli):
    cli = new_cli(now="2024-03-01T23:00Z")
    cli.configure('[market.benchmarks]\nL = "SPY"\ncrypto = "SPY"\n')
    coin = pd.DataFrame({"date": pd.date_range("2024-01-01", "2024-02-20", unit="us")})
    coin["close"] = np.where(coin["date"] < "2024-01-13", 100.0, 107.0)
    with closing(cli.open()) as home:
        store(home, "SPY", steps=SPY)
        store(home, "ACME", steps={"2024-01-17": 55})
        store(home, "REL.L", steps={"2024-01-15": 104})
        store(home, "BTC-USD", frame=coin)
    cli("prices", "event", "add", "ACME", "2024-01-17", "--split", "2")
    for ticker, price, side in (
        ("ACME", 80, "long"),
        ("REL.L", 100, "short"),
        ("BTC-USD", 100, "long"),
    ):
        words = ("--date", "2024-01-10", "--price", price, "--side", side, "--window", 11)
        cli("skip", "add", ticker, *words, "--reason", "r")
    cli("run")
    return cli


@pytest.fixture
def own(graded, cli):
    shutil.copytree(graded.home, cli.home)
    cli.now = graded.now
    return cli


def gains_of(cli):
    with closing(cli.open()) as home:
        results = counterfactuals(home).dropna(subset="excess_move_pct").reset_index()
        gains = read_gains(home, results)
    found = {}
    for row in results.itertuples():
        values = gains.values[gains.position[row.Index] :][: gains.days[row.Index]]
        sign = -1 if row.side == "short" else 1
        assert values.sum() == pytest.approx(sign * row.excess_move_pct, abs=1e-4)
        days = pd.date_range(row.skip_date, row.expiry)[1:].strftime("%Y-%m-%d")
        steps = zip(days, values.astype(float).round(4).tolist(), strict=True)
        found[row.ticker] = {day: gain for day, gain in steps if gain}
    return found


def execute(cli, statement):
    with closing(cli.open()) as home, home.ledger.write() as conn:
        return conn.execute(statement).rowcount


def revise(cli, symbol, **shape):
    with closing(cli.open()) as home:
        assert not store(home, symbol, frame=bars(symbol, **shape), replace=True).refused


def test_gains_run_from_the_quoted_price_through_splits_holidays_and_weekends(graded):
    assert gains_of(graded) == EXPECTED


def test_revised_prices_change_no_kept_gain(own):
    revise(own, "SPY", steps={"2024-01-12": 90, "2024-01-18": 103})
    revise(own, "REL.L", steps={"2024-01-12": 120})
    own("run")
    assert gains_of(own) == EXPECTED


@pytest.mark.parametrize("content", [None, b"\0" * 44, b"short"])
def test_gains_that_are_missing_or_do_not_fit_their_result_are_worked_out(own, content):
    change = sa.update(skip_gains).values(gains=content) if content else sa.delete(skip_gains)
    assert execute(own, change) == 3
    assert gains_of(own) == EXPECTED


def test_a_benchmark_revised_before_the_gains_were_kept_moves_on_the_last_day(own):
    execute(own, sa.delete(skip_gains))
    revise(own, "SPY", steps={"2024-01-12": 90})
    assert gains_of(own)["BTC-USD"] == {"2024-01-13": 7, "2024-01-21": -3}


def test_a_rescored_skip_gets_new_gains(own):
    revise(own, "REL.L", steps={"2024-01-12": 104})
    own("skip", "rescore", "REL.L-2024-01-10", "--reason", "a corrected bar", "--yes")
    own("run")
    assert gains_of(own)["REL.L"] == {"2024-01-12": -4, "2024-01-16": 1, "2024-01-18": 2}


def test_results_of_format_1_have_their_gains_before_any_run(tmp_path):
    gains = gains_of(kept.unpacked(1, tmp_path / "home"))
    assert max(map(len, gains.values())) > 5
