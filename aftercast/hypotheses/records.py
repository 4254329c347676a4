"""Hypotheses in the ledger. None is edited: an ending is a record of its own. No pandas here."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

import sqlalchemy as sa

from aftercast.clock import as_utc
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.hypotheses.theory import Theory
from aftercast.market.instruments import resolve
from aftercast.market.warm_up import DAYS_PER_BAR
from aftercast.store.changes import note
from aftercast.store.tables.hypotheses import (
    hypotheses,
    hypothesis_endings,
    hypothesis_instruments,
    hypothesis_sources,
)
from aftercast.wording import one_line

TOPIC = "hypotheses"
FILE, COINGECKO, BINANCE = "file", "coingecko", "binance"
FEEDS = (COINGECKO, BINANCE, FILE)
BACKTEST, LIVE = "backtest", "live"
PHASES = (BACKTEST, LIVE)
UNREGISTERED = 0

_FIRST_COIN = datetime(2009, 1, 3, tzinfo=UTC)
_FIRST_DAILY_BAR = datetime(1927, 1, 1, tzinfo=UTC)
_LONGEST_CLOSURE = timedelta(days=10)


class CoinSeries(NamedTuple):
    """One instrument's prices from one source."""

    instrument_id: int
    source: str


class Choice(NamedTuple):
    """A source, and the sentence that tells the user about it."""

    source: str
    account: str


@dataclass(frozen=True)
class Hypothesis:
    hypothesis_id: int
    text: str
    theory: Theory
    since: datetime
    registered_at: datetime
    replayed: bool
    feed: str | None
    # Both by symbol. Only hourly prices have a source, once one could be chosen.
    instruments: Mapping[str, int]
    sources: Mapping[str, Choice]
    archived_at: datetime | None = None
    voided: bool = False

    @property
    def state(self) -> str:
        return "void" if self.voided else "archived" if self.archived_at else "testing"

    def series(self, symbol: str) -> CoinSeries:
        chosen = self.sources.get(symbol)
        return CoinSeries(self.instruments[symbol], chosen.source if chosen else self.feed or FILE)

    def phase_span(self, phase: str) -> tuple[datetime, datetime | None]:
        """Return when a phase's checks begin, and the time before which they end, if they do."""
        if phase == BACKTEST:
            return self.since, self.registered_at
        return self.registered_at, self.archived_at

    def prices_from(self, symbol: str, phase: str = BACKTEST) -> datetime:
        return self.phase_span(phase)[0] - self._at_most(self.theory.lookback(symbol))

    def prices_until(self, now: datetime, phase: str = LIVE) -> datetime:
        """Return the time up to which a phase needs prices: its pending events still settle."""
        end = self.phase_span(phase)[1]
        return min(now, end + self._at_most(self.theory.outcome.span)) if end else now

    def _at_most(self, span: int) -> timedelta:
        """Give the longest time that a span can take, with weekends and holidays."""
        if self.theory.daily:
            return timedelta(days=int(span * DAYS_PER_BAR)) + _LONGEST_CLOSURE
        return timedelta(hours=span)


def load_hypotheses(home: Home, *, include_void: bool = False) -> list[Hypothesis]:
    """Load the hypotheses as they stood at the home's clock, oldest first."""
    with home.ledger.read() as conn:
        found = _load(conn, home.now())
    return [record for record in found if include_void or not record.voided]


def load_of_kind(home: Home, daily: bool) -> list[Hypothesis]:
    """Load the hypotheses that are checked on daily bars, or those that are not."""
    return [record for record in load_hypotheses(home) if record.theory.daily == daily]


def get_hypothesis(home: Home, hypothesis_id: int) -> Hypothesis:
    for record in load_hypotheses(home, include_void=True):
        if record.hypothesis_id == hypothesis_id:
            return record
    raise InputError(
        f"There is no hypothesis {hypothesis_id}. `aftercast hypothesis status --all` lists them."
    )


def first_partition_time(home: Home, daily: bool) -> datetime | None:
    """Return when the first hypothesis of a kind needs a run. Void ones' results must be removed.

    A daily backtest belongs to the evening of its registration: marking ten years of partitions
    as done would hold up every other asset of that run.
    """
    columns = hypotheses.c
    first = sa.func.min(columns.recorded_at if daily else columns.since)
    query = sa.select(first).where(columns.recorded_at <= home.now(), columns.daily == daily)
    with home.ledger.read() as conn:
        start: datetime | None = conn.scalar(query)
    return start


def backtest_start(home: Home, daily: bool, since: date | None, now: datetime) -> datetime:
    settings = home.settings.hypotheses
    if since is None:
        if not daily and settings.backtest_days != 365:
            return now - timedelta(days=settings.backtest_days)
        # "A year earlier" is the same date, also across a leap day.
        day = now.day - ((now.month, now.day) == (2, 29))
        return now.replace(year=now.year - (settings.daily_backtest_years if daily else 1), day=day)
    start = as_utc(since)
    if start > now:
        raise InputError(f"A backtest cannot start on {start.date()}: that is in the future.")
    if start < (_FIRST_DAILY_BAR if daily else _FIRST_COIN):
        cause = "daily prices begin in 1927" if daily else "no coin existed before 2009"
        raise InputError(f"A backtest cannot start on {start.date()}: {cause}.")
    return start


