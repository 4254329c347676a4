"""How often the verdict is right, on simulated markets where the truth is known.

    python benchmarks/verdict_simulation.py [--markets 1000] [--seed 0]

Each market is three years of hourly prices for two coins. It goes through the product's own rules,
base rate included, and its verdict is looked at every week.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from scipy.signal import lfilter

from aftercast.arrays import Floats
from aftercast.hypotheses.rules import Tally, find_events, tally
from aftercast.hypotheses.theory import Move, Theory
from aftercast.hypotheses.track import Track
from aftercast.hypotheses.verdict import PROMISING, REJECTED, judge
from aftercast.settings.hypotheses import HypothesisSettings

WEEKS = 156
CHECKS_PER_WEEK = 28
HOURS = WEEKS * 168
CORRELATION = 0.8
HOURLY_VOLATILITY = 0.007  # about 65% a year
FALSE_ALARM_LIMIT, POWER_FLOOR = 0.05, 0.85

_TIMES = np.arange(HOURS + 1).astype("datetime64[h]").astype("datetime64[us]")
_LOOKS = np.arange(1, WEEKS + 1) * CHECKS_PER_WEEK
_LATER = datetime(2000, 1, 1, tzinfo=UTC)
_SETTINGS = HypothesisSettings()

TRIGGER = Move("A-USD", "rises", 3, 24)
THEORY = Theory(TRIGGER, Move("B-USD", "rises", 0, 48))

Market = tuple[Theory, Floats, Floats]


@dataclass(frozen=True)
class Result:
    markets: int
    promising: float
    rejected: float
    # The share that a one-sided 5% z-test, looked at as often, would have called an edge.
    naive: float
    base_rate: float
    hit_rate: float


def _correlated_returns(rng: np.random.Generator) -> tuple[Floats, Floats]:
    first, own = rng.standard_normal((2, HOURS)) * HOURLY_VOLATILITY
    return first, CORRELATION * first + np.sqrt(1 - CORRELATION**2) * own


def flat(rng: np.random.Generator) -> Market:
    return THEORY, *_correlated_returns(rng)


def rising(rng: np.random.Generator) -> Market:
    """Both coins gain tenfold a year, so that "B rises" is usually true anyway."""
    drift = np.log(10) / (365 * 24)
    first, second = _correlated_returns(rng)
    return THEORY, first + drift, second + drift


def stormy(rng: np.random.Generator) -> Market:
    """Fat tails, and calm and wild spells that last for weeks, shared by both coins."""
    mood = lfilter([1], [1, -0.998], rng.normal(0, 0.03, HOURS))
    scale = np.exp(mood) / np.sqrt(rng.chisquare(4, HOURS) / 2)
    first, second = _correlated_returns(rng)
    return THEORY, first * scale, second * scale


def edge(rng: np.random.Generator) -> Market:
    """B rises in the six hours after 70% of A's events, and at 50% of all check times."""
    theory = Theory(TRIGGER, Move("B-USD", "rises", 0, 6))
    first, second = _correlated_returns(rng)
    events = find_events(theory, _track(first), _track(first), 0, HOURS // 6).check
    steps = second.reshape(-1, 6)
    chance = np.full(
        len(steps), (0.5 * len(steps) - 0.7 * len(events)) / (len(steps) - len(events))
    )
    chance[events] = 0.7
    wanted = np.where(rng.random(len(steps)) < chance, 1, -1)
    return theory, first, (steps * (wanted * np.sign(steps.sum(axis=1)))[:, None]).ravel()


def _track(returns: Floats) -> Track:
    return Track(_TIMES, 100 * np.exp(np.concatenate(([0], np.cumsum(returns)))), _LATER)


def _naive_alarm(looks: Tally) -> bool:
    n, base = looks.independent, looks.base_rate
    excess = looks.independent_confirmed - n * base
    return bool(((n >= 10) & (excess > 1.645 * np.sqrt(n * base * (1 - base)))).any())


def simulate(
    make: Callable[[np.random.Generator], Market],
    markets: int,
    seed: int = 0,
    most_events: int = HOURS,
) -> Result:
    """The shares of markets ever given each verdict, by `most_events` independent events."""
    rng = np.random.default_rng([seed, *make.__name__.encode()])
    outcomes = []
    for _ in range(markets):
        theory, first, second = make(rng)
        log = find_events(theory, _track(first), _track(second), 0, HOURS // 6 + 1)
        looks = tally(log, _LOOKS[tally(log, _LOOKS).independent <= most_events])
        hits, events = looks.independent_confirmed, looks.independent
        verdicts = judge(hits, events, looks.base_rate, _SETTINGS)
        called = (PROMISING in verdicts, REJECTED in verdicts, _naive_alarm(looks))
        outcomes.append((*called, looks.base_rate[-1], hits[-1] / events[-1]))
    return Result(markets, *np.mean(outcomes, axis=0).tolist())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--markets", type=int, default=1000, help="of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(f"{options.markets:,} simulated markets of each kind, seed {options.seed}")
    print("market    base rate  hit rate  PROMISING  REJECTED  z-test")
    met = True
    for make in (flat, rising, stormy, edge):
        result = simulate(make, options.markets, options.seed, 100 if make is edge else HOURS)
        print(
            f"{make.__name__:8}{result.base_rate:11.1%}{result.hit_rate:10.1%}"
            f"{result.promising:11.1%}{result.rejected:10.1%}{result.naive:8.1%}"
        )
        met &= (
            result.promising >= POWER_FLOOR
            if make is edge
            else result.promising <= FALSE_ALARM_LIMIT
        )
    print("Targets met." if met else "A target was missed.")
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
