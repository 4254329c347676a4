"""Positions, decisions, round trips and habits, on prices whose results can be seen by eye."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from aftercast.market.calendars import as_days
from aftercast.positions import average_costs
from aftercast.trades import queries, results
from aftercast.trades.journal import load_journal
from aftercast.trades.needs import price_needs
from aftercast.trades.report.review import read_review
from aftercast.trades.report.sentences import five_sentences
from aftercast.trades.rules.same_money import gains_by_day
from aftercast.trades.summary import valued_fills
from benchmarks import homes, workload
from tests.made_up import bars, store
from tests.trades import plain
from tests.trades.journals import decisions, enter, fill, total, trips


def test_the_rules_equal_a_plain_loop_on_generated_fills(tmp_path):
    size = replace(workload.QUICK, years=1.6, symbols=11, holdings=11, coins=0)
    fills = workload.fills(size)
    prices = {t: workload.daily_bars(size, n).iloc[:-1] for n, t in enumerate(size.tickers)}
    index = workload.index_bars(size).iloc[:-1].assign(dividend=0.0, split=1.0)
    homes.enter_prices(tmp_path / "home", size)
    with homes.opened(tmp_path / "home", workload.BACKFILLED) as home:
        enter(home, *fills.to_dict("records"))
        ours = results.decisions(home), results.round_trips(home), queries.summary(home).rows
        journal = load_journal(home, home.now())
        valued = valued_fills(home, journal)
    plain.assert_same(ours, plain.grade(fills, prices, index))
    assert ours[0]["habits"].str.split().explode().nunique() == 6
    gain, index_gain = gains_by_day(valued, as_days(index["date"]), journal.growth)
    assert (gain[-1], index_gain[-1]) == approx(tuple(ours[2].loc[0, ["gain", "index_gain"]]))


@pytest.mark.parametrize("ratio", [4, 0.1, 1.5])
def test_a_split_inside_a_position_changes_no_money_figure(new_cli, ratio):
    def figures(split):
        home = new_cli(now="2024-04-30T23:00Z").open()
        steps = {"2024-01-22": 108, "2024-02-26": 96, "2024-03-18": 117}
        store(home, "SPY", steps={"2024-02-07": 103})
        store(home, "OTHER", steps={"2024-03-01": 90})
        frame = bars(steps=steps)
        frame["dividend"] = np.where(frame["date"] == "2024-03-01", 2.0, 0)
        frame["split"] = np.where(frame["date"] == "2024-02-15", split, 1)
        names = ["open", "high", "low", "close", "dividend"]
        frame[names] = frame[names].div(frame["split"].cumprod(), axis=0)
        store(home, frame=frame)
        enter(
            home,
            fill("2024-01-10", 10, 100, ticker="OTHER"),
            fill("2024-01-10", 60, 100, fees=1, stop=90),
            fill("2024-02-27", 40 * split, 96 / split, fees=1),
            fill("2024-03-20", -100 * split, 117 / split, fees=1),
            fill("2024-03-25", 10 * split, 117 / split),
        )
        graded = results.decisions(home).drop(columns=["quantity", "price"])
        return graded, results.round_trips(home), queries.summary(home).rows

    for split, whole in zip(figures(ratio), figures(1), strict=True):
        pd.testing.assert_frame_equal(split, whole, atol=1e-5)
    assert whole["versus_index"][0] == approx(-100 + 1857 + 200 - 0.03 * 7001)


def test_a_sale_beyond_the_position_is_graded_and_in_no_round_trip(may):
    store(may, steps={"2024-02-01": 110, "2024-02-20": 99})
    enter(may, fill("2024-01-10", 10, 100), fill("2024-02-02", -25, 110, fees=5))
    enter(may, fill("2024-02-05", -5, 110))
    made = decisions(may)
    assert [(d.kind, d.before_history) for d in made] == [
        *(("open", False), ("close", True), ("trim", True))
    ]
    assert (made[1].edge_pct, made[1].value_added) == (10, 275)
    [trip] = trips(may)
    assert (trip.side, trip.cost, trip.pnl) == ("long", 1000, 98)
    assert "`aftercast trade opening`" in queries.summary(may).cautions[0]


def test_an_opening_position_completes_the_round_trip_and_is_no_trading(may):
    store(may, steps={"2024-02-01": 110, "2024-02-20": 99})
    enter(may, fill("2024-02-02", -10, 110))
    before = total(may).versus_index
    enter(may, fill("2024-02-02", 10, 40, nature="opening"))
    [sale], [trip] = decisions(may), trips(may)
    assert (sale.kind, sale.habits, sale.before_history) == ("close", "sold_a_winner", False)
    assert (trip.pnl, total(may).versus_index) == (700, before)


def test_a_short_gains_when_the_stock_falls_and_pays_its_dividends(may):
    frame = bars(steps={"2024-01-15": 104, "2024-01-22": 88, "2024-02-01": 90})
    store(may, frame=frame.assign(dividend=(frame["date"] == "2024-01-25") * 1.0))
    enter(may, fill("2024-01-10", -10, 100, short=True, stop=105), fill("2024-02-02", 15, 90))
    short, long = trips(may)
    assert (short.side, short.pnl, short.dividends, short.r_multiple) == ("short", 100, -10, 2)
    assert (short.mfe_pct, short.mae_pct) == (12, -4)
    assert (long.side, long.cost, pd.isna(long.closed)) == ("long", 450, True)
    assert [(d.kind, d.edge_pct) for d in decisions(may)] == [("open", 10), ("close", 0)]


def test_a_day_of_trading_is_two_decisions_and_as_many_round_trips_as_were_made(may):
    store(may)
    moves = ((10, 99, "10:00"), (-10, 101, "10:30"), (30, 103, "11:00"), (-30, 102, "12:00"))
    enter(may, *(fill("2024-01-10", q, p, time=t) for q, p, t in moves))
    assert [(d.kind, d.quantity, d.price) for d in decisions(may)] == [
        *(("open", 40, 102), ("close", 40, 101.75))
    ]
    assert [(trip.number, trip.pnl) for trip in trips(may)] == [(1, 20), (2, -30)]


def test_a_reinvestment_moves_the_average_cost_and_is_no_decision(may):
    frame = bars(steps={"2024-03-01": 50})
    store(may, frame=frame.assign(split=np.where(frame["date"] == "2024-03-01", 2, 1)))
    enter(
        may, fill("2024-01-10", 9, 100, fees=10), fill("2024-02-01", 1, 100, nature="reinvestment")
    )
    enter(may, fill("2024-03-04", 20, 49.5, account="other"))
    assert len(decisions(may)) == 2
    assert results.positions(may)["average_cost"].tolist() == approx([910 / 9, 101, 49.5])


def test_other_graders_get_the_average_cost_in_the_days_shares(may, cli, few_partitions):
    frame = bars(steps={"2024-03-01": 50})
    store(may, frame=frame.assign(split=np.where(frame["date"] == "2024-03-01", 2, 1)))
    enter(may, fill("2024-01-10", 10, 100, fees=10), fill("2024-03-04", 20, 49.5, account="other"))
    cli("thesis", "set", "ACME", "--fair-value", "60", "--date", "2024-03-05")
    cli("breaker", "add", "ACME", "--id", "rsi", "--metric", "rsi", "--operator", "<",
        "--threshold", "30", "--since", "2024-03-05")  # fmt: skip
    cli("run")
    [own] = results.positions(may)["instrument_id"].unique().tolist()
    days = (pd.Timestamp(day).date() for day in ("2024-01-09", "2024-02-29", "2024-03-01"))
    assert [average_costs(may, [own], day) for day in days] == [{}, {own: 101}, {own: 50.5}]
    record = cli.json("explain", "breaker", "ACME", "rsi")
    assert [row["value"] for row in record if row["field"] == "average_cost"] == [50]


def test_a_sale_is_compared_only_with_longs_that_were_left_alone_and_have_prices(may):
    for symbol, end in (("ACME", 105), ("KEPT", 110), ("ADDED", 120), ("ELSE", 130)):
        store(may, symbol, steps={"2024-02-20": end})
    store(may, "GONE", last="2024-02-09")
    enter(may, *(fill("2024-01-10", 10, 100, ticker=t) for t in ("ACME", "KEPT", "ADDED", "GONE")))
    enter(may, fill("2024-01-10", 10, 100, ticker="ELSE", account="other"))
    enter(may, fill("2024-02-01", -5, 100), fill("2024-02-01", 5, 100, ticker="ADDED"))
    assert [d.versus_kept_pct for d in decisions(may) if d.side == "sell"] == [5]


def test_pounds_become_pence_and_other_currencies_take_the_days_rate(may):
    store(may, "ACME.L", price=250, steps={"2024-02-01": 275})
    store(may, "^FTSE")
    store(may, "GBPUSD=X", price=1.25, steps={"2024-03-01": 1.3})
    london = {"ticker": "ACME.L", "fees": 2.5, "fees_currency": "USD"}
    enter(may, fill("2024-01-10", 100, 2.5, currency="GBP", **london))
    enter(may, fill("2024-02-02", -100, 3.4375, currency="USD", **london))
    assert [(d.price, d.currency, d.status) for d in decisions(may)] == [
        *((approx(250), "GBp", "scored"), (approx(275), "GBp", "scored"))
    ]
    assert trips(may)[0].pnl == approx(2500 - 400)
    assert total(may).versus_index == approx(21 * 1.3)
    assert "^FTSE pays no dividends" in queries.summary(may).cautions[0]


@pytest.mark.parametrize(
    ("shape", "sale", "status", "cause"),
    [
        ({}, {"price": 1.0}, "price_mismatch", "does not fit the close"),
        ({}, {"currency": "EUR"}, "pending", "no exchange rate from EUR to USD"),
        ({"steps": {"2024-03-01": 50}}, {}, "pending", "suspect step"),
        ({"gaps": [("2024-01-25", "2024-02-15")]}, {"price": None}, "no_data", "no sound close"),
    ],
)
def test_a_position_with_an_unusable_price_is_left_out_whole(may, shape, sale, status, cause):
    store(may, **shape)
    store(may, "SOUND", steps={"2024-02-01": 110})
    enter(may, fill("2024-01-10", 10, 100, ticker="SOUND"), fill("2024-01-10", 10, 100))
    enter(may, fill("2024-02-02", -5, 100) | sale)
    answer = queries.summary(may)
    assert answer.rows.loc[0, ["fills", "left_out", "versus_index"]].tolist() == [3, 2, 100]
    assert cause in answer.cautions[-1]
    assert "leave out 2 fills in ACME" in answer.cautions[-1]
    assert (decisions(may)[-1].status, math.isnan(decisions(may)[-1].edge_pct)) == (status, True)
    assert math.isnan(trips(may)[0].pnl)
    assert trips(may)[0].detail


def test_a_stock_that_stops_trading_is_compared_up_to_its_last_close(may):
    store(may, "SPY", first="2023-11-01", steps={"2024-04-01": 120}, replace=True)
    store(may, last="2024-02-29", steps={"2024-02-01": 110})
    enter(may, fill("2024-01-10", 10, 100))
    answer = queries.summary(may)
    assert answer.rows["versus_index"][0] == 100
    assert "ACME stop early" in answer.cautions[0]
    assert (trips(may)[0].pnl, trips(may)[0].valued_on) == (100, pd.Timestamp("2024-02-29"))


def test_without_any_prices_closed_trips_have_their_result_and_nothing_else_has_one(home):
    enter(home, fill("2024-01-10", 10, 100), fill("2024-02-02", -10, 110), fill("2024-03-01", 1, 9))
    closed, still_open = trips(home)
    assert (closed.pnl, math.isnan(closed.mfe_pct), math.isnan(still_open.pnl)) == (100, True, True)
    assert {d.status for d in decisions(home)} == {"no_data"}
    assert math.isnan(total(home).versus_index)


def test_a_years_trading_ends_at_its_last_close(may):
    store(may, first="2023-11-01", steps={"2023-12-15": 110, "2024-02-01": 130})
    enter(may, fill("2023-11-10", 10, 100), fill("2024-01-10", -10, 110))
    by_year = queries.summary(may, "year").rows
    assert by_year[["group", "versus_index"]].to_numpy().tolist() == [["2023", 100], ["2024", -200]]
    assert total(may).versus_index == 100


def test_a_doubtful_price_is_scored_and_in_no_average(may):
    store(may)
    enter(may, fill("2024-01-10", 10, 90), fill("2024-01-11", 10, 99))
    assert [(d.status, d.price_doubtful) for d in decisions(may)] == [
        *(("scored", True), ("scored", False))
    ]
    answer = queries.scorecard(may, "all", 30, queries.Filter())
    assert answer.rows.loc[0, ["scored", "mean_edge_pct"]].tolist() == [1, approx(100 / 99)]
    assert "far outside" in answer.cautions[0]


def test_an_earlier_clock_sees_no_later_fill_or_price(may, cli):
    store(may, steps={"2024-02-01": 110, "2024-03-01": 150})
    enter(may, fill("2024-01-10", 10, 100), fill("2024-03-05", -10, 150))
    then = cli.open("2024-02-05T23:00Z")
    assert [d.status for d in decisions(then)] == ["open"]
    assert (trips(then)[0].pnl, trips(then)[0].mfe_pct, total(then).versus_index) == (100, 10, 100)


@pytest.mark.parametrize("later", [{"last": "2024-02-29"}, {"steps": {"2024-03-01": 40}}])
def test_the_buyings_part_rests_on_no_stale_or_suspect_price(may, later):
    store(may, "SPY", first="2023-11-01", steps={"2024-04-01": 120}, replace=True)
    steps = {"2024-02-01": 110, "2024-02-15": 120} | later.get("steps", {})
    store(may, **later | {"steps": steps})
    enter(may, fill("2024-01-10", 10, 100), fill("2024-02-02", -10, 110))
    row = total(may)
    assert (row.from_buying, row.from_selling, row.versus_index) == approx((240, -120, 120))
    assert "move with the index from there" in queries.summary(may).cautions[0]


def test_a_takeover_booked_after_the_last_close_counts_at_its_price(may):
    store(may, last="2024-02-29", steps={"2024-02-01": 90})
    enter(may, fill("2024-01-10", 10, 100), fill("2024-03-15", -10, 120))
    assert (total(may).left_out, total(may).versus_index) == (0, approx(200))


def test_a_benchmark_without_prices_is_named_as_the_cause(may):
    store(may, "ACME.DE")
    enter(may, fill("2024-01-10", 10, 100, ticker="ACME.DE"))
    assert "there are no prices for ^GDAXI" in queries.summary(may).cautions[0]


def test_a_round_trip_that_may_span_an_unlisted_split_has_no_result(may):
    store(may, steps={"2024-02-01": 25})
    enter(may, fill("2024-01-10", 10, 100), fill("2024-02-02", -10, 25))
    enter(
        may, fill("2024-01-10", 10, 100, ticker="GONE"), fill("2024-02-02", -40, 25, ticker="GONE")
    )
    assert [math.isnan(trip.pnl) for trip in trips(may)] == [True, True]


def test_gains_taken_leave_out_stocks_whose_paper_gains_cannot_be_seen(may):
    for symbol in ("ACME", "KEPT"):
        store(may, symbol, steps={"2024-02-01": 110})
    enter(may, *(fill("2024-01-10", 10, 100, ticker=name) for name in ("ACME", "KEPT", "GONE")))
    enter(may, fill("2024-02-02", -5, 110, ticker="GONE"), fill("2024-02-05", -5, 110))
    assert (total(may).realised_gains, total(may).paper_gains) == (1, 1)


def test_a_later_fill_in_another_currency_changes_no_earlier_habit(may):
    days = pd.bdate_range("2024-01-10", periods=21)
    enter(may, *(fill(day, 5 if day == days[-1] else 1, 9, ticker="ACME.DE") for day in days))
    enter(may, fill("2024-04-02", 1, 9))
    assert [d.date for d in decisions(may) if d.habits == "oversized"] == [days[-1]]


@pytest.mark.parametrize(
    ("bought_at", "sold_at", "told"),
    [
        (80, 90, "so the buying earned the lead"),
        (105, 110, "so the selling earned the lead"),
        (95, 90, "so the selling did the damage"),
        (110, 98, "so the buying did more of the damage"),
        (105, 90, "though in the 30 days after each decision it was the buying that lost more"),
        (80, 80.5, "so the two nearly cancel"),
    ],
)
def test_the_damage_is_named_only_where_there_is_some(may, bought_at, sold_at, told):
    store(may, steps={"2024-01-02": bought_at, "2024-02-01": sold_at, "2024-03-01": 100})
    enter(may, fill("2024-01-10", 10, bought_at), fill("2024-02-02", -10, sold_at))
    assert told in five_sentences(read_review(may))[2]


def test_a_stock_that_was_sold_long_ago_is_still_fetched(home):
    enter(home, fill("2019-01-10", 10, 100), fill("2019-02-04", -10, 110))
    assert min(need.end for need in price_needs(home, home.now())) > home.now().date()
