"""Asking the daily feeds for the bars that the store lacks, and for no others."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np
import sqlalchemy as sa

from aftercast.clock import real_now
from aftercast.engine.commit import commit
from aftercast.engine.stages import BEGINNING, Update
from aftercast.home import Home
from aftercast.market.basis import listed_splits
from aftercast.market.batch import BarBatch
from aftercast.market.calendars import as_days, last_closed_day, next_close
from aftercast.market.coverage import (
    OVERLAP,
    Coverage,
    Need,
    read_coverage,
    requests_for,
    write_coverage,
)
from aftercast.market.instruments import Instrument, describe
from aftercast.market.merging import Merge
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.series import DailyFeed, FeedDown, FeedPaused, NoSuchData, PriceSeries
from aftercast.store.health import report_feed
from aftercast.store.tables.core import feed_health
from aftercast.wording import counted, first_few
from resources.feeds.turns import in_turn, with_blocker_last

MOST_NAMED = 8
_MOST_DIGITS = 100
# Many exchanges reach Yahoo 20 minutes late, so a bar fetched sooner after its close may change.
QUOTE_DELAY = timedelta(minutes=30)

# Told what was just fetched, how many symbols have answered, and how many there are.
OnAnswer = Callable[[str, int, int], None]


@dataclass(frozen=True)
class FeedAnswer:
    instrument: Instrument
    start: date
    series: PriceSeries | None
    # "ok", "unknown" or "down", as in the coverage table.
    state: str
    # Each feed that answered or failed, with its problem if it was down.
    feeds: dict[str, str | None]
    # Whether the first feed was taking no requests, and no other answered.
    passed_over: bool = False

    @property
    def problem(self) -> str | None:
        return next(filter(None, self.feeds.values()), None) if self.state == "down" else None


def daily_feeds(home: Home) -> list[DailyFeed]:
    """Make the daily feeds: Yahoo, then Tiingo if a key is set. None at all when offline.

    A feed remembers for a while that it is down, so ask for new ones on each run.
    """
    if home.offline:
        return []
    # yfinance is slow to import, and many runs have nothing to fetch.
    from resources.feeds.tiingo import TiingoFeed
    from resources.feeds.yahoo import YahooFeed

    tiingo = TiingoFeed.of(home)
    return [YahooFeed.of(home), *([tiingo] if tiingo else [])]


def fetch_missing(home: Home, needs: Iterable[Need], listener: OnAnswer | None = None) -> Update:
    """Fetch and store what the needs lack, outside a run. An outage is recorded, not raised."""
    with home.lock(PRICE_BARS.name):
        update = fetch_update(home, needs, home.now(), listener, every_need=False)
        return commit(home, PRICE_BARS, update)


def fetch_update(
    home: Home,
    needs: Iterable[Need],
    now: datetime,
    listener: OnAnswer | None = None,
    every_need: bool = True,
) -> Update:
    """Build the update that brings `price_bars` up to the needs. Hold that table's lock."""
    needs = list(needs)
    with home.ledger.read() as conn:
        known, instruments = read_coverage(conn), describe(conn)
    markets = {instruments[need.instrument_id].market for need in needs if need.end >= now.date()}
    wake_at = min((next_close(market, now) for market in markets), default=None)
    starts = {} if home.offline else requests_for(needs, known, instruments, now)
    if not starts:
        settle = _none_unanswered if every_need and not home.offline else None
        return Update(PRICE_BARS.empty(), ledger=settle, wake_at=wake_at)

    feeds = daily_feeds(home)
    batch = BarBatch(home, PRICE_BARS, list(starts), min(starts.values()) - OVERLAP)

    def fetch(id: int) -> tuple[FeedAnswer, Merge | None]:
        return _compared(batch, feeds, _ask(feeds, instruments[id], starts[id]), now)

    answers: list[FeedAnswer] = []
    benchmarks, others = in_turn(starts, needs, known, instruments, home.settings, now)
    with ThreadPoolExecutor(home.settings.feeds.parallel_requests) as pool:
        # The others begin once the benchmarks are in, so that they cannot use a limit up first.
        for group in (benchmarks, others):
            for answer, merge in pool.map(fetch, group):
                answers.append(answer)
                if answer.series and merge:
                    batch.accept(answer.instrument.id, answer.series, merge)
                if listener:
                    listener(f"prices of {answer.instrument.symbol}", len(answers), len(starts))
    covered = [_covered(known.get(each.instrument.id), each, batch, now) for each in answers]
    covered, update = with_blocker_last(covered, len(benchmarks), now), batch.update()

    def write(conn: sa.Connection) -> None:
        if update.ledger:
            update.ledger(conn)
        write_coverage(conn, covered)
        _report_feeds(conn, feeds, answers, now, None if every_need else known)

    down = [answer for answer in answers if answer.state == "down"]
    unknown = [answer for answer in answers if answer.state == "unknown"]
    waiting = f"No answer for {_named(down)}: {down[0].problem}" if down else None
    missing = f"The source has no prices for {_named(unknown)}." if unknown else None
    return replace(
        update,
        ledger=write,
        summary=f"Fetched {counted(len(update.rows), 'daily bar')}." if len(update.rows) else None,
        warnings=[warning for warning in (waiting, missing) if warning],
        waiting=waiting,
        wake_at=wake_at,
        metadata={"symbols asked for": len(answers), "without an answer": len(down)},
    )


