"""Each period valued at the window's end, and the sums over periods."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from aftercast.arrays import Flags
from aftercast.attribution.rules.effects import BPS, model_of, period_effects, recorded_weights
from aftercast.attribution.rules.linking import carino_link, compounded
from aftercast.attribution.rules.panel import NEVER
from aftercast.attribution.rules.periods import ChainPrices, Period
from aftercast.attribution.rules.records import Chain, Classes, HouseView, Tilt
from aftercast.attribution.rules.returns import Returns, grown
from aftercast.attribution.rules.shapley import tilt_values
from aftercast.attribution.rules.taxonomy import GROUPS
from aftercast.attribution.rules.weights import has_scores
from aftercast.settings.attribution import AttributionSettings


class Line(NamedTuple):
    """One holding in one period. Weights and returns are fractions."""

    symbol: str
    weight: float  # as recorded, among all holdings
    classes: Classes
    unclassified: bool
    dropped: str | None  # why
    bought: date | None
    valued: date | None
    total_return: float
    local_return: float
    vendor_return: float | None
    stopped: bool
    stale_rate: bool
    opening_rate: bool


@dataclass(frozen=True)
class PeriodTotals:
    chain: Chain
    start: date
    end: date
    exact: bool
    recorded: float
    neutral: float
    by_group: dict[str, float]
    by_tilt: dict[Tilt, float]
    sampled: frozenset[str]
    lines: list[Line]

    @property
    def dropped_weight(self) -> float:
        return sum(line.weight for line in self.lines if line.dropped)

    @property
    def unclassified_weight(self) -> float:
        return sum(line.weight for line in self.lines if line.unclassified)

    @property
    def recorded_late(self) -> bool:
        return self.chain.recorded is not None and self.chain.recorded.date() > self.start


@dataclass(frozen=True)
class Totals:
    """Periods added up. Figures are in basis points."""

    periods: Sequence[PeriodTotals]

    @property
    def active(self) -> float:
        return BPS * sum(period.recorded - period.neutral for period in self.periods)

    @property
    def by_group(self) -> dict[str, float]:
        return {g: BPS * sum(period.by_group[g] for period in self.periods) for g in GROUPS}

    @property
    def model(self) -> float:
        return sum(self.by_group.values())

    @property
    def residual(self) -> float:
        return self.active - self.model

    @property
    def by_tilt(self) -> dict[Tilt, float]:
        """Sum each tilt's value. A key tilted differently in two versions counts as two tilts."""
        sums: dict[Tilt, float] = defaultdict(float)
        for period in self.periods:
            for tilt, value in period.by_tilt.items():
                sums[tilt] += BPS * value
        return dict(sorted(sums.items()))

    @property
    def sampled(self) -> frozenset[str]:
        return frozenset().union(*(period.sampled for period in self.periods))

    @property
    def compounded_recorded(self) -> float:
        return BPS * compounded(np.array([period.recorded for period in self.periods]))

    @property
    def compounded_neutral(self) -> float:
        return BPS * compounded(np.array([period.neutral for period in self.periods]))

    @property
    def linked_active(self) -> float:
        return self.compounded_recorded - self.compounded_neutral

    @property
    def linked(self) -> dict[str, float]:
        """Scale the groups and the residual so that they add up to `linked_active`."""
        recorded = np.array([period.recorded for period in self.periods])
        neutral = np.array([period.neutral for period in self.periods])
        groups = np.array([[period.by_group[g] for g in GROUPS] for period in self.periods])
        effects = np.column_stack([groups, recorded - neutral - groups.sum(axis=1)])
        parts = BPS * carino_link(recorded, neutral, effects)
        return dict(zip((*GROUPS, "residual"), parts.tolist(), strict=True))

    @property
    def quality(self) -> str:
        return "exact" if all(period.exact for period in self.periods) else "approximate"

    @property
    def run_ids(self) -> list[str]:
        return [period.chain.run_id for period in self.periods]

    @property
    def lines(self) -> Iterable[Line]:
        return (line for period in self.periods for line in period.lines)

    @property
    def covered(self) -> set[str]:
        return {line.symbol for line in self.lines if not line.dropped}

    @property
    def never_covered(self) -> set[str]:
        return {line.symbol for line in self.lines} - self.covered

    @property
    def segments(self) -> "dict[str, Totals]":
        """Split the periods by version, in the order the versions were first held."""
        by_version = defaultdict(list)
        for period in self.periods:
            by_version[period.chain.view.version_id].append(period)
        return {version: Totals(periods) for version, periods in by_version.items()}


