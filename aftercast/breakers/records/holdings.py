"""Reading holdings, with their theses and breakers, from the ledger. No pandas."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from difflib import get_close_matches
from typing import Any

import sqlalchemy as sa

from aftercast.breakers.rules.definitions import GAP, PILLAR, Breaker
from aftercast.breakers.rules.timeline import Timeline
from aftercast.clock import DAY
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market import instruments
from aftercast.market.markets import Market, market_of
from aftercast.market.symbols import normalise
from aftercast.store.tables.breakers import (
    breaker_reviews,
    breaker_versions,
    fair_values,
    thesis_facts,
)

# The topics of changes: to what metrics are computed from, and to what is watched.
THESES = "theses"
BREAKERS = THESES


@dataclass(frozen=True)
class FairValue:
    value: float
    date: date
    known_at: datetime


@dataclass(frozen=True)
class Review:
    review_id: int
    version_id: int
    date: date
    status: str
    set_by: str
    note: str
    recorded_at: datetime


@dataclass(frozen=True)
class Version:
    version_id: int
    breaker_id: str
    since: date
    breaker: Breaker | None  # None: a removal
    origin: str
    recorded_at: datetime


@dataclass(frozen=True)
class Watch:
    """A span of days on which one version of a breaker applies. Its streak starts at `first`."""

    instrument_id: int
    ticker: str
    version_id: int
    breaker: Breaker
    first: date
    last: date  # `date.max` while it is in force
    recorded_at: datetime


@dataclass
class Holding:
    instrument_id: int
    ticker: str
    currency: str
    facts: defaultdict[str, Timeline[Any]] = field(default_factory=lambda: defaultdict(Timeline))
    fair_values: list[FairValue] = field(default_factory=list)  # in the order they became known
    versions: list[Version] = field(default_factory=list)  # in the order they were entered
    reviews: list[Review] = field(default_factory=list)  # by date

    def latest(self, name: str) -> Any:
        return self.facts[name].latest

    @property
    def market(self) -> Market:
        return market_of(self.ticker)

    @property
    def is_open(self) -> bool:
        return bool(self.latest("held"))

    @property
    def held(self) -> list[tuple[date, date]]:
        """The spans in which it was held. The day of a sale is the last of its span."""
        return [(first, last) for first, last, held in self.facts["held"].spans() if held]

    @property
    def closed_on(self) -> date | None:
        steps = self.facts["held"].steps
        return steps[-1][0] - DAY if steps and not self.is_open else None

    @property
    def current(self) -> dict[str, Version]:
        """The newest version of each breaker that has not been removed."""
        newest = {version.breaker_id: version for version in self.versions}
        return {name: version for name, version in newest.items() if version.breaker}

    @property
    def breakers(self) -> dict[str, Breaker]:
        return {name: v.breaker for name, v in self.current.items() if v.breaker}

    def watches(self) -> Iterator[Watch]:
        """The spans of its automatic breakers, past and present."""
        timelines: defaultdict[str, Timeline[Version]] = defaultdict(Timeline)
        for version in self.versions:
            timelines[version.breaker_id].set(version.since, version)
        for since, until, version in (span for t in timelines.values() for span in t.spans()):
            for bought, sold in self.held:
                first, last = max(since, bought), min(until, sold)
                if version.breaker and version.breaker.automatic and first <= last:
                    yield Watch(
                        self.instrument_id,
                        self.ticker,
                        version.version_id,
                        version.breaker,
                        first,
                        last,
                        version.recorded_at,
                    )

    def reviews_of(self, breaker_id: str) -> list[Review]:
        """Reviews outlive edits, but not a removal or a change of metric."""
        metric, versions = self.breakers[breaker_id].metric, set()
        for version in reversed(self.versions):
            if version.breaker_id == breaker_id:
                if version.breaker is None or version.breaker.metric != metric:
                    break
                versions.add(version.version_id)
        return [review for review in self.reviews if review.version_id in versions]

    def last_review(self, breaker_id: str, day: date) -> Review | None:
        return next((r for r in reversed(self.reviews_of(breaker_id)) if r.date <= day), None)

    def stale_from(self, breaker_id: str, day: date) -> date:
        """The first day on which a manual breaker's review, as of `day`, is overdue."""
        review = self.last_review(breaker_id, day)
        last = review.date if review else self.current[breaker_id].since
        return last + timedelta(days=(self.breakers[breaker_id].review_cadence_days or 0) + 1)

    def fair_value_at(self, moment: datetime) -> FairValue | None:
        return next((v for v in reversed(self.fair_values) if v.known_at <= moment), None)

    def lacks_for(self, breaker: Breaker) -> str | None:
        """What the thesis needs before this breaker can have a value, in a sentence."""
        if breaker.metric == GAP.name and not self.fair_values:
            flag = "--fair-value PRICE"
        elif breaker.metric == PILLAR.name and not self.latest("pillar"):
            flag = "--pillar NAME"
        else:
            return None
        return f"It will be UNKNOWN until you run `aftercast thesis set {self.ticker} {flag}`."

    def require_open(self) -> None:
        if self.closed_on:
            raise InputError(
                f"{self.ticker} was closed on {self.closed_on}. "
                f"If you hold it again: `aftercast thesis set {self.ticker} --reopen`."
            )

    def require_breaker(self, breaker_id: str) -> Breaker:
        if breaker_id not in self.breakers:
            meant = get_close_matches(breaker_id, self.breakers, n=1)
            hint = f"Did you mean {meant[0]}?" if meant else "`aftercast breaker list` shows them."
            raise InputError(f"{self.ticker} has no breaker {breaker_id!r}. {hint}")
        return self.breakers[breaker_id]


