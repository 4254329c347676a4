"""Finding a hypothesis's events and settling them. Pure: prices in, a log out."""

from dataclasses import dataclass

import numpy as np

from aftercast.arrays import Flags, Floats, Ints
from aftercast.hypotheses.theory import CHECK_HOURS, Move, Theory
from aftercast.hypotheses.track import Track
from aftercast.stats import percent_move

RESULTS = ("pending", "confirmed", "refuted", "void")
PENDING, CONFIRMED, REFUTED, VOID = range(4)


@dataclass(frozen=True)
class Log:
    """One phase of one hypothesis."""

    start: int
    horizon: int
    # One entry per event.
    check: Ints
    trigger_move_pct: Floats
    entry_price: Floats
    exit_price: Floats
    outcome_move_pct: Floats
    result: Ints
    independent: Flags
    # One entry per check from `start`, triggered or not: what the base rate is made of.
    outcome_known: Flags
    outcome_held: Flags


@dataclass(frozen=True)
class Tally:
    """A log's counts as they stood at each of several checks."""

    confirmed: Ints
    refuted: Ints
    void: Ints
    pending: Ints
    independent: Ints
    independent_confirmed: Ints
    base_checks: Ints
    base_rate: Floats


def is_beyond(move: Move, moves_pct: Floats) -> Flags:
    """False for a tie, and for an unknown move."""
    if move.direction == "moves":
        return np.abs(moves_pct) > move.threshold_pct
    if move.direction == "rises":
        return moves_pct > move.threshold_pct
    return moves_pct < -move.threshold_pct


def spaced(checks: Ints, gap: int) -> Ints:
    """Positions of the checks kept when each must be at least `gap` after the last one kept."""
    following = np.searchsorted(checks, checks + max(gap, 1)).tolist()
    kept, position, count = [], 0, len(checks)
    while position < count:
        kept.append(position)
        position = following[position]
    return np.array(kept, dtype=np.int64)


def find_events(
    theory: Theory, trigger: Track, outcome: Track, start: int, stop: int, cooldown_hours: int = 24
) -> Log:
    """The log of the phase whose check times are `start` to `stop - 1`.

    The phase bounds check times only: a lookback may begin before it and a horizon end after it.
    A move that spans a suspect step is unknown: it triggers nothing and settles nothing.
    """
    back, ahead = theory.trigger.checks, theory.outcome.checks
    start = max(start, outcome.first)
    stop = max(start, min(stop, outcome.last + 1))

    watched = trigger.at_checks(start - back, stop)
    trigger_move = percent_move(watched[:-back], watched[back:])
    trigger_move[trigger.spans_suspect_step(start - back, stop - back, back)] = np.nan

    prices = outcome.at_checks(start, stop + ahead)
    entry, exit_ = prices[:-ahead], prices[ahead:]
    tested = exit_
    if theory.any_point:
        tested = outcome.extreme_after(
            start, stop, ahead, highest=theory.outcome.direction == "rises"
        )
    outcome_move = percent_move(entry, tested)
    suspect = outcome.spans_suspect_step(start, stop, ahead)
    outcome_move[np.isnan(exit_) | suspect] = np.nan
    known, held = ~np.isnan(outcome_move), is_beyond(theory.outcome, outcome_move)

    fired = np.flatnonzero(is_beyond(theory.trigger, trigger_move) & ~np.isnan(entry))
    events = fired[spaced(fired, -(-cooldown_hours // CHECK_HOURS))]
    due = (start + events + ahead <= outcome.last) & ~suspect[events]
    unsettled = np.where(due, VOID, PENDING)
    result = np.where(known[events], np.where(held[events], CONFIRMED, REFUTED), unsettled)

    # Events whose horizons overlap share one price move, so only one of them is evidence.
    settled = np.flatnonzero(known[events])
    independent = np.zeros(len(events), dtype=bool)
    independent[settled[spaced(events[settled], ahead)]] = True
    return Log(
        start=start,
        horizon=ahead,
        check=start + events,
        trigger_move_pct=trigger_move[events],
        entry_price=entry[events],
        exit_price=np.where(known[events], exit_[events], np.nan),
        outcome_move_pct=outcome_move[events],
        result=result,
        independent=independent,
        outcome_known=known,
        outcome_held=held,
    )


def tally(log: Log, as_of: Ints) -> Tally:
    """The counts at each check in `as_of`, using only outcomes whose horizon had passed by then."""
    logged = np.searchsorted(log.check, as_of, side="right")
    due = np.searchsorted(log.check, as_of - log.horizon, side="right")
    checks_due = np.clip(as_of - log.horizon - log.start + 1, 0, len(log.outcome_known))
    confirmed, refuted, void = (_count(log.result == r, due) for r in (CONFIRMED, REFUTED, VOID))
    base_checks = _count(log.outcome_known, checks_due)
    with np.errstate(invalid="ignore"):
        base_rate = _count(log.outcome_held, checks_due) / base_checks
    return Tally(
        confirmed=confirmed,
        refuted=refuted,
        void=void,
        pending=logged - confirmed - refuted - void,
        independent=_count(log.independent, due),
        independent_confirmed=_count(log.independent & (log.result == CONFIRMED), due),
        base_checks=base_checks,
        base_rate=base_rate,
    )


def _count(flags: Flags, among_first: Ints) -> Ints:
    return np.concatenate(([0], np.cumsum(flags)))[among_first]