def period_totals(
    period: Period,
    classes: Sequence[Classes],
    returns: Returns,
    prices: ChainPrices,
    rules: AttributionSettings,
) -> PeriodTotals:
    """Value and attribute one period, from its returns on the panel's last day."""
    chain, covered = period.chain, returns.covered[0]
    effects = period_effects(chain, classes, returns.total, returns.covered, rules)
    groups = [tilt.group for tilt in chain.view.tilts]
    shares = tilt_values(model_of(chain, classes, covered, rules), groups, returns.total[0])
    return PeriodTotals(
        chain=chain,
        start=prices.panel.day(period.bought),
        end=prices.panel.day(returns.valued_at[returns.held].max()),
        exact=has_scores(chain.holdings),
        recorded=float(effects.recorded[0]),
        neutral=float(effects.neutral[0]),
        by_group=dict(zip(GROUPS, effects.by_group[0].tolist(), strict=True)),
        by_tilt=dict(zip(chain.view.tilts, shares.values.tolist(), strict=True)),
        sampled=shares.sampled,
        lines=_lines(period, classes, returns, prices, rules.max_gap_days),
    )


def is_unclassified(classes: Classes, view: HouseView) -> bool:
    """Tell whether a holding has no class, or lacks a sector or region that the view tilts by."""
    tilted = {tilt.group for tilt in view.tilts} - {"themes"}
    return not any(map(classes.keys, GROUPS)) or not all(map(classes.keys, tilted))


def _lines(
    period: Period, classes: Sequence[Classes], returns: Returns, prices: ChainPrices, gap: int
) -> list[Line]:
    panel, held, valued_at = prices.panel, returns.held[0], returns.valued_at[0]
    weights, covered = recorded_weights(period.chain), returns.covered[0].tolist()
    vendor = grown(panel.vendor_growth, period, returns.valued_at)[0] - 1
    sold = valued_at > period.next_decided
    missed_close = panel.session_after[valued_at, period.columns]
    stopped = held & ~sold & (missed_close < min(period.next_decided + gap + 1, NEVER))
    stale_rate, opening_rate = _poor_rates(period, returns, prices, gap)

    def line(at: int) -> Line:
        lacking = "no exchange rate" if period.has_price[at] else "no price"
        return Line(
            symbol=period.chain.holdings[at].symbol,
            weight=float(weights[at]),
            classes=classes[at],
            unclassified=covered[at] and is_unclassified(classes[at], period.chain.view),
            dropped=None if covered[at] else lacking,
            bought=panel.day(period.entry[at]) if held[at] else None,
            valued=panel.day(valued_at[at]) if held[at] else None,
            total_return=float(returns.total[0, at]),
            local_return=float(returns.local[0, at]),
            vendor_return=float(vendor[at]) if moved[at] and np.isfinite(vendor[at]) else None,
            stopped=bool(stopped[at]),
            stale_rate=bool(held[at] and stale_rate[at]),
            opening_rate=bool(moved[at] and opening_rate[at]),
        )

    moved = held & (valued_at > period.entry)
    return [line(at) for at in range(len(weights))]


def _poor_rates(
    period: Period, returns: Returns, prices: ChainPrices, gap: int
) -> tuple[Flags, Flags]:
    """Find the holdings valued at an old exchange rate, and those converted at a day's open."""
    panel, valued_at = prices.panel, returns.valued_at[0]
    ends = np.stack([np.minimum(period.entry, valued_at), valued_at])
    stale, opening = np.zeros((2, len(valued_at)), dtype=bool)
    for route, users in period.conversions:
        for symbol, _ in route:
            column = panel.column(prices.rates[symbol])
            rate_of = panel.last_bar[ends, column]
            stale |= users & (valued_at - rate_of[1] > gap)
            opening |= users & panel.opening_rate[np.maximum(rate_of, 0), column].any(axis=0)
    return stale, opening
