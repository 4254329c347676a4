"""The rules at their edges, on prices simple enough to work out by hand."""

from datetime import date

import numpy as np
import pytest

from aftercast.attribution.rules import shapley
from aftercast.attribution.rules.linking import carino_link
from aftercast.attribution.rules.records import Classes, Tilt, Window
from aftercast.attribution.rules.weights import Model, capped, tilt_reach
from aftercast.market.currencies import routes
from tests.attribution.world import World, chain_of, flat_then

EVEN = [("UP", 0.5, 1), ("FLAT", 0.5, 1)]


def march(day):
    return date(2023, 3, day)


def world_of(chains, window=None, **bars):
    world = World({"FLAT": flat_then({}), "UP": flat_then({}), **bars}, chains, {})
    world.window = window or world.window
    return world


def line(period, symbol):
    return next(line for line in period.lines if line.symbol == symbol)


def test_linking_gives_bacons_figures():
    portfolio, benchmark = np.array([[8.3, -3.4, -5.0, 4.5], [6.4, -4.6, -12.5, 2.0]]) / 100
    effects = np.array([[-1.2, -0.5, 3.5, -1.0], [3.1, 1.7, 4.0, 3.5]]).T
    linked = carino_link(portfolio, benchmark, effects)
    assert linked == pytest.approx([1.1945, 12.0711], abs=5e-5)
    assert linked.sum() == pytest.approx(13.2656, abs=5e-5)


def test_linking_survives_a_period_without_excess():
    same = np.array([0.1, 0.1])
    assert carino_link(same, same, np.array([[1.0, -1.0], [0, 0]])) == pytest.approx([1.1, -1.1])


def test_capping_one_weight_can_push_another_over():
    weights = capped(np.array([[0.5, 0.19, 0.21, 0.1]]), np.array([0.2, 0.2, 0.8, 0.8]))
    assert weights[0] == pytest.approx([0.2, 0.2, 0.6 * 21 / 31, 0.6 * 10 / 31])


@pytest.mark.parametrize(
    ("region", "tilted", "applies"),
    [
        ("france", "france europe emea", "france"),
        ("france", "europe emea", "europe"),
        ("poland", "emea em_ex_china", "emea"),
        ("qatar", "mena emea", "mena"),
        ("india", "apac_ex_japan em_ex_china", "apac_ex_japan"),
        ("brazil", "emea em_ex_china", "em_ex_china"),
        ("china", "em_ex_china", None),
        ("japan", "apac_ex_japan", None),
        ("europe", "france emea", "emea"),
        (None, "us", None),
    ],
)
def test_the_narrowest_tilted_region_counts(region, tilted, applies):
    tilts = [Tilt("regions", key, 1) for key in sorted(tilted.split())]
    reach = tilt_reach(tilts, [Classes(region=region)])[:, 0]
    assert [tilt.key for tilt, on in zip(tilts, reach, strict=True) if on] == [applies][
        : bool(applies)
    ]


def test_a_large_group_is_sampled_closely_and_still_adds_up(monkeypatch):
    dice = np.random.default_rng(1)
    logs = np.log(dice.choice([0.5, 1, 1, 1, 1.5], (14, 40)))
    model = Model(np.full(40, 1 / 40), logs, np.ones(40, dtype=bool), 2.0)
    groups, returns = ["sectors"] * 2 + ["themes"] * 12, dice.normal(0, 0.1, 40)
    sampled = shapley.tilt_values(model, groups, returns)
    assert sampled.sampled == {"themes"}
    assert (sampled.values == shapley.tilt_values(model, groups, returns).values).all()
    whole = shapley.group_values(model, groups, returns[None])[0]
    assert sampled.values[2:].sum() == pytest.approx(whole[2], abs=1e-14)

    monkeypatch.setattr(shapley, "EXACT_UP_TO", 12)
    exact = shapley.tilt_values(model, groups, returns)
    assert not exact.sampled
    assert sampled.values == pytest.approx(exact.values, abs=0.05 * np.abs(exact.values).max())


def test_a_move_up_to_the_first_close_after_the_decision_is_not_credited():
    prices = flat_then({march(1): 150, march(2): 200, march(3): 220})
    (period,) = world_of([chain_of(march(1), EVEN, hour=0)], UP=prices).totals().periods
    assert (period.start, line(period, "UP").total_return) == (march(2), pytest.approx(0.1))


