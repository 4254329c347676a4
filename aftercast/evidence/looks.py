"""Counts and averages of groups of decisions at each of many dates, computed in one pass."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aftercast.arrays import Flags, Floats, Ints, Rows

# Moves are stored to six decimals.
_MILLIONTHS = 1e6


@dataclass(frozen=True)
class Looks:
    """The row of each decision, and the first look that counts it. Every later look does too.

    Each figure is an array with a line for each look and a column for each row.
    """

    row: Rows
    # The number of looks, for a decision that none counts.
    first: Rows
    shape: tuple[int, int]

    @property
    def counted(self) -> Rows:
        """List the decisions that some look counts."""
        return np.flatnonzero(self.first < self.shape[0])

    def only(self, wanted: Flags) -> "Looks":
        return Looks(self.row, np.where(wanted, self.first, self.shape[0]), self.shape)

    def count(self) -> Ints:
        return self.total(None).astype(np.int64)

    def total(self, values: Floats | None) -> Floats:
        looks, rows = self.shape
        added = np.bincount(self.first * rows + self.row, values, (looks + 1) * rows)
        return added.reshape(-1, rows)[:looks].cumsum(axis=0, dtype=np.float64)

    def mean(self, values: Floats) -> Floats:
        """Average the values, in whole millionths so that their order cannot change the result."""
        with np.errstate(invalid="ignore"):
            return self.total(np.rint(values * _MILLIONTHS)) / self.count() / _MILLIONTHS

    def median(self, values: Floats) -> Floats:
        medians, counts = np.full(self.shape, np.nan), self.count()
        at = self.counted
        at = at[np.argsort(self.row[at] * self.shape[0] + self.first[at], kind="stable")]
        for row, own in enumerate(np.split(values[at], counts[-1].cumsum()[:-1])):
            for look in np.flatnonzero(np.diff(counts[:, row], prepend=0)):
                known = np.sort(own[: counts[look, row]])
                medians[look:, row] = (known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
        return medians

    def distinct(self, values: Ints) -> Ints:
        """Count the different values in each row at each look."""
        number, different = pd.factorize(values)
        pair, pairs = pd.factorize(self.row * len(different) + number)
        first = np.full(len(pairs), self.shape[0])
        np.minimum.at(first, pair, self.first)
        return Looks(pairs // len(different), first, self.shape).count()
