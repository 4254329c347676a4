"""Loading the prices behind some chains, and telling what is not yet known about them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import pandas as pd

from aftercast.attribution.loading.instruments import ChainInstruments
from aftercast.attribution.rules.panel import build_panel
from aftercast.attribution.rules.periods import ChainPrices, Period, plan_periods
from aftercast.attribution.rules.records import Chain, Unused, Window
from aftercast.attribution.rules.returns import SuspectPrice
from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book
from aftercast.market.calendars import last_closed_day, trading_days
from aftercast.market.coverage import Need, unanswered
from aftercast.market.rates import EVIDENCE, closing_rates
from aftercast.wording import first_few


@dataclass(frozen=True)
class Priced:
    prices: ChainPrices
    periods: list[Period]
    unused: list[Unused]
    book: PriceBook
    # The first day whose closing exchange rate is yet to be seen, in the next day's bar.
    unsettled_from: date

    @property
    def bought(self) -> set[str]:
        return {period.chain.run_id for period in self.periods}

    def explain(self, suspect: SuspectPrice) -> str:
        panel = self.prices.panel
        instrument_id = list(panel.columns)[suspect.column]
        row = self.book.last_row([instrument_id], [panel.day(suspect.row)])[0]
        return self.book.why_suspect(int(row))


@dataclass(frozen=True)
class Unanswered:
    """Something that a source has yet to answer, and the last day that does not depend on it."""

    reason: str
    sure_through: date


def price_chains(
    home: Home,
    instruments: ChainInstruments,
    chains: Sequence[Chain],
    window: Window,
    now: datetime,
) -> Priced:
    """Load these chains' prices from just before the first is bought, and plan their periods."""
    rules = instruments.rules
    origin = max(chains[0].decided, window.start - timedelta(1)) - timedelta(rules.max_gap_days)
    held = {each for chain in chains for each in instruments.held[chain.run_id] if each is not None}
    rates = set(instruments.rates.values())
    book = load_book(home, held | rates, now, origin)
    bars, unsettled_from = book.bars.assign(opening_rate=False), date.max
    evidence = load_book(home, rates, now, origin - EVIDENCE).bars if rates else bars.iloc[:0]
    for rate, pair in evidence.groupby("instrument_id"):
        closes = closing_rates(pair)[pair["date"] >= pd.Timestamp(origin)]
        for name in ("close", "opening_rate"):
            bars.loc[book.ids == rate, name] = closes[name].to_numpy()
        last = pair["date"].iloc[-1].date()
        # A file that stops will never bring that bar.
        if closes["awaits_next"].any() and (now.date() - last).days <= rules.max_gap_days:
            unsettled_from = min(unsettled_from, last)
    markets = {each: instruments.by_id[each].market for each in held}
    closed = {
        market: trading_days(
            market, origin, max(origin, last_closed_day(market, now, window.end)), expected=True
        )
        for market in set(markets.values())
    }
    sessions = {each: closed[market] for each, market in markets.items()}
    prices = ChainPrices(
        panel=build_panel(bars, sessions, origin, window.end),
        instruments=instruments.held,
        currencies={each: instruments.by_id[each].currency for each in held},
        rates=instruments.rates,
    )
    return Priced(prices, *plan_periods(chains, window, prices, rules), book, unsettled_from)


def find_unanswered(
    home: Home, instruments: ChainInstruments, now: datetime, bought: Collection[str] | None = None
) -> Unanswered | None:
    """Find the earliest prices or classes that a source has yet to answer for. Offline, none."""
    if home.offline:
        return None
    outages = [_price_outage(home, instruments, now, bought)]
    if unasked := instruments.unasked():
        reason = (
            f"the sector and country of {_named(instruments, unasked)}: Yahoo has not answered "
            "(`aftercast classify FILE` can give them instead)"
        )
        outages.append(Unanswered(reason, min(unasked.values())))
    return min(filter(None, outages), key=lambda outage: outage.sure_through, default=None)


def _price_outage(
    home: Home, instruments: ChainInstruments, now: datetime, bought: Collection[str] | None
) -> Unanswered | None:
    lacking = {need.instrument_id for need in unanswered(home, instruments.needs(bought), now)}
    gap = timedelta(instruments.rules.max_gap_days)
    by_chain = [
        Need(each, eve - gap, end)
        for chain, eve, end in (instruments.spans(bought) if lacking else ())
        for each in sorted(instruments.priced(chain) & lacking)
    ]
    reasons = unanswered(home, by_chain, now)
    if not reasons:
        return None

    def sure_through(need: Need) -> date:
        have = instruments.coverage.get(need.instrument_id)
        answered = have.through if have and have.reaches_back_to(need.start) else None
        return max(answered or date.min, need.start + gap)

    first = min(reasons, key=sure_through)
    names = _named(instruments, {need.instrument_id for need in reasons})
    return Unanswered(f"prices of {names}: {reasons[first]}", sure_through(first))


def _named(instruments: ChainInstruments, ids: Collection[int]) -> str:
    return first_few(sorted(instruments.by_id[each].symbol for each in ids))
