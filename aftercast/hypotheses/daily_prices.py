"""The daily closes that hypotheses on stocks and the like are checked on, and what they lack."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import partial

import numpy as np

from aftercast.clock import DAY, as_utc
from aftercast.engine.sharing import shared
from aftercast.home import Home
from aftercast.hypotheses.coverage import daily_needs
from aftercast.hypotheses.records import UNREGISTERED, Hypothesis
from aftercast.hypotheses.rules.closes import closes_of
from aftercast.hypotheses.rules.daily_checks import NO_END, DailyChecks
from aftercast.hypotheses.rules.track import microseconds
from aftercast.hypotheses.theory import Gap
from aftercast.market.book import load_book
from aftercast.market.calendars import last_closed_day
from aftercast.market.coverage import NOT_FETCHED, Need, unanswered
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.wording import counted, first_few

# Long enough to hold a trading day.
_FORTNIGHT = timedelta(days=14)


class DailyPrices:
    """All the stored closes of some hypotheses' symbols, up to `now`.

    A coin's day without a daily bar is made of its hourly prices.
    """

    def __init__(self, home: Home, records: Sequence[Hypothesis], now: datetime) -> None:
        self._offline, self._now = home.offline, now
        needs = [need for record in records for need in daily_needs(record, now).values()]
        # Outages first: prices fetched between the two reads can then only be understated.
        self._outages = unanswered(home, [*needs, *map(_first_days, needs)], now)
        ids = sorted({need.instrument_id for need in needs})
        load = partial(load_book, home, ids, now, hourly=True)
        self.book = shared(home, f"closes of {ids}", (PRICE_BARS.name, CRYPTO_BARS.name), now, load)
        self._closes = {number: closes_of(self.book, number) for number in self.book.instruments}

    def checks(self, record: Hypothesis, phase: str) -> tuple[DailyChecks, list[str]]:
        """Give a phase's checks, and a sentence for each thing that their prices lack."""
        begins, ends = record.phase_span(phase)
        caveats, shares, is_fetched = [], {}, True
        for symbol, need in daily_needs(record, self._now).items():
            # Judging a phase whose beginning is still to be fetched would lose its first events.
            unfetched = self._outages.get(_first_days(need))
            is_fetched = is_fetched and not unfetched
            if unfetched or not len(self._closes[need.instrument_id]):
                caveats.append(f"No prices for {symbol}. {self._remedy(record, unfetched)}")
            else:
                caveats += self._gaps(record, phase, symbol, need)
            day = self.book.instruments[need.instrument_id].market.today(record.registered_at)
            shares[symbol] = self.book.factor_at([need.instrument_id], [day], splits_only=True)[0]
        start, stop = microseconds(begins), microseconds(ends) if ends else NO_END
        series = {symbol: self._closes[number] for symbol, number in record.instruments.items()}
        firsts = {name: each.days[0].item() for name, each in series.items() if len(each)}
        if (first := max(firsts.values(), default=date.min)) > begins.date() + _FORTNIGHT:
            latest = first_few([name for name, day in firsts.items() if day == first])
            caveats.insert(0, f"Prices for {latest} begin on {first}.")
        checks = DailyChecks(record.theory, series, start, stop if is_fetched else start, shares)
        return checks, caveats

    def _remedy(self, record: Hypothesis, outage: str | None) -> str:
        if outage:
            return "`aftercast run` fetches them." if outage == NOT_FETCHED else f"{outage}."
        if self._offline:
            return "Import daily ones with `aftercast prices import`, or run without --offline."
        if record.hypothesis_id == UNREGISTERED:
            return "The source has none, so it may be mistyped."
        void = f"aftercast hypothesis void {record.hypothesis_id}"
        return f"The source has none. If it is mistyped, `{void}` withdraws it."

    def _gaps(self, record: Hypothesis, phase: str, symbol: str, need: Need) -> Iterator[str]:
        """Say what a symbol's closes lack within a phase, a sentence for each gap."""
        closes = self._closes[need.instrument_id]
        until = record.prices_until(self._now, phase)
        outage = self._outages.get(need)
        if (last := closes.days[-1].item()) < self._last_due(need, until, is_down=bool(outage)):
            cause = f" {self._remedy(record, outage)}" if outage else ""
            yield f"Prices for {symbol} end on {last}, so later checks wait.{cause}"
        times = [microseconds(record.prices_from(symbol, phase)), microseconds(until)]
        start, end = (closes.known_at.searchsorted(times, side="right") - 1).clip(0)
        if missing := int(closes.missing[end] - closes.missing[start]):
            yield (
                f"{symbol} has no close for {counted(missing, 'trading day')}. A short span "
                "across such a day is left out, and a long one runs a day longer."
            )
        if closes.suspect[end] > closes.suspect[start]:
            row = closes.suspect.searchsorted(closes.suspect[start], side="right")
            why = self.book.why_suspect(
                self.book.last_row([need.instrument_id], [closes.days[row]])[0]
            )
            yield f"{why}. Moves across it wait."
        has_gap = any(isinstance(c, Gap) and c.symbol == symbol for c in record.theory.trigger)
        if has_gap and (lacking := int(np.isnan(closes.open[start : end + 1]).sum())):
            yield f"{symbol} has no opening price on {counted(lacking, 'day')}, so no gap either."

    def _last_due(self, need: Need, until: datetime, is_down: bool) -> date:
        """Find the last day that should have a close. With no calendar, one may be a holiday."""
        market = self.book.instruments[need.instrument_id].market
        day = last_closed_day(market, until, expected=True)
        if market.calendar is None and not is_down:
            return last_closed_day(market, as_utc(day), day - DAY)
        return day


def _first_days(need: Need) -> Need:
    return Need(need.instrument_id, need.start, min(need.start + _FORTNIGHT, need.end))
