"""How sure one can be of the mean move of skips that are not independent.

Skips of one week share a market, and so do those of the next few weeks, because their windows
overlap. So the skips are cut into blocks of whole weeks and resampled a block at a time, by the
jackknife. Blocks still overlap at their edges, and there are often few of them. Both are allowed
for as Bell and McCaffrey (2002) do for clusters: the variance is scaled to be unbiased, and given
its degrees of freedom, under a working model. Two are tried, and the more cautious figures kept.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Days = NDArray[np.int64]

# A short history gets shorter blocks rather than fewer than about this many.
_BLOCKS_WANTED = 6
# Day 0 of numpy's dates is a Thursday.
_TO_MONDAY = 3


@dataclass(frozen=True)
class Uncertainty:
    standard_error: float
    degrees_of_freedom: float


def week_of(day: Days) -> Days:
    return (day + _TO_MONDAY) // 7


def uncertainty_of_mean(moves: Floats, start: Days, end: Days) -> Uncertainty:
    """`start` and `end` are each skip's date and expiry in days. It needs two different weeks.

    A cluster's skips share a date, so they always share a block.
    """
    block = _blocks(start, end)
    sizes = np.bincount(block)
    count = len(moves)

    def leave_out(totals: NDArray[Any]) -> Floats:
        """Turns blocks' totals (the last axis) into how the mean shifts without each block."""
        surplus: Floats = totals - sizes * totals.sum(axis=-1, keepdims=True) / count
        return surplus / (count - sizes)

    shifts = leave_out(np.bincount(block, moves))
    scales, freedoms = [], []
    for covariance in (_moving_as_one(block, start, end), np.diag(np.bincount(block, end - start))):
        of_shifts = leave_out(leave_out(covariance).T)
        expected = np.trace(of_shifts)
        scales.append(covariance.sum() / count**2 / expected)
        freedoms.append(expected**2 / (of_shifts**2).sum())
    return Uncertainty(float(np.sqrt(max(scales) * (shifts @ shifts))), float(min(freedoms)))


def _blocks(start: Days, end: Days) -> Days:
    """Numbered from 0. Each is as many whole weeks as the usual window."""
    week = week_of(start) - week_of(start).min()
    usual_window = int(np.ceil(np.median(end - start) / 7))
    length = max(1, min(usual_window, (week.max() + 1) // _BLOCKS_WANTED))
    return np.unique(week // length, return_inverse=True)[1].astype(np.int64)


def _moving_as_one(block: Days, start: Days, end: Days) -> Floats:
    """The covariance of the blocks' totals if every skip were of the same stock."""
    edges, place = np.unique(np.concatenate([start, end]), return_inverse=True)
    opened = np.zeros((block.max() + 1, len(edges)))
    np.add.at(opened, (np.tile(block, 2), place), np.repeat([1.0, -1.0], len(block)))
    windows_open, days = opened.cumsum(axis=1)[:, :-1], np.diff(edges)
    covariance = np.zeros((len(opened), len(opened)))
    # A block overlaps only its neighbours, so each row needs only the days when it is open.
    for own, row in zip(windows_open, covariance, strict=True):
        during = np.flatnonzero(own)
        row[:] = (windows_open[:, during] * (own * days)[during]).sum(axis=1)
    return covariance