def test_a_dividend_on_a_split_day_is_per_new_share():
    prices = flat_then({march(10): 50}) | {march(10): (50, 1.0, 2.0)}
    (period,) = world_of([chain_of(march(1), EVEN)], UP=prices).totals().periods
    assert line(period, "UP").total_return == pytest.approx(0.02)


def test_a_holding_whose_prices_stop_keeps_its_loss_and_is_then_dropped():
    chains = [chain_of(march(1), EVEN), chain_of(march(28), EVEN)]
    totals = world_of(chains, UP=flat_then({march(8): 10}, end=march(9))).totals()
    first, second = (line(period, "UP") for period in totals.periods)
    assert (first.total_return, first.stopped, first.valued) == (-0.9, True, march(9))
    assert not line(totals.periods[0], "FLAT").stopped
    assert (second.dropped, totals.periods[1].dropped_weight) == ("no price", 0.5)
    assert totals.never_covered == set()


@pytest.mark.parametrize(("listed", "dropped"), [(march(8), None), (march(9), "no price")])
def test_a_first_price_must_come_within_seven_days(listed, dropped):
    world = world_of([chain_of(march(1), EVEN)], UP=flat_then({}, start=listed))
    assert line(world.totals().periods[0], "UP").dropped == dropped


def test_a_holding_without_an_exchange_rate_is_dropped_not_taken_as_dollars():
    chain = chain_of(march(20), [("SIM.PA", 1, 1), ("FLAT", 1, 1)])
    rates = {"SIM.PA": flat_then({}), "EURUSD=X": flat_then({}, end=march(1))}
    (period,) = world_of([chain], **rates).totals().periods
    assert line(period, "SIM.PA").dropped == "no exchange rate"


@pytest.mark.parametrize(
    ("symbol", "earned"), [("EURUSD=X", 0.25), ("USDEUR=X", -0.2), ("EUR=X", -0.2)]
)
def test_a_rate_may_be_quoted_either_way_round(symbol, earned):
    rates = {"SIM.PA": flat_then({}), symbol: flat_then({march(9): 125})}
    (period,) = world_of([chain_of(march(1), [("SIM.PA", 1, 1)])], **rates).totals().periods
    assert period.recorded == pytest.approx(earned)


def test_routes_to_another_base_currency():
    assert routes("GBp", "GBP") == [()]
    assert routes("JPY", "EUR")[0] == (("USDJPY=X", -1), ("EURUSD=X", -1))
    assert routes("USD", "CHF")[0] == (("USDCHF=X", 1),)


def test_a_carried_chain_starts_at_the_last_close_before_the_window():
    chains = [chain_of(date(2023, 1, 5), EVEN), chain_of(date(2023, 2, 6), EVEN)]
    prices = flat_then({march(3): 200, march(6): 210})
    totals, unused = world_of(chains, Window(march(6), march(31)), UP=prices).valued()
    assert (totals.periods[0].start, totals.periods[0].recorded) == (march(3), pytest.approx(0.025))
    assert [each[:2] for each in unused] == [("run-2023-01-05", "left out by the caller")]


def test_every_unused_chain_has_its_reason_and_ends_no_period():
    chains = [
        chain_of(date(2022, 12, 5), EVEN, run_id="early"),
        chain_of(march(1), EVEN, run_id="morning", hour=9),
        chain_of(march(1), EVEN, run_id="evening", hour=20),
        chain_of(march(8), [("UP", 1.5, 1), ("FLAT", -0.5, 1)], run_id="short"),
        chain_of(march(15), [("NOBODY", 1, 1)], run_id="unpriced"),
        chain_of(march(31), EVEN, run_id="late"),
        chain_of(date(2023, 5, 1), EVEN, run_id="later"),
    ]
    totals, unused = world_of(chains, Window(date(2023, 1, 2), date(2023, 4, 2))).valued()
    assert [(p.chain.run_id, p.end) for p in totals.periods] == [("evening", march(31))]
    assert {each.run_id: each.reason for each in unused} == {
        "early": "outside the window",
        "morning": "superseded",
        "short": "negative weights",
        "unpriced": "no prices",
        "late": "emitted too late to be bought in the window",
        "later": "left out by the caller",
    }


@pytest.mark.parametrize("score", [None, 0, -1])
def test_one_unscored_holding_makes_the_whole_run_approximate(score):
    chains = [chain_of(march(1), [("UP", 1, 9), ("FLAT", 1, score)]), chain_of(march(20), EVEN)]
    totals = world_of(chains, UP=flat_then({march(9): 110})).totals()
    assert (totals.quality, totals.periods[0].neutral) == ("approximate", pytest.approx(0.05))
