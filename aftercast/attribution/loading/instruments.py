"""Which instruments a view's chains hold, and the prices and classes that those call for."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache, cached_property

from aftercast.attribution.loading.classes import YAHOO, ClassHistory
from aftercast.attribution.loading.inputs import every_subject
from aftercast.attribution.rules.records import Chain, ClassesByChain
from aftercast.attribution.rules.selection import Selection
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.coverage import Coverage, Need, read_coverage
from aftercast.market.currencies import routes
from aftercast.market.instruments import Directory, Instrument, describe
from aftercast.market.symbols import normalise
from aftercast.settings.attribution import AttributionSettings

Lookup = Callable[[str, date | None], int | None]

# A weekend and a holiday.
_NEXT_BAR_WITHIN = timedelta(days=4)


@dataclass(frozen=True)
class ChainInstruments:
    selection: Selection
    rules: AttributionSettings
    held: Mapping[str, Sequence[int | None]]  # by run id; None for text that is no symbol
    by_id: Mapping[int, Instrument]
    rates: Mapping[str, int]  # every known FX symbol that could serve
    coverage: Mapping[int, Coverage]
    history: ClassHistory

    @cached_property
    def classes(self) -> ClassesByChain:
        return {
            chain.run_id: tuple(self.history.on(i, day) for i in self.held[chain.run_id])
            for chain in self.selection.chains
            for day in [chain.decided]
        }

    def priced(self, chain: Chain) -> set[int]:
        """Return the ids of the chain's instruments, and of the exchange rates fetched for them."""
        ids = {each for each in self.held[chain.run_id] if each is not None}
        currencies = {self.by_id[each].currency for each in ids}
        return ids | {self.rates[symbol] for symbol in _fetched_rates(currencies, self.rules)}

    def spans(self, bought: Collection[str] | None = None) -> Iterator[tuple[Chain, date, date]]:
        """Yield each chain, the eve of its purchase, and the last day on which it can be valued.

        A chain is ended by the next one that is `bought`: until prices tell, by the next one
        with any symbol that its source knows.
        """
        window, gap = self.selection.window, timedelta(self.rules.max_gap_days)
        end = window.end
        for chain in reversed(self.selection.chains):
            eve = max(chain.decided, window.start - timedelta(1))
            yield chain, eve, end
            if self._may_be_bought(chain) if bought is None else chain.run_id in bought:
                end = min(chain.decided + gap, window.end)

    def needs(self, bought: Collection[str] | None = None) -> list[Need]:
        """List the prices needed of each instrument, from its first chain to its last."""
        starts: dict[int, date] = {}
        ends: dict[int, date] = {}
        for chain, eve, end in self.spans(bought):
            ids = self.priced(chain)
            starts |= dict.fromkeys(ids, eve - timedelta(self.rules.max_gap_days))
            ends |= dict.fromkeys(ids - ends.keys(), end)
        return [Need(each, starts[each], ends[each]) for each in sorted(starts)]

    def wanted(self, bought: Collection[str] | None = None) -> list[Need]:
        """List what to fetch: the needs, and each rate's next bar, whose open may be its close."""
        rates = set(self.rates.values())
        return [
            replace(need, end=need.end + _NEXT_BAR_WITHIN) if need.instrument_id in rates else need
            for need in self.needs(bought)
        ]

    def unasked(self) -> dict[int, date]:
        """Find holdings that lack a tilted class and await Yahoo, each with its first day."""
        wanting: dict[int, date] = {}
        for chain in self.selection.chains:
            tilted, day = {tilt.group for tilt in chain.view.tilts}, chain.decided
            by_sector, by_region = "sectors" in tilted, "regions" in tilted
            for each in self.held[chain.run_id]:
                if each is None or self.history.entries(each, YAHOO):
                    continue
                known = self.history.on(each, day)
                lacking = (by_sector and not known.sector) or (by_region and not known.region)
                if lacking and self.by_id[each].listed:
                    wanting.setdefault(each, day)
        return wanting

    def _may_be_bought(self, chain: Chain) -> bool:
        return any(
            each not in self.coverage or self.coverage[each].state != "unknown"
            for each in self.held[chain.run_id]
            if each is not None
        )


def read_instruments(home: Home, selection: Selection, now: datetime) -> ChainInstruments:
    """Resolve the chains' symbols as meant on each chain's day, registering any that are new."""
    rules = home.settings.attribution
    with home.ledger.read() as conn:
        held = _resolved(selection.chains, Directory(conn).lookup)
    if held is None:
        with home.ledger.write() as conn:
            held = _resolved(selection.chains, Directory(conn).resolve)
    assert held is not None

    ids = {each for ids in held.values() for each in ids if each is not None}
    with home.ledger.read() as conn:
        currencies = {instrument.currency for instrument in describe(conn, ids).values()}
        directory = Directory(conn)
        new = [s for s in sorted(_fetched_rates(currencies, rules)) if directory.lookup(s) is None]
    if new:
        with home.ledger.write() as conn:
            for symbol in new:
                Directory(conn, symbol).resolve(symbol)

    with home.ledger.read() as conn:
        directory = Directory(conn)
        rates = {
            symbol: found
            for currency in currencies
            for route in routes(currency, rules.base_currency)
            for symbol, _ in route
            if (found := directory.lookup(symbol)) is not None
        }
        by_id = describe(conn, ids | set(rates.values()))
        history = ClassHistory(conn, now)
        return ChainInstruments(selection, rules, held, by_id, rates, read_coverage(conn), history)


def instruments_of_every_view(home: Home, now: datetime) -> list[ChainInstruments]:
    subjects, _ = every_subject(home, now, now.date())
    return [read_instruments(home, subject.selection, now) for subject in subjects]


def price_needs(home: Home, now: datetime) -> list[Need]:
    return [
        need
        for instruments in instruments_of_every_view(home, now)
        for need in instruments.wanted()
    ]


def _resolved(chains: Sequence[Chain], find: Lookup) -> dict[str, list[int | None]] | None:
    """Map each chain's symbols to ids, or return None if `find` does not know one of them."""
    held = {}
    for chain in chains:
        day, ids = chain.decided, []
        for holding in chain.holdings:
            found = find(holding.symbol, day) if _is_symbol(holding.symbol) else None
            if found is None and _is_symbol(holding.symbol):
                return None
            ids.append(found)
        held[chain.run_id] = ids
    return held


def _fetched_rates(currencies: Collection[str], rules: AttributionSettings) -> set[str]:
    return {symbol for each in currencies for symbol, _ in routes(each, rules.base_currency)[0]}


@cache
def _is_symbol(text: str) -> bool:
    try:
        normalise(text)
    except InputError:
        return False
    return True
