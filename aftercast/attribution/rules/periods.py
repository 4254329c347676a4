"""When each chain was bought and sold, holding by holding.

A portfolio cannot be traded before it is decided, and its exchanges close at different hours. So
each holding is bought at its first close dated after the chain's UTC date. This execution lag
is what keeps a chain from being credited with a move that its authors had already seen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from aftercast.arrays import Flags, Ints
from aftercast.attribution.rules.panel import NEVER, Panel
from aftercast.attribution.rules.records import Chain, Unused, Window
from aftercast.market.currencies import Route, routes
from aftercast.settings.attribution import AttributionSettings


@dataclass(frozen=True)
class ChainPrices:
    """The panel, and how to find a chain's holdings and their exchange rates in it."""

    panel: Panel
    instruments: Mapping[str, Sequence[int | None]]  # by run id, in the order of the holdings
    currencies: Mapping[int, str]  # by instrument id
    rates: Mapping[str, int]  # instrument id by FX symbol


@dataclass(frozen=True)
class Period:
    """One chain's time in force. Days are rows of the panel; arrays have one entry a holding."""

    chain: Chain
    columns: Ints
    has_price: Flags
    entry: Ints  # NEVER for one that has no price or no exchange rate to be bought at
    excused_until: Ints  # before this day it is unbought only because its exchange is shut
    conversions: list[tuple[Route, Flags]]
    next_decided: int = NEVER
    next_bought: int = NEVER

    @property
    def bought(self) -> int:
        weighted = np.array([holding.weight > 0 for holding in self.chain.holdings])
        return int(self.entry[weighted].min())


def plan_periods(
    chains: Sequence[Chain], window: Window, prices: ChainPrices, rules: AttributionSettings
) -> tuple[list[Period], list[Unused]]:
    """Plan to hold each chain until the next is bought. One that is never bought ends nothing."""
    periods: list[Period] = []
    unused = []
    last_row = prices.panel.row(window.end)
    for chain in reversed(chains):
        period = _purchase(chain, window, prices, rules)
        if period.bought == NEVER:
            unused.append(_never_bought(period, window, last_row))
        elif not periods:
            periods.append(period)
        elif (following := periods[-1]).bought < period.bought:
            detail = f"by {following.chain.run_id} before it could be bought"
            unused.append(Unused(chain.run_id, "superseded", detail))
        else:
            decided = prices.panel.row(following.chain.decided)
            periods.append(replace(period, next_decided=decided, next_bought=following.bought))
    return periods[::-1], unused[::-1]


def _never_bought(period: Period, window: Window, last_row: int) -> Unused:
    chain = period.chain
    if chain.decided >= window.end or (period.excused_until > last_row).any():
        reason = "emitted too late to be bought in the window"
        return Unused(chain.run_id, reason, f"emitted {chain.decided}")
    lacking = "an exchange rate" if period.has_price.any() else "a close"
    return Unused(chain.run_id, "no prices", f"no holding has {lacking} to be bought at")


def _purchase(
    chain: Chain, window: Window, prices: ChainPrices, rules: AttributionSettings
) -> Period:
    panel, gap = prices.panel, rules.max_gap_days
    ids = prices.instruments[chain.run_id]
    columns = np.array([panel.column(instrument_id) for instrument_id in ids])
    decided, opens = panel.row(chain.decided), panel.row(window.start)

    eve = max(decided, opens - 1)
    entry = panel.bar_after[eve, columns]
    before = panel.last_bar[eve, columns]
    recently_traded = before >= max(decided, opens) - gap
    # Only a chain carried into the window can have a close that is after it and before the window.
    entry = np.where(recently_traded & (before > decided), before, entry)
    has_price = entry <= eve + gap

    currencies = np.array([prices.currencies.get(each or 0, "") for each in ids])
    wanted_on = np.where(has_price, entry, eve)
    conversions, has_rate = _conversions(currencies, wanted_on, prices, rules)
    _, rate_on_eve = _conversions(currencies, np.full(len(ids), eve), prices, rules)

    reopens = np.minimum(np.minimum(panel.session_after[eve, columns], entry), eve + gap)
    return Period(
        chain=chain,
        columns=columns,
        has_price=has_price,
        entry=np.where(has_price & has_rate, entry, NEVER),
        excused_until=np.where(recently_traded & rate_on_eve, reopens, eve),
        conversions=[(route, users & has_price) for route, users in conversions],
    )


def _conversions(
    currencies: np.ndarray, days: Ints, prices: ChainPrices, rules: AttributionSettings
) -> tuple[list[tuple[Route, Flags]], Flags]:
    """Give each holding the first route with fresh rates on its day, and mark those given one."""
    found, has_rate = [], np.zeros(len(currencies), bool)
    for currency in sorted(set(currencies.tolist()) - {""}):
        for route in routes(currency, rules.base_currency):
            users = (currencies == currency) & ~has_rate
            for symbol, _ in route:
                column = prices.panel.column(prices.rates.get(symbol))
                users &= days - prices.panel.last_bar[days, column] <= rules.max_gap_days
            if users.any():
                found.append((route, users))
                has_rate |= users
    return found, has_rate
