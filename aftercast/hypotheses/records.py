"""Hypotheses in the ledger. None is edited: an ending is a record of its own. No pandas here."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from aftercast.clock import as_utc
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.hypotheses.theory import Move, Theory
from aftercast.market.instruments import resolve
from aftercast.store.changes import note
from aftercast.store.tables.hypotheses import hypotheses, hypothesis_endings, hypothesis_sources

TOPIC = "hypotheses"
FILE, COINGECKO, BINANCE = "file", "coingecko", "binance"
FEEDS = (COINGECKO, BINANCE, FILE)
BACKTEST, LIVE = "backtest", "live"
PHASES = (BACKTEST, LIVE)

_FIRST_COIN = datetime(2009, 1, 3, tzinfo=UTC)
_ROLES = ("trigger", "outcome")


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
    # Both by symbol. A source is absent until one could be chosen.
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
        trigger = self.theory.trigger
        lookback = timedelta(hours=trigger.hours if symbol == trigger.symbol else 0)
        return self.phase_span(phase)[0] - lookback

    def prices_until(self, now: datetime, phase: str = LIVE) -> datetime:
        """Return the time up to which a phase needs prices: its pending events still settle."""
        end = self.phase_span(phase)[1]
        return min(now, end + timedelta(hours=self.theory.outcome.hours)) if end else now


def load_hypotheses(home: Home, *, include_void: bool = False) -> list[Hypothesis]:
    """Load the hypotheses as they stood at the home's clock, oldest first."""
    with home.ledger.read() as conn:
        found = _load(conn, home.now())
    return [record for record in found if include_void or not record.voided]


def get_hypothesis(home: Home, hypothesis_id: int) -> Hypothesis:
    for record in load_hypotheses(home, include_void=True):
        if record.hypothesis_id == hypothesis_id:
            return record
    raise InputError(
        f"There is no hypothesis {hypothesis_id}. `aftercast hypothesis status --all` lists them."
    )


def earliest_start(home: Home) -> datetime | None:
    """Return the first backtest's start. Void ones count, as a run must remove their results."""
    query = sa.select(sa.func.min(hypotheses.c.since)).where(hypotheses.c.recorded_at <= home.now())
    with home.ledger.read() as conn:
        start: datetime | None = conn.scalar(query)
    return start


def backtest_start(home: Home, since: date | None, now: datetime) -> datetime:
    if since is None:
        days = home.settings.hypotheses.backtest_days
        # "A year earlier" is the same date, also across a leap day.
        if days == 365 and (now.month, now.day) != (2, 29):
            return now.replace(year=now.year - 1)
        return now - timedelta(days=days)
    start = as_utc(since)
    if start > now:
        raise InputError(f"A backtest cannot start on {start.date()}: that is in the future.")
    if start < _FIRST_COIN:
        raise InputError(f"A backtest cannot start on {start.date()}: no coin existed before 2009.")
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
    start = backtest_start(home, since, stamps["recorded_at"])
    with home.ledger.write() as conn:
        for old in _load(conn, stamps["recorded_at"]):
            same_request = (
                old.text.casefold().split() == text.casefold().split()
                and (since is None or old.since == start)
                and all(old.series(s).source.startswith(feed or "") for s in old.theory.symbols)
                and all(old.series(s).source == new.source for s, new in sources.items())
            )
            if same_request and old.state == "testing":
                return old.hypothesis_id, False
        number = (conn.scalar(sa.select(sa.func.max(hypotheses.c.hypothesis_id))) or 0) + 1
        row: dict[str, Any] = {"hypothesis_id": number, "text": text, "since": start, "feed": feed}
        for role, move in zip(_ROLES, (theory.trigger, theory.outcome), strict=True):
            row |= {
                f"{role}_instrument_id": resolve(conn, move.symbol),
                f"{role}_symbol": move.symbol,
                f"{role}_direction": move.direction,
                f"{role}_pct": move.threshold_pct,
                f"{role}_hours": move.hours,
            }
        flags = {"any_point": theory.any_point, "replayed": home.pinned is not None}
        conn.execute(hypotheses.insert().values(**row, **flags, **stamps))
        for symbol, choice in sources.items():
            _insert_source(conn, number, symbol, choice, stamps)
        note(conn, TOPIC, number, start.date())
    return number, True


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
    query = hypotheses.select().where(hypotheses.c.recorded_at <= now).order_by("hypothesis_id")
    return [
        Hypothesis(
            hypothesis_id=(number := row["hypothesis_id"]),
            text=row["text"],
            theory=Theory(_move(row, "trigger"), _move(row, "outcome"), row["any_point"]),
            since=row["since"],
            registered_at=row["recorded_at"],
            replayed=row["replayed"],
            feed=row["feed"],
            instruments={row[f"{role}_symbol"]: row[f"{role}_instrument_id"] for role in _ROLES},
            sources=sources.get(number, {}),
            archived_at=endings.get((number, "reset")),
            voided=(number, "void") in endings,
        )
        for row in conn.execute(query).mappings()
    ]


def _move(row: sa.RowMapping, role: str) -> Move:
    return Move(*(row[f"{role}_{part}"] for part in ("symbol", "direction", "pct", "hours")))
