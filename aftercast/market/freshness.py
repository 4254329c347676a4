"""Whether the daily prices that the records call for are there, and can be believed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from aftercast.home import Home
from aftercast.market.calendars import last_closed_day
from aftercast.market.coverage import Need, read_coverage, unanswered
from aftercast.market.instruments import describe
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.market.warnings import suspect_notes
from aftercast.wording import first_few

# A vendor can be a few days late with a bar, and not every market's holidays are known.
LATE_AFTER = timedelta(days=4)
# A symbol whose feed answers, but has had no bar for this long, is taken as delisted.
DELISTED_AFTER = timedelta(days=30)
SUSPECTS_WITHIN = timedelta(days=90)


def outages(home: Home, needs: Sequence[Need]) -> list[str]:
    """Say which symbols no feed has answered for, a sentence for each cause."""
    with home.ledger.read() as conn:
        instruments = describe(conn)
    symbols = defaultdict(set)
    for need, why in unanswered(home, needs).items():
        symbols[why].add(instruments[need.instrument_id].symbol)
    return [f"No answer for {first_few(sorted(named))}: {why}." for why, named in symbols.items()]


def stale_prices(home: Home, needs: Sequence[Need]) -> list[str]:
    """Say which symbols are needed up to today and have no recent bar, apart from outages."""
    now = home.now()
    wanted = {need.instrument_id for need in needs if need.start <= now.date() <= need.end}
    wanted -= {need.instrument_id for need in unanswered(home, needs)}
    with home.ledger.read() as conn:
        instruments, covered = describe(conn, wanted), read_coverage(conn)
    since, where = now - DELISTED_AFTER, {"instrument_id": wanted}
    bars = home.warehouse.read(PRICE_BARS, since, now, where, ["instrument_id", "date"])
    latest = bars.groupby("instrument_id")["date"].max().dt.date.to_dict()
    # A coin's days can be made of its hourly prices.
    where = {"instrument_id": wanted - latest.keys()}
    hourly = home.warehouse.read(CRYPTO_BARS, since, now, where, ["instrument_id", "time"])
    latest |= hourly.groupby("instrument_id")["time"].max().dt.date.to_dict()
    markets = {one.market for one in instruments.values()}
    due = {market: last_closed_day(market, now) - LATE_AFTER for market in markets}
    symbols = defaultdict(list)
    for id, one in instruments.items():
        if not one.listed:
            continue
        if id in latest and latest[id] < due[one.market]:
            symbols[f"end on {latest[id]}"].append(one.symbol)
        elif id not in latest and (home.offline or id not in covered or covered[id].state != "ok"):
            symbols[f"are missing for the last {DELISTED_AFTER.days} days"].append(one.symbol)
    return [f"Prices for {first_few(sorted(named))} {fault}." for fault, named in symbols.items()]


def suspect_steps(home: Home, needs: Sequence[Need]) -> list[str]:
    """Describe the needed symbols' recent suspect steps, and older ones that hold a skip up."""
    with home.ledger.read() as conn:
        names = {id: one.symbol for id, one in describe(conn).items()}
    recent = home.now().date() - SUSPECTS_WITHIN
    held_up = [need for need in needs if need.refresh and need.start < recent]
    deep = {names[need.instrument_id] for need in held_up}
    current = {names[need.instrument_id] for need in needs if need.end >= recent} - deep
    return [
        *(suspect_notes(home, deep, min(need.start for need in held_up)) if deep else ()),
        *(suspect_notes(home, current, recent) if current else ()),
    ]
