"""Linking periods, so that effects add up to a difference of compounded returns.

The method is Carino's (1999, "Combining attribution effects over time"). Returns are fractions.
"""

import numpy as np

from aftercast.arrays import Floats


def compounded(returns: Floats) -> float:
    return float(np.prod(1 + returns) - 1)


def carino_link(portfolio: Floats, reference: Floats, effects: Floats) -> Floats:
    """Sum each effect (column) over the periods (rows), scaled by Carino's coefficients."""
    whole = _log_scale(np.array([compounded(portfolio)]), np.array([compounded(reference)]))
    return (_log_scale(portfolio, reference) / whole) @ effects


def _log_scale(portfolio: Floats, reference: Floats) -> Floats:
    """Divide log excess return by plain excess return, taking the limit where both are zero."""
    excess = (portfolio - reference) / (1 + reference)
    ratio = np.divide(np.log1p(excess), excess, out=np.ones_like(excess), where=excess != 0)
    return ratio / (1 + reference)