def watches_of(holdings: Mapping[int, Holding]) -> list[Watch]:
    return [watch for holding in holdings.values() for watch in holding.watches()]


def load_holdings(
    conn: sa.Connection, ids: Collection[int] | None = None, prose: bool = False
) -> dict[int, Holding]:
    """Holdings by instrument, open or closed. Rationales and projections only with `prose`."""

    def rows(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> Any:
        # Reading a time is slow, and of the stamps only a version's `recorded_at` is used.
        unused = {"entered_at"} if table is breaker_versions else {"entered_at", "recorded_at"}
        query = sa.select(*(column for column in table.c if column.name not in unused))
        query = query.where(*conditions).order_by(*table.primary_key)
        return conn.execute(query if ids is None else query.where(table.c.instrument_id.in_(ids)))

    left_out = () if prose else ("rationale", "projection")
    facts = rows(thesis_facts, thesis_facts.c.field.not_in(left_out)).all()
    named = instruments.describe(conn, {fact.instrument_id for fact in facts})
    holdings = {id: Holding(id, about.symbol, about.currency) for id, about in named.items()}
    # A score holds until a later-dated one replaces it, whichever was entered first.
    for fact in sorted(facts, key=lambda fact: fact.since if fact.field == "score" else date.min):
        holdings[fact.instrument_id].facts[fact.field].set(fact.since, json.loads(fact.value))
    for row in sorted(rows(fair_values), key=lambda row: row.known_at):
        holdings[row.instrument_id].fair_values.append(FairValue(row.value, row.date, row.known_at))
    owners = {}
    for row in rows(breaker_versions):
        breaker = Breaker.from_json(json.loads(row.definition)) if row.definition else None
        owners[row.version_id] = holdings[row.instrument_id]
        owners[row.version_id].versions.append(
            Version(row.version_id, row.breaker_id, row.since, breaker, row.origin, row.recorded_at)
        )
    reviews = sa.select(*(breaker_reviews.c[name] for name in Review.__annotations__))
    if ids is not None:
        reviews = reviews.where(breaker_reviews.c.version_id.in_(owners))
    for row in conn.execute(reviews.order_by(breaker_reviews.c.date, breaker_reviews.c.review_id)):
        owners[row.version_id].reviews.append(Review(*row))
    return holdings


def read_holdings(home: Home, ticker: str | None = None, prose: bool = False) -> dict[int, Holding]:
    """Every holding, or only the one named."""
    with home.ledger.read() as conn:
        if ticker is None:
            return load_holdings(conn, prose=prose)
        holding = require_holding(home, conn, ticker)
        return {holding.instrument_id: holding}


def find_holding(home: Home, conn: sa.Connection, ticker: str) -> Holding | None:
    instrument_id = instruments.lookup(conn, normalise(ticker, home.settings))
    if instrument_id is None:
        return None
    return load_holdings(conn, [instrument_id], prose=True).get(instrument_id)


def require_holding(home: Home, conn: sa.Connection, ticker: str) -> Holding:
    holding = find_holding(home, conn, ticker)
    if holding is None:
        symbol = normalise(ticker, home.settings)
        raise InputError(f"{symbol} is not a holding. Add it with `aftercast thesis set {symbol}`.")
    return holding
