"""Sharing the model's return among groups of tilts, and a group's share among its tilts.

Tilts interact through renormalising and the cap, so what one adds depends on which are already
on. The Shapley value averages over every order. Owen's value (1977, "Values of games with a
priori unions") averages over the orders that keep each group together, which is why a group's
tilts add up to its Shapley value.
"""

from collections.abc import Callable, Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from aftercast.arrays import Flags, Floats
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.rules.weights import Model

# The work doubles with each tilt. Eleven keeps the sectors exact whatever the view.
EXACT_UP_TO = 11
SAMPLED_ORDERS = 256
SEED = 0


class Shares(NamedTuple):
    values: Floats  # one per tilt
    sampled: frozenset[str]  # the groups that were too large to enumerate


def every_subset(players: int) -> Flags:
    """List all subsets as flags: row `i` holds the players whose bits are set in `i`."""
    return ((np.arange(2**players)[:, None] >> np.arange(players)) & 1).astype(bool)


def shapley_values(worth: Floats) -> Floats:
    """Compute exact Shapley values, given the worth of `every_subset` along the first axis."""
    players = len(worth).bit_length() - 1
    subsets = every_subset(players)
    chance = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    values = []
    for player in range(players):
        without = np.flatnonzero(~subsets[:, player])
        added = worth[without + 2**player] - worth[without]
        values.append(chance[subsets[without].sum(axis=1)] @ added)
    return np.array(values)


def group_values(model: Model, groups: Sequence[str], returns: Floats) -> Floats:
    """Compute each group's Shapley value for each row of `returns`. `groups` has one per tilt."""
    applied = every_subset(len(GROUPS))[:, [GROUPS.index(group) for group in groups]]
    # Equal portfolios are valued once, so that a group without tilts gets exactly nothing.
    applied &= model.log_multipliers.any(axis=1)
    distinct, which = np.unique(applied, axis=0, return_inverse=True)
    return shapley_values((model.weights(distinct) @ returns.T)[which.ravel()]).T


def tilt_values(model: Model, groups: Sequence[str], returns: Floats) -> Shares:
    """Compute each tilt's Owen value. One that applies to no holding gets nothing."""
    model, returns = model.pooled(returns)
    reaches = model.log_multipliers.any(axis=1)
    members = np.array([[own == group for own in groups] for group in GROUPS], dtype=bool) & reaches
    values = np.zeros(len(groups))
    sampled = set()
    for row, (group, inside) in enumerate(zip(GROUPS, members, strict=True)):
        worth = _worth_within(model, returns, inside, np.delete(members, row, axis=0))
        size = int(inside.sum())
        if size > EXACT_UP_TO:
            values[inside] = _sampled_values(worth, size)
            sampled.add(group)
        elif size:
            values[inside] = shapley_values(worth(every_subset(size)))
    return Shares(values, frozenset(sampled))


def _worth_within(
    model: Model, returns: Floats, inside: Flags, others: Flags
) -> Callable[[Flags], Floats]:
    """Make a function that values one group's subsets, averaged over the groups before it."""

    def worth(subsets: Flags) -> Floats:
        total = np.zeros(len(subsets))
        for before in every_subset(len(others)):
            applied = np.tile(others[before].any(axis=0), (len(subsets), 1))
            applied[:, inside] = subsets
            chance = 1 / (len(GROUPS) * comb(len(others), int(before.sum())))
            total += chance * (model.weights(applied) @ returns)
        return total

    return worth


def _sampled_values(worth: Callable[[Flags], Floats], players: int) -> Floats:
    """Estimate Shapley values from seeded orders, each also reversed to cancel most of the noise.

    Every order's steps add up to the whole, so sampling blurs the split and never the sum.
    """
    random = np.random.default_rng(SEED)
    forwards = random.permuted(np.tile(np.arange(players), (SAMPLED_ORDERS // 2, 1)), axis=1)
    total = np.zeros(players)
    for places in np.array_split(np.vstack([forwards, players - 1 - forwards]), 8):
        arrived = places[:, None, :] < np.arange(players + 1)[None, :, None]
        steps = np.diff(worth(arrived.reshape(-1, players)).reshape(len(places), -1), axis=1)
        total += np.take_along_axis(steps, places, axis=1).sum(axis=0)
    return total / SAMPLED_ORDERS
