"""Steps that share one journal, evening after evening, end as one run does."""

from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta

import dagster as dg
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from aftercast.clock import as_utc
from aftercast.engine.commit import run_stage
from aftercast.evidence.gains import daily_gains, gains_over
from aftercast.market.book import load_book
from aftercast.market.events import add_event
from aftercast.store import changes
from aftercast.trades import grading, journal, recompute
from aftercast.trades.journal import load_journal
from aftercast.trades.records import list_fills, void_fills
from aftercast.trades.results import COMPUTED_BY
from resources.store import Store
from tests.made_up import bars, store
from tests.trades.journals import enter, fill
from tests.trades.test_runs import UPDATES


def wandering(random, symbol, first="2022-01-03", **shape):
    frame = bars(symbol, first, "2024-04-30", **shape)
    close = (100 * np.exp(random.normal(0, 0.01, len(frame)).cumsum())).round(2)
    return frame.assign(open=close, high=close + 1, low=close - 1, close=close)


def test_evenings_equal_one_run_whatever_comes_between_their_steps(cli):
    random = np.random.default_rng(0)
    prices = {symbol: wandering(random, symbol) for symbol in ("SPY", "ACME", "BOLT")}
    # BOLT halves in a split that is not listed until later.
    prices["BOLT"].loc[200:, ["open", "high", "low", "close"]] /= 2

    def trade(home, count):
        for ticker in random.choice(["ACME", "BOLT"], count).tolist():
            bar = prices[ticker].iloc[random.integers(30, 560)]
            quantity, account = random.choice([10, 10, -10, -5]), str(random.integers(2))
            enter(home, fill(bar.date, float(quantity), bar.close, ticker=ticker, account=account))

    def revise(home):
        prices["ACME"].loc[100:130, ["open", "high", "low", "close"]] *= 1.03
        store(home, "ACME", prices["ACME"], replace=True)

    happenings = (
        lambda home: trade(home, 2),
        revise,
        lambda home: add_event(home, "BOLT", prices["BOLT"]["date"][200].date(), "split", 2),
        lambda home: void_fills(home, [list_fills(home)[0]["fill_id"]]),
    )
    reads = {}
    with closing(cli.open("2024-04-19T23:00Z")) as home:
        for symbol, frame in prices.items():
            store(home, symbol, frame)
        trade(home, 40)
    for number, happen in enumerate(happenings):
        day = as_utc(date(2024, 4, 22 + number))
        with closing(replace(cli.open(day + timedelta(hours=23)), run_reads=reads)) as home:
            load_journal(home, home.now())  # As an earlier step of the run would.
            happen(home)
            for stage, compute in UPDATES.items():
                run_stage(home, stage, day, day, lambda work, h=home, c=compute: c(h, work))
            with closing(replace(home, run_reads=None)) as alone:
                fresh = load_journal(alone, alone.now())
                for stage, compute in COMPUTED_BY.items():
                    rows = compute(alone, fresh).sort_values(list(stage.table.key))
                    stored = alone.warehouse.read(stage.table)
                    assert_frame_equal(stored, stage.table.conform(rows), check_exact=True)
    with closing(cli.open(day + timedelta(hours=23))) as home:
        assert recompute.recompute(home) == recompute.look_ahead(home, 1) == []


@pytest.fixture
def loads(monkeypatch, may):
    store(may)
    enter(may, fill("2024-01-10", 10, 100))
    seen, load = [], journal._load
    monkeypatch.setattr(journal, "_load", lambda home, now: seen.append(now) or load(home, now))
    return seen


def test_the_journal_is_loaded_again_only_when_it_may_differ(may, loads):
    def loads_after(seconds):
        now = may.now() + timedelta(seconds=seconds)
        with closing(replace(may, pinned=now, run_reads=reads)) as home:
            load_journal(home, now)
        return len(loads)

    reads = {}
    assert [loads_after(0), loads_after(59), loads_after(60)] == [1, 1, 2]
    with may.ledger.write() as conn:
        changes.note(conn, "theses", None, may.today())
    assert loads_after(60) == 2
    # Another run sees a new fill through, and prunes its note.
    enter(may, fill("2024-01-11", 10, 100))
    with may.ledger.write() as conn:
        changes.note(conn, "theses", None, may.today())
        conn.exec_driver_sql(f"DELETE FROM changes WHERE id < {changes.latest_id(conn)}")
    assert loads_after(60) == 3


def test_steps_share_the_journal_within_a_run_and_not_between_runs(may, loads):
    @dg.op
    def step(store: Store):
        with store.open() as home:
            grading.positions(home, load_journal(home, home.now()))

    @dg.job(resource_defs={"store": Store.of(may)})
    def job():
        step(), step()

    assert [job.execute_in_process().success and len(loads) for _ in range(2)] == [1, 2]


@pytest.mark.parametrize("horizon", [1, 30, 365])
def test_windows_of_one_length_gain_what_any_window_would(may, horizon):
    random, count = np.random.default_rng(horizon), 1200
    store(may, "ACME", wandering(random, "ACME", gaps=[("2022-06-01", "2022-07-20")]))
    store(may, "LATE", wandering(random, "LATE", "2022-09-01"))
    store(may, "QQQ", wandering(random, "QQQ", "2022-03-01"))
    add_event(may, "ACME", date(2022, 10, 3), "split", 1.25)
    book = load_book(may, range(1, 5), may.now())
    ids = {one.symbol: one.id for one in book.instruments.values()}
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(480, size=count), "D")
    windows = pd.DataFrame({"date": days, "expiry": days + pd.Timedelta(days=horizon)}).assign(
        instrument_id=random.choice([ids["ACME"], ids["LATE"]], count),
        benchmark_id=random.choice([ids["QQQ"], ids["QQQ"], -1], count),
        start_price=random.uniform(95, 105, count),
    )

    def close(owners, on):
        return book.adjusted("close", book.last_row(windows[owners], windows[on]))

    start = windows["start_price"] * book.factor_at(windows["instrument_id"], windows["date"])
    excess = close("instrument_id", "expiry") / start
    excess -= close("benchmark_id", "expiry") / close("benchmark_id", "date")
    # A third are too far from what the benchmark's bars now give.
    windows["excess_move_pct"] = 100 * excess.fillna(0) + random.choice([0, 0.5, 3], count)
    counts, sign = random.random(count) < 0.9, random.choice([1, -1], count)

    gains = gains_over(horizon, windows, counts, sign, book)
    found = gains.values[gains.position[counts, None] + np.arange(horizon)]
    expected = daily_gains(windows[counts], book, book).reshape(-1, horizon) * sign[counts, None]
    np.testing.assert_allclose(found, expected, atol=1e-4)
