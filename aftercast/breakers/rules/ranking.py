"""Ranking each value among those just before it, without comparing it to each of them.

The values are sorted once and cut into bands of 64, so that a set of them fits the bits of one
word and is counted in one step. A value outranks those in the bands under its own, and those
under it in its own band.
"""

import numpy as np
from numpy.typing import NDArray

from aftercast.arrays import Floats, Ints

# Two values this close differ only by floating-point noise, and are equal.
NOISE = 1e-11
_SHIFT = 6
_LAST_BIT = (1 << _SHIFT) - 1
_BITS = np.uint64(1) << np.arange(_LAST_BIT + 1, dtype=np.uint64)
_BITS_THROUGH = _BITS.cumsum()
_BITS_FROM = ~(_BITS - np.uint64(1))


def count_at_or_below(values: Floats, window: int) -> Ints:
    """Count for each value how many of the last `window`, itself included, are at or below it."""
    ranks = np.arange(len(values))
    band = ranks >> _SHIFT
    # Band after band, each in order of time, and too far apart for a window to reach across.
    offsets = band * (len(values) + window)
    packed = np.sort((offsets + _sorted_positions(values)) << _SHIFT | (ranks & _LAST_BIT))
    times, place_in_band = packed >> _SHIFT, packed & _LAST_BIT
    positions = times - offsets
    counts = np.empty(len(values), np.int64)
    counts[positions] = _in_lower_bands(positions, band, window) + _in_own_band(
        times, place_in_band, window
    )
    return counts


def _sorted_positions(values: Floats) -> Ints:
    """Argsort with equal values in order of time, so that each outranks its earlier equals."""
    order = values.argsort()
    ascending = values[order]
    rises = ascending[1:] - ascending[:-1] > NOISE
    return order if rises.all() else order[np.lexsort((order, np.append(0, np.cumsum(rises))))]


def _in_lower_bands(positions: Ints, band: Ints, window: int) -> Ints:
    words = (len(positions) >> _SHIFT) + 1
    row = band * words
    word, bit = row + (positions >> _SHIFT), positions & _LAST_BIT
    # A row per band, with a bit set at the position of each value in the bands under it.
    by_band = np.zeros((words + 1, words), np.uint64)
    np.add.at(by_band[1:].ravel(), word, _BITS[bit])
    bits = by_band.cumsum(axis=0).ravel()
    through_word = np.bitwise_count(bits).cumsum(dtype=np.int64)

    def before(word: Ints, bit: Ints) -> Ints:
        return np.asarray(through_word[word] - np.bitwise_count(bits[word] & _BITS_FROM[bit]))

    oldest = np.maximum(positions - (window - 1), 0)
    return before(word, bit) - before(row + (oldest >> _SHIFT), oldest & _LAST_BIT)


def _in_own_band(times: Ints, place: Ints, window: int) -> NDArray[np.uint8]:
    # A bit for each value's place in its band. The sums wrap round, but their differences hold.
    seen = np.zeros(len(times) + 1, np.uint64)
    _BITS[place].cumsum(out=seen[1:])
    in_window = seen[1:] - seen[times.searchsorted(times - window, side="right")]
    return np.asarray(np.bitwise_count(in_window & _BITS_THROUGH[place]))
