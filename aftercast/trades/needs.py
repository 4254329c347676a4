"""The daily prices that fills call for, and those that no source has answered for."""

from datetime import date, datetime, timedelta

import sqlalchemy as sa

from aftercast.home import Home
from aftercast.market.conversion import symbols_to_fetch
from aftercast.market.coverage import Need, unanswered
from aftercast.market.instruments import Directory, describe
from aftercast.store.tables.trades import fills
from aftercast.trades.live import IS_LIVE
from aftercast.windows.benchmark import benchmark_of

# Enough for the 20 bars before a decision that habits look at.
WARM_UP = timedelta(days=45)


def price_needs(home: Home, now: datetime) -> list[Need]:
    """List each traded stock, its benchmark and its exchange rates, from before its first fill."""
    needs, others = _wanted(home, now)
    if others:
        with home.ledger.write() as conn:
            directory = Directory(conn)
            needs += [Need(directory.resolve(name), *span) for name, span in others.items()]
    return needs


def outages(home: Home, now: datetime) -> dict[int, str]:
    """Say, for each needed instrument that a source has yet to answer for, why it has not."""
    if home.offline:
        return {}
    needs, others = _wanted(home, now)
    with home.ledger.read() as conn:
        directory = Directory(conn)
    needs += [Need(known, *span) for s, span in others.items() if (known := directory.lookup(s))]
    return {need.instrument_id: why for need, why in unanswered(home, needs, now).items()}


def _wanted(home: Home, now: datetime) -> tuple[list[Need], dict[str, tuple[date, date]]]:
    """List the stocks' needs, and by symbol the spans of the benchmarks and rates.

    A stock that was sold is still needed, since its sale is compared with keeping it.
    """
    kinds = fills.c["instrument_id", "currency", "fees_currency"]
    query = sa.select(*kinds, sa.func.min(fills.c.date))
    query = query.where(IS_LIVE, fills.c.instrument_id.is_not(None)).group_by(*kinds)
    with home.ledger.read() as conn:
        rows, instruments = conn.execute(query).all(), describe(conn)
    base, tomorrow = home.settings.attribution.base_currency, now.date() + timedelta(days=1)
    needs, firsts = [], dict[str, date]()
    for instrument_id, paid_in, fees_in, first in map(list, rows):
        one = instruments[instrument_id]
        needs.append(Need(one.id, first - WARM_UP, tomorrow))
        pairs = [(one.currency, base), *((c, one.currency) for c in (paid_in, fees_in) if c)]
        for symbol in (benchmark_of(one.symbol, home.settings), *symbols_to_fetch(pairs)):
            if symbol:
                firsts[symbol] = min(first - WARM_UP, firsts.get(symbol, date.max))
    return needs, {symbol: (first, tomorrow) for symbol, first in firsts.items()}
