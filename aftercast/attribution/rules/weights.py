"""Neutral and model weights. Arrays have a column per holding, and may stack many portfolios."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aftercast.arrays import Flags, Floats
from aftercast.attribution.rules.records import Classes, Position, Tilt
from aftercast.attribution.rules.taxonomy import GROUPS


def normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return shares


def has_scores(holdings: Sequence[Position]) -> bool:
    return all(holding.score is not None and holding.score > 0 for holding in holdings)


def neutral_weights(holdings: Sequence[Position]) -> Floats:
    """Weight holdings by their base scores if every one is positive, else equally."""
    if has_scores(holdings):
        return normalised(np.array([holding.score for holding in holdings], dtype=float))
    return normalised(np.ones(len(holdings)))


def tilt_reach(tilts: Sequence[Tilt], classes: Sequence[Classes]) -> Flags:
    """Mark which tilt (row) applies to which holding (column).

    Of the tilted regions that contain a holding only the narrowest applies. Themes all do.
    """
    row_of = {(tilt.group, tilt.key): row for row, tilt in enumerate(tilts)}
    reach = np.zeros((len(tilts), len(classes)), dtype=bool)
    for column, known in enumerate(classes):
        for group in GROUPS:
            rows = [row_of[group, key] for key in known.keys(group) if (group, key) in row_of]
            for row in rows[:1] if group == "regions" else rows:
                reach[row, column] = True
    return reach


def capped(weights: Floats, limits: Floats) -> Floats:
    """Hold each row to its limits, sharing the excess pro rata among the weights still free."""
    weights = weights.copy()
    rows = np.flatnonzero((weights > limits).any(axis=1))
    while rows.size:
        full = weights[rows] >= limits
        free = np.where(full, 0.0, weights[rows])
        room = 1 - full @ limits
        scale = room / np.maximum(free.sum(axis=1), np.finfo(float).tiny)
        shared = np.where(full, limits, free * scale[:, None])
        weights[rows] = shared
        rows = rows[(shared > limits).any(axis=1)]
    return weights


@dataclass(frozen=True)
class Model:
    """One chain's portfolio under any selection of its view's tilts."""

    neutral: Floats  # over all holdings, the dropped ones too
    log_multipliers: Floats  # a row per tilt, and 0 where it does not apply
    covered: Flags
    cap: float

    @property
    def covered_neutral(self) -> Floats:
        return normalised(self.neutral * self.covered)

    def weights(self, applied: Flags) -> Floats:
        """Build a portfolio for each row of `applied`, which says which tilts are switched on.

        It is built on all holdings, as it would have been at the time, and only then
        renormalised over the covered ones and capped again.
        """
        tilted = self.neutral * np.exp(applied.astype(float) @ self.log_multipliers)
        weights = capped(normalised(tilted), self.cap * self.neutral)
        if self.covered.all():
            return weights
        return capped(normalised(weights * self.covered), self.cap * self.covered_neutral)

    def pooled(self, returns: Floats) -> "tuple[Model, Floats]":
        """Merge the holdings that every tilt treats alike, and their returns, to save work.

        They keep their proportions through tilting and capping, so no return changes.
        """
        kinds, kind = np.unique(
            np.vstack([self.log_multipliers, self.covered]), axis=1, return_inverse=True
        )
        neutral = np.bincount(kind.ravel(), self.neutral).astype(float)
        earned = np.bincount(kind.ravel(), self.neutral * returns)
        return Model(neutral, kinds[:-1], kinds[-1] > 0, self.cap), earned / neutral