def register(
    home: Home,
    text: str,
    theory: Theory,
    since: date | None = None,
    feed: str | None = None,
    sources: Mapping[str, Choice] | None = None,
) -> tuple[int, bool]:
    """Save a hypothesis, and return its id and whether it is new. A repeat changes nothing."""
    stamps, sources = home.stamps(), sources or {}
    start = backtest_start(home, theory.daily, since, stamps["recorded_at"])
    with home.ledger.write() as conn:
        for old in _load(conn, stamps["recorded_at"]):
            same_request = (
                old.text.casefold().split() == text.casefold().split()
                and old.theory.daily == theory.daily
                and (since is None or old.since == start)
                and all(old.series(s).source.startswith(feed or "") for s in old.theory.symbols)
                and all(old.series(s).source == new.source for s, new in sources.items())
            )
            if same_request and old.state == "testing":
                return old.hypothesis_id, False
        number = (conn.scalar(sa.select(sa.func.max(hypotheses.c.hypothesis_id))) or 0) + 1
        row = {"hypothesis_id": number, "text": text, "theory": theory.to_json(), "since": start}
        flags = {"daily": theory.daily, "feed": feed, "replayed": home.pinned is not None}
        conn.execute(hypotheses.insert().values(**row, **flags, **stamps))
        for symbol in theory.symbols:
            link = {"symbol": symbol, "instrument_id": resolve(conn, symbol)}
            conn.execute(hypothesis_instruments.insert().values(hypothesis_id=number, **link))
        for symbol, choice in sources.items():
            _insert_source(conn, number, symbol, choice, stamps)
        note(conn, TOPIC, number, start.date())
    return number, True


def unregistered(
    home: Home,
    text: str,
    theory: Theory,
    since: date | None,
    feed: str | None,
    sources: Mapping[str, Choice],
) -> Hypothesis:
    """Make the record that registering would, numbered `UNREGISTERED`, without saving it."""
    with home.ledger.write() as conn:
        instruments = {symbol: resolve(conn, symbol) for symbol in theory.symbols}
    now = home.now()
    start = backtest_start(home, theory.daily, since, now)
    return Hypothesis(UNREGISTERED, text, theory, start, now, False, feed, instruments, sources)


def record_source(home: Home, record: Hypothesis, symbol: str, choice: Choice) -> None:
    """Save the source of a symbol's prices, unless one is saved already."""
    taken = hypothesis_sources.select().filter_by(hypothesis_id=record.hypothesis_id, symbol=symbol)
    with home.ledger.write() as conn:
        if conn.execute(taken).first() is None:
            _insert_source(conn, record.hypothesis_id, symbol, choice, home.stamps())


def record_ending(
    home: Home, record: Hypothesis, kind: Literal["reset", "void"], why: str | None
) -> bool:
    """Archive or void a hypothesis. Return False if it had already ended that way."""
    key = {"hypothesis_id": record.hypothesis_id, "kind": kind}
    with home.ledger.write() as conn:
        if conn.execute(hypothesis_endings.select().filter_by(**key)).first():
            return False
        conn.execute(hypothesis_endings.insert().values(**key, why=why, **home.stamps()))
        note(conn, TOPIC, record.hypothesis_id, home.now().date())
    return True


def _insert_source(
    conn: sa.Connection, number: int, symbol: str, choice: Choice, stamps: Mapping[str, datetime]
) -> None:
    row = {"hypothesis_id": number, "symbol": symbol, **choice._asdict(), **stamps}
    conn.execute(hypothesis_sources.insert().values(row))


def _load(conn: sa.Connection, now: datetime) -> list[Hypothesis]:
    ended = conn.execute(hypothesis_endings.select().where(hypothesis_endings.c.recorded_at <= now))
    endings = {(row.hypothesis_id, row.kind): row.recorded_at for row in ended}
    sources: dict[int, dict[str, Choice]] = {}
    for chosen in conn.execute(hypothesis_sources.select()):
        choice = Choice(chosen.source, chosen.account)
        sources.setdefault(chosen.hypothesis_id, {})[chosen.symbol] = choice
    instruments: dict[int, dict[str, int]] = {}
    for link in conn.execute(hypothesis_instruments.select().order_by("symbol")):
        instruments.setdefault(link.hypothesis_id, {})[link.symbol] = link.instrument_id
    query = hypotheses.select().where(hypotheses.c.recorded_at <= now).order_by("hypothesis_id")
    return [
        Hypothesis(
            hypothesis_id=(number := row["hypothesis_id"]),
            text=one_line(row["text"]),
            theory=Theory.from_json(row["theory"]),
            since=row["since"],
            registered_at=row["recorded_at"],
            replayed=row["replayed"],
            feed=row["feed"],
            instruments=instruments[number],
            sources=sources.get(number, {}),
            archived_at=endings.get((number, "reset")),
            voided=(number, "void") in endings,
        )
        for row in conn.execute(query).mappings()
    ]
