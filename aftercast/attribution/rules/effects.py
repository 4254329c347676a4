"""Weights times returns: what one period earned over neutral, and where that came from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aftercast.arrays import Flags, Floats
from aftercast.attribution.rules.records import Chain, Classes
from aftercast.attribution.rules.shapley import group_values
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.rules.weights import Model, neutral_weights, normalised, tilt_reach
from aftercast.settings.attribution import AttributionSettings

BPS = 10_000


@dataclass(frozen=True)
class Effects:
    """A period's returns and their split by group, as fractions, with a row for each day valued."""

    recorded: Floats
    neutral: Floats
    by_group: Floats  # a column per group
    dropped_weight: Floats


def recorded_weights(chain: Chain) -> Floats:
    return normalised(np.array([holding.weight for holding in chain.holdings]))


def model_of(
    chain: Chain, classes: Sequence[Classes], covered: Flags, rules: AttributionSettings
) -> Model:
    tilts = chain.view.tilts
    logs = np.log([rules.multipliers[tilt.size + 2] for tilt in tilts])
    reach = tilt_reach(tilts, classes)
    return Model(neutral_weights(chain.holdings), logs[:, None] * reach, covered, rules.cap)


def period_effects(
    chain: Chain,
    classes: Sequence[Classes],
    returns: Floats,
    covered: Flags,
    rules: AttributionSettings,
) -> Effects:
    """Weigh a period's returns day by day. Holdings not covered are dropped, the rest scaled up."""
    days = len(returns)
    effects = Effects(np.zeros(days), np.zeros(days), np.zeros((days, len(GROUPS))), np.zeros(days))
    weights = recorded_weights(chain)
    groups = [tilt.group for tilt in chain.view.tilts]
    changes = np.flatnonzero((covered[1:] != covered[:-1]).any(axis=1)) + 1
    for alike in np.split(np.arange(days), changes):
        kept = covered[alike[0]]
        model = model_of(chain, classes, kept, rules)
        effects.recorded[alike] = returns[alike] @ normalised(weights * kept)
        effects.neutral[alike] = returns[alike] @ model.covered_neutral
        effects.by_group[alike] = group_values(model, groups, returns[alike])
        effects.dropped_weight[alike] = weights[~kept].sum()
    return effects