def _ask(feeds: Sequence[DailyFeed], instrument: Instrument, start: date) -> FeedAnswer:
    """Ask the feeds in order. A later one is asked only while those before it are down."""
    asked: dict[str, str | None] = {}
    passed_over = False
    for feed in feeds:
        try:
            series = _believable(feed.history(instrument.symbol, start))
        except FeedDown as error:
            passed_over |= not asked and isinstance(error, FeedPaused)
            asked[feed.name] = str(error)
            continue
        except NoSuchData:
            series = None
        # A fallback lists fewer symbols, so its having no bars says nothing of the first feed's.
        if not asked or (series and len(series.columns["date"])):
            state = "ok" if series else "unknown"
            return FeedAnswer(instrument, start, series, state, asked | {feed.name: None})
    return FeedAnswer(instrument, start, None, "down", asked, passed_over)


def _believable(series: PriceSeries) -> PriceSeries:
    """Refuse numbers that overflow once splits are undone: they would fail the whole batch."""
    numbers = np.array([each for name, each in series.columns.items() if name != "date"], float)
    splits = np.array(list(listed_splits(series.columns).values()))
    digits = np.abs(np.log10(numbers[numbers > 0])).max(initial=0) + np.abs(np.log10(splits)).sum()
    if digits > _MOST_DIGITS:
        raise FeedDown(f"{series.origin} sent impossible prices for {series.symbol}.")
    return series


def _none_unanswered(conn: sa.Connection) -> None:
    daily = feed_health.c.feed.in_(["yahoo", "tiingo"])
    conn.execute(feed_health.update().where(daily).values(unanswered=0))


def _report_feeds(
    conn: sa.Connection,
    feeds: Sequence[DailyFeed],
    answers: Sequence[FeedAnswer],
    now: datetime,
    before: Mapping[int, Coverage] | None,
) -> None:
    """Record how each feed did. Given the coverage `before`, these answers are for some needs
    only, and the other symbols that went unanswered still count.
    """
    for feed in feeds:
        problems = [answer.feeds[feed.name] for answer in answers if feed.name in answer.feeds]
        if problems:
            symbols, unanswered = len(problems), sum(map(bool, problems))
            last = conn.execute(feed_health.select().filter_by(feed=feed.name)).first()
            if before and last and last.unanswered:
                had = [before[id] for each in answers if (id := each.instrument.id) in before]
                unanswered += max(last.unanswered - sum(one.state == "down" for one in had), 0)
                symbols = max(last.symbols, symbols, unanswered)
            outage = problems[0] if all(problems) else None
            report_feed(conn, feed.name, now, outage, symbols, unanswered)
        elif all(answer.state != "down" for answer in answers):
            # A fallback that is not needed is not asked, so its outage would seem never to end.
            conn.execute(feed_health.delete().filter_by(feed=feed.name))


def _compared(
    batch: BarBatch, feeds: Sequence[DailyFeed], answer: FeedAnswer, now: datetime
) -> tuple[FeedAnswer, Merge | None]:
    """Lay the answer over the stored bars. Those on another basis are fetched again, not spliced.

    That is done within the symbol's own turn, before others can use a rate limit up.
    """
    if answer.series is None:
        return answer, None
    instrument, finished_by = answer.instrument, min(now, real_now())
    merge = batch.compare(instrument.id, answer.series, "revise", finished_by, [])
    if not _is_other_basis(merge):
        return answer, merge
    first = as_days(batch.load_all(instrument.id)["date"]).tolist()[0]
    answer = _ask(feeds, instrument, max(min(first, answer.start), BEGINNING))
    if answer.series is None:
        return answer, None
    return answer, batch.compare(instrument.id, answer.series, "replace", finished_by, [])


def _is_other_basis(merge: Merge) -> bool:
    """Tell whether the overlap is off from its start and by one factor, as after a missed split."""
    ratios = merge.conflicts["close"] / merge.conflicts["stored_close"]
    most = len(ratios) > max(merge.overlap / 2, 1) and ratios.max() / ratios.min() < 1.05
    return bool(most or merge.other_basis_before)


def _covered(
    known: Coverage | None, answer: FeedAnswer, batch: BarBatch, now: datetime
) -> Coverage:
    instrument = answer.instrument
    first, through = (known.first, known.through) if known else (None, None)
    if answer.state != "down":
        days = batch.stored_bars(instrument.id)["date"]
        # A vendor can be days late with a bar, so a recent day without one stays open.
        settled = last_closed_day(instrument.market, now) - OVERLAP - timedelta(days=1)
        latest: date = as_days(days[-1:]).tolist()[0] if len(days) else settled
        final = min(latest, last_closed_day(instrument.market, now - QUOTE_DELAY))
        first = min(first or answer.start, answer.start)
        through = max(through or settled, settled, final)
    since = ((known and known.waiting_since) or now) if answer.passed_over else None
    return Coverage(instrument.id, first, through, answer.state, answer.problem, now, since)


def _named(answers: Sequence[FeedAnswer]) -> str:
    return first_few(sorted(answer.instrument.symbol for answer in answers), MOST_NAMED)
