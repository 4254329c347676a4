"""What a hypothesis claims, and that claim in plain English."""

from dataclasses import dataclass, replace
from typing import Literal

EXAMPLE = "when ETH rises more than 3% in 24h, NEAR rises within the next 48h"
CHECK_HOURS = 6
LONGEST_HOURS = 365 * 24

Direction = Literal["rises", "falls", "moves"]


@dataclass(frozen=True)
class Move:
    """A price change beyond `threshold_pct` over `hours`. "moves" means either way."""

    symbol: str
    direction: Direction
    threshold_pct: float
    hours: int

    @property
    def checks(self) -> int:
        return self.hours // CHECK_HOURS


@dataclass(frozen=True)
class Theory:
    """Whenever `trigger` has just happened, `outcome` follows."""

    trigger: Move
    outcome: Move
    # Whether any hourly price up to the horizon may confirm it, or only the last.
    any_point: bool = False

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.trigger.symbol, self.outcome.symbol)))

    @property
    def mirror(self) -> Move | None:
        """Return the outcome's size the other way, or None if it lacks a size or a direction."""
        if self.outcome.direction == "moves" or not self.outcome.threshold_pct:
            return None
        opposite: Direction = "falls" if self.outcome.direction == "rises" else "rises"
        return replace(self.outcome, direction=opposite)


def format_hours(hours: int) -> str:
    return f"{hours // 24} days" if hours > 48 and hours % 24 == 0 else f"{hours} hours"


def format_number(value: float) -> str:
    """Write a threshold as people do: no exponent, no trailing zeros."""
    return f"{value:.6f}".rstrip("0").rstrip(".")


def describe_trigger(theory: Theory) -> str:
    move = theory.trigger
    either_way = " either way" if move.direction == "moves" else ""
    return (
        f"{move.symbol} {move.direction} more than {format_number(move.threshold_pct)}%"
        f"{either_way} in {format_hours(move.hours)}"
    )


def describe_outcome(theory: Theory) -> str:
    move = theory.outcome
    amount = f" more than {format_number(move.threshold_pct)}%" if move.threshold_pct else ""
    amount += " either way" if move.direction == "moves" else ""
    when = "at any point within" if theory.any_point else "over"
    return f"{move.symbol} {move.direction}{amount} {when} the next {format_hours(move.hours)}"


def describe(theory: Theory) -> list[str]:
    """Say back to the user how the hypothesis was read, a line for each part."""
    counts = (
        "Any hourly price in that time can confirm it; it is settled at the end."
        if theory.any_point
        else 'Only the price at the end counts ("at any point within" would test every hour).'
    )
    lines = [
        f"Trigger: {describe_trigger(theory)}.",
        f"Outcome: {describe_outcome(theory)}. {counts}",
    ]
    if mirror := theory.mirror:
        lines.append(
            f"Mirror: {mirror.symbol} {mirror.direction} as far. The outcome must beat that too, "
            "since wild prices reach a size either way."
        )
    return lines
