"""The order in which symbols are fetched, so that under a rate limit each still gets its turn."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from aftercast.market.coverage import Coverage, Need, last_close
from aftercast.market.instruments import Instrument
from aftercast.settings.model import Settings
from aftercast.windows.benchmark import benchmark_of

# What has gone without a turn for so long counts as due, or new windows could keep it out for ever.
LONGEST_WAIT = timedelta(days=7)


def in_turn(
    wanted: Collection[int],
    needs: Iterable[Need],
    known: Mapping[int, Coverage],
    instruments: Mapping[int, Instrument],
    settings: Settings,
    now: datetime,
) -> tuple[list[int], list[int]]:
    """Order the wanted instruments: the benchmarks, and then the others.

    Of those, what is due comes first. Among equals, the one that has waited longest does.
    """
    one_per_market = {one.market: one.symbol for one in instruments.values()}.values()
    benchmarks = {benchmark_of(symbol, settings) for symbol in one_per_market}
    due = {
        need.instrument_id
        for need in needs
        if _is_due(need, known.get(need.instrument_id), instruments[need.instrument_id], now)
    }

    def place(id: int) -> tuple[bool, datetime, bool, int]:
        have = known.get(id)
        since = (have and have.waiting_since) or now
        return id not in due and now - since < LONGEST_WAIT, since, have is not None, id

    ordered = sorted(wanted, key=place)
    first = [id for id in ordered if instruments[id].symbol in benchmarks]
    return first, [id for id in ordered if id not in first]


def with_blocker_last(covered: list[Coverage], benchmarks: int, now: datetime) -> list[Coverage]:
    """Restart the wait of a symbol that was refused right after the benchmarks were answered.

    The feed may refuse that symbol alone. It would then be first, and end the asking, for ever.
    """
    waits = [bool(each.waiting_since) for each in covered[: benchmarks + 1]]
    if not benchmarks or waits != [False] * benchmarks + [True]:
        return covered
    blocker = replace(covered[benchmarks], waiting_since=now)
    return [*covered[:benchmarks], blocker, *covered[benchmarks + 1 :]]


def _is_due(need: Need, have: Coverage | None, instrument: Instrument, now: datetime) -> bool:
    """Tell whether its days are over, and no feed has had a turn at them since."""
    if need.end > now.date():
        return False
    last_day, closed_at = last_close(instrument.market, now, need.end)
    if have is None:
        return True
    untried = have.state == "imported" or have.checked_at < closed_at or bool(have.waiting_since)
    return untried and not have.covers(need.start, last_day)
