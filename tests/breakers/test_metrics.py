"""What makes a metric unknown, and how fair values and scores count. Prices are simulated."""

from datetime import date

import pandas as pd
import pytest

from aftercast.breakers import results
from aftercast.breakers.records.theses import close_thesis, set_thesis
from aftercast.market.coverage import Coverage
from aftercast.store.ledger import upsert
from aftercast.store.tables.market import coverage
from tests.breakers import plain
from tests.breakers.scenes import START, add, advance, alerts, store, walk

NOW = "2024-03-28T22:30Z"


def metrics(home, ticker="ACME"):
    advance(home)
    return results.holding_metrics(home, ticker).set_index("date")


def test_a_metric_that_spans_a_suspect_step_is_unknown_until_it_is_explained(cli):
    cli.now = NOW
    home, closes = cli.open(), walk("ACME", 1)
    closes["2024-01-10":] *= closes["2024-01-09"] / closes["2024-01-10"] / 3
    store(home, ACME=closes)
    set_thesis(home, "ACME", fair_value=90, on=START)
    set_thesis(home, "ACME", fair_value=30, on=date(2024, 3, 1))
    add(home, "ACME", "rsi < 30")
    rows = metrics(home)
    assert rows.loc["2024-01-09", ["rsi", "trend_state", "fair_value_gap_pct"]].notna().all()
    assert rows.loc["2024-01-10":, ["rsi", "trend_state", "conviction_score"]].isna().all(axis=None)
    assert "steps down 3× on 2024-01-10" in rows["rsi_unknown_why"].iloc[-1]
    # Momentum ends 21 bars back, and a fair value set after the step does not span it.
    assert rows.loc["2024-01-10":, "momentum_percentile"].notna().sum() == 21
    assert rows.loc["2024-01-10":, "fair_value_gap_pct"].first_valid_index().month == 3
    assert alerts(home, "breaker_triggered") == []
    assert len(alerts(home, "breaker_unknown")) == 1

    cli("prices", "event", "add", "ACME", "2024-01-10", "--split", "3")
    rows = metrics(home)
    assert rows[["rsi", "trend_state", "momentum_percentile"]].notna().all(axis=None)
    assert rows.loc["2024-01-10", "fair_value"] == 30


def test_the_rsi_starts_again_after_a_suspect_step(cli):
    home, closes = cli.open(NOW), walk("ACME", 1)
    closes["2023-02-01":] *= 100
    store(home, ACME=closes)
    set_thesis(home, "ACME", on=START)
    rsi, clean = metrics(home)["rsi"], closes["2023-02-01":"2024-03-28"]
    assert rsi.first_valid_index() == clean.index[250]
    assert rsi.iloc[-1] == round(plain.rsi(clean.tolist())[-1], 6)


def test_a_young_listing_says_how_many_bars_it_needs(cli):
    home = cli.open(NOW)
    store(home, ACME=walk("ACME", 1, first=date(2023, 12, 1)))
    set_thesis(home, "ACME", on=START)
    last = metrics(home).iloc[-1]
    assert pd.notna(last["rsi"])
    assert last["trend_state_unknown_why"] == "it needs 220 bars of prices"
    assert last["momentum_percentile_unknown_why"] == "it needs 378 bars of prices"
    assert last["pillar_avg_score_unknown_why"] == "the holding is in no pillar"


def test_history_that_no_source_has_answered_for_is_not_taken_as_absent(cli):
    store(cli.open(NOW), ACME=walk("ACME", 1, first=date(2022, 1, 3)))
    set_thesis(cli.open(NOW), "ACME", on=START)
    cli.offline = False
    home = cli.open(NOW)

    def answered(first, state, problem):
        known = Coverage(1, first, date(2024, 3, 28), state, problem, home.now())
        with home.ledger.write() as conn:
            upsert(conn, coverage, **vars(known))
        update, _ = advance(home, fetch=False)
        return results.holding_metrics(home).iloc[0], update.waiting

    row, waiting = answered(date(2022, 1, 3), "down", "Yahoo is down")
    assert row["momentum_percentile_unknown_why"] == "earlier prices are missing: Yahoo is down"
    assert pd.notna(row["rsi"]) and "ACME (Yahoo is down)" in waiting
    row, waiting = answered(date(2019, 1, 1), "ok", None)
    assert pd.notna(row["momentum_percentile"]) and waiting is None


def test_a_fair_value_counts_from_the_first_close_after_it_is_known(cli):
    store(cli.open(), ACME=walk("ACME", 1))
    set_thesis(cli.open("2024-01-08T20:59Z"), "ACME", fair_value=50)
    set_thesis(cli.open("2024-01-09T21:01Z"), "ACME", fair_value=70)
    assert metrics(cli.open(NOW))["fair_value"].tolist()[:3] == [50, 50, 70]


def test_a_fair_value_older_than_the_warm_up_is_restated_for_splits_since(cli):
    cli.now = NOW
    home, closes = cli.open(), walk("ACME", 1, first=date(2015, 1, 2))
    closes["2016-03-01":] /= 4
    store(home, ACME=closes)
    cli("prices", "event", "add", "ACME", "2016-03-01", "--split", "4")
    set_thesis(home, "ACME", on=START)
    set_thesis(home, "ACME", fair_value=200, on=date(2015, 6, 1))
    assert set(metrics(home)["fair_value"]) == {50}


def test_who_counts_in_a_pillar(cli):
    home = cli.open(NOW)
    store(home, ACME=walk("ACME", 1), STALE=walk("STALE", 2, last=date(2024, 1, 10)))
    for ticker, score in (("ACME", 6), ("STALE", None), ("UNPRICED", 2)):
        set_thesis(home, ticker, pillar="core", score=score, on=START)
    set_thesis(home, "ACME", score="auto", on=date(2024, 3, 1))
    set_thesis(home, "ACME", score=5.5, on=date(2024, 2, 1))  # Entered later, but dated earlier.
    close_thesis(home, "UNPRICED", date(2024, 2, 14))
    rows = metrics(home)
    stale = results.holding_metrics(home, "STALE")["conviction_score"].dropna().iloc[-1]
    pillar = rows["pillar_avg_score"]
    assert pillar["2024-01-17"] == pytest.approx((6 + 2 + stale) / 3)
    assert pillar[["2024-01-18", "2024-02-14", "2024-02-15"]].tolist() == [4, 3.75, 5.5]
    assert (pillar["2024-03-01":] == rows["conviction_score"]["2024-03-01":]).all()
    assert rows["conviction_score"]["2024-03-01":].ne(5.5).all()


def test_prices_that_stop_raise_one_alert_on_the_fifth_trading_day(cli):
    store(cli.open(), ACME=walk("ACME", 1, last=date(2024, 1, 10)))
    add(cli.open("2024-01-02T12:00Z"), "ACME", "rsi < 30")
    raised = []
    for day in (17, 18, 19):
        home = cli.open(f"2024-01-{day}T22:30Z")
        advance(home)
        raised.append(len(alerts(home, "breaker_unknown", "queued")))
    assert raised == [0, 1, 1]
