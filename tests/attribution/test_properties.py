"""What must hold for any view, checked on seeded simulated ones."""

import random
from dataclasses import replace
from datetime import date
from itertools import zip_longest

import numpy as np
import pytest

from aftercast.attribution.archive.chains import parse_chain
from aftercast.attribution.report.markdown import adding_up
from aftercast.attribution.rules.effects import BPS, model_of
from aftercast.attribution.rules.records import Window
from aftercast.attribution.rules.shapley import every_subset
from aftercast.attribution.rules.taxonomy import GROUPS
from tests.attribution import plain
from tests.attribution.world import RULES, chain_document, random_world

seeds = pytest.mark.parametrize("seed", range(8))


@seeds
@pytest.mark.parametrize("window", [None, Window(date(2023, 3, 6), date(2023, 6, 28))])
def test_every_period_equals_the_plain_loops(seed, window):
    world = random_world(seed)
    world.window = window or world.window
    periods = world.totals().periods
    assert periods
    for period, following in zip_longest(periods, periods[1:]):
        returns = plain.period_returns(world, period.chain, following and following.chain)
        found = {line.symbol: line.total_return for line in period.lines if not line.dropped}
        assert found == pytest.approx(returns, abs=1e-12)
        active = plain.active_return(period.chain, returns)
        assert period.recorded - period.neutral == pytest.approx(active, abs=1e-12)
        groups = plain.by_group(period.chain, world.classes, returns)
        assert period.by_group == pytest.approx(groups, abs=1e-12)


@seeds
def test_owen_values_equal_the_average_over_every_order(seed):
    world = random_world(seed, most_tilts=2 + (seed == 0))
    period = world.totals().periods[seed % 3]
    returns = {line.symbol: line.total_return for line in period.lines if not line.dropped}
    expected = plain.by_tilt(period.chain, world.classes, returns)
    assert period.by_tilt == pytest.approx(expected, abs=1e-12)


@seeds
def test_the_parts_add_up(seed):
    world = random_world(seed)
    totals = world.totals()
    model = active = 0
    for period in totals.periods:
        chain = period.chain
        returns = {line.symbol: line.total_return for line in period.lines if not line.dropped}
        tilted, untilted = (
            plain.model_return(chain, world.classes, returns, tilts)
            for tilts in (chain.view.tilts, ())
        )
        model += BPS * (tilted - untilted)
        active += BPS * plain.active_return(chain, returns)
    assert sum(totals.by_group.values()) == pytest.approx(model, abs=1e-8)
    assert model + totals.residual == pytest.approx(active, abs=1e-8)
    for group in GROUPS:
        tilts = [bps for tilt, bps in totals.by_tilt.items() if tilt.group == group]
        assert sum(tilts) == pytest.approx(totals.by_group[group], abs=1e-8)
    assert sum(totals.linked.values()) == pytest.approx(totals.linked_active, abs=1e-8)
    assert sum(part.active for part in totals.segments.values()) == pytest.approx(active)


def test_no_model_weight_is_over_twice_neutral():
    at_the_cap = 0
    for seed in range(30):
        world, dice = random_world(seed), np.random.default_rng(seed)
        chain = world.chains[0]
        covered = dice.random(len(chain.holdings)) < 0.7
        covered[0] = True
        classes = [world.classes[holding.symbol] for holding in chain.holdings]
        model = model_of(chain, classes, covered, RULES)
        weights = model.weights(every_subset(len(chain.view.tilts)))
        assert weights.sum(axis=1) == pytest.approx(1)
        assert (weights >= 0).all()
        assert (weights <= 2 * model.covered_neutral + 1e-15).all()
        at_the_cap += np.isclose(weights, 2 * model.covered_neutral)[:, covered].any()
    assert at_the_cap >= 5


@seeds
def test_a_view_without_tilts_attributes_nothing_to_them(seed):
    totals = random_world(seed, most_tilts=0).totals()
    assert totals.by_group == dict.fromkeys(GROUPS, 0)
    assert totals.residual == totals.active != 0


@seeds
def test_the_order_of_holdings_tilts_and_chains_does_not_matter(seed):
    dice, world = random.Random(seed), random_world(seed)

    def shuffled(value):
        if not isinstance(value, dict):
            return value
        return {key: shuffled(value[key]) for key in dice.sample(list(value), len(value))}

    chains = [parse_chain(shuffled(chain_document(chain)), str) for chain in world.chains]
    expected, found = world.totals(), replace(world, chains=dice.sample(chains, 6)).totals()
    assert (found.active, found.by_group) == (expected.active, expected.by_group)
    assert found.by_tilt == expected.by_tilt


@seeds
def test_prices_from_before_a_chain_was_bought_do_not_affect_its_period(seed):
    dice, world = random.Random(seed), random_world(seed)
    before = world.totals().periods
    for line in before[3].lines:
        bars = world.bars[line.symbol]
        for day in [day for day in bars if line.bought and day < line.bought]:
            bars[day] = (dice.uniform(1, 500), dice.uniform(0, 5), dice.choice([1.0, 3.0]))
    after = world.totals().periods
    assert after[2].recorded != before[2].recorded or after[0].recorded != before[0].recorded
    for field in ("recorded", "neutral", "by_group", "by_tilt"):
        assert getattr(after[3], field) == getattr(before[3], field)


@seeds
def test_prices_from_after_the_window_do_not_affect_it(seed):
    world = random_world(seed)
    world.window = Window(world.window.start, world.chains[4].decided)
    before = world.totals()
    for bars in world.bars.values():
        bars.update({day: (1.0, 0.0, 1.0) for day in bars if day > world.window.end})
    assert world.totals().periods == before.periods


@seeds
def test_rounded_parts_add_up_to_the_rounded_whole(seed):
    parts = dict(enumerate(np.random.default_rng(seed).normal(0, 40, 11).tolist()))
    shown = adding_up(parts, sum(parts.values()))
    assert sum(shown.values()) == pytest.approx(round(sum(parts.values()), 1))
    assert shown == pytest.approx(parts, abs=0.1)
