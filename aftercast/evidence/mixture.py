"""A boundary that a running sum of luck seldom crosses, however often it is looked at."""

import numpy as np

from aftercast.arrays import Floats


def mixture_bound(squares: Floats, rho: Floats, alpha: Floats) -> Floats:
    """Return the two-sided normal-mixture boundary for a sum whose steps' squares add up to V.

        bound = √((V + ρ) · (2 ln(1/α) + ln(1 + V/ρ)))

    If each step is as likely to go up as down by its size, given the earlier ones, the chance
    that |sum| ever exceeds the bound is at most α. Fat tails and volatile spells do not matter.
    Any ρ above zero is valid if it is chosen without seeing the steps: it only sets the V at
    which the bound is tightest.

    Robbins (1970), "Statistical methods related to the law of the iterated logarithm", Annals of
    Mathematical Statistics 41(5). Howard, Ramdas, McAuliffe and Sekhon (2021), "Time-uniform,
    nonparametric, nonasymptotic confidence sequences", Annals of Statistics 49(2).
    """
    bound: Floats = np.sqrt((squares + rho) * (-2 * np.log(alpha) + np.log1p(squares / rho)))
    return bound
