"""Adding fills to the ledger, each once. Only the ledger is touched, and pandas is not loaded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cache
from operator import attrgetter

import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.intake.fields import Rejected
from aftercast.market.instruments import Directory
from aftercast.store import changes
from aftercast.store.bulk import insert_columns
from aftercast.store.tables.trades import fills, trade_imports
from aftercast.trades.accounts import eve_of_first_fill, name_accounts, only_account
from aftercast.trades.drafts import UNDATED, Fill, FillDraft, checked, id_of
from aftercast.trades.listings import find_listing, read_answers
from aftercast.trades.live import IS_LIVE, TOPIC
from aftercast.trades.matching import Order, in_order, pair_up, same_in_total

_COLUMNS = [each.name for each in fields(Fill)]
# Whole days are merged and written about this many fills at a time, which bounds memory.
_AT_ONCE = 20_000
_Day = tuple[str, int | str, date]
# A fill that is checked, where it was written, and whether its listing is known.
_Entry = tuple[Fill, str, bool]


@dataclass(frozen=True)
class Origin:
    """Where some drafts came from. Without a `file` they were entered by hand."""

    file: str | None = None
    layout: str = ""
    # Whose account numbers the drafts have. Empty where the labels are the user's own.
    broker: str = ""
    order: Order = "assumed"
    revises_rows: bool = False


@dataclass
class SavedFills:
    # By nature.
    new: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    rejected: list[Rejected] = field(default_factory=list)
    accounts: list[str] = field(default_factory=list)
    # How many of the new fills another account has too, by that account.
    also_in: Counter[str] = field(default_factory=Counter)
    # The names whose listing is not known.
    unresolved: set[str] = field(default_factory=set)
    import_id: int | None = None
    # The last fill handled, for a caller who gave one.
    fill_id: str = ""


def save_fills(
    home: Home,
    drafts: Sequence[FillDraft],
    origin: Origin,
    account: str | None = None,
    dry_run: bool = False,
) -> SavedFills:
    """Add the good drafts, given oldest first, in one transaction. A file's are one import."""
    saved, now = SavedFills(), home.now()
    if not drafts:
        return saved
    with home.ledger.write() as conn:
        answers = read_answers(conn)
        listing_of = cache(lambda security: find_listing(home, security, answers))
        written = {draft.account for draft in drafts}
        if written == {None} and all(draft.nature == "opening" for draft in drafts):
            account = account or only_account(conn)
        names = name_accounts(conn, written, origin.broker, account)
        eve_of = cache(lambda name: eve_of_first_fill(conn, name))
        days: dict[date, list[_Entry]] = defaultdict(list)
        for draft in drafts:
            try:
                if draft.date is UNDATED:
                    draft.date = eve_of(names[draft.account])
                listing = listing_of(draft.security)
                fill = checked(draft, listing, names[draft.account], now)
                days[fill.date].append((fill, draft.place, listing.is_known))
            except InputError as error:
                saved.rejected.append(Rejected(draft.place, str(error)))
        saved.accounts = sorted(set(names.values()))
        if days:
            _Writer(home, conn, origin, (min(days), max(days)), saved).write(days)
        if dry_run:
            conn.rollback()
            saved.import_id = None
    return saved


class _Writer:
    """Merges one file's fills into the ledger, within one transaction."""

    def __init__(
        self,
        home: Home,
        conn: sa.Connection,
        origin: Origin,
        span: tuple[date, date],
        saved: SavedFills,
    ) -> None:
        self.conn, self.origin, self.span, self.saved = conn, origin, span, saved
        self.stamps = home.stamps()
        self.directory = Directory(conn)
        imports = conn.execute(trade_imports.select()).all()
        self.spans = {row.import_id: (row.first_date, row.last_date) for row in imports}
        self.layouts = {row.import_id: row.broker for row in imports}
        self.outdated: dict[int | None, date] = {}
        self.places: dict[Fill, str] = {}

    def write(self, days: dict[date, list[_Entry]]) -> None:
        for batch in _batches_of_days(days):
            stored, taken = self._stored(batch)
            groups: dict[_Day, list[Fill]] = defaultdict(list)
            self.places = {}
            for fill, place, is_known in (entry for day in batch for entry in days.pop(day)):
                if is_known:
                    fill.instrument_id = self.directory.resolve(fill.ticker, fill.date)
                else:
                    self.saved.unresolved.add(fill.ticker)
                self.places[fill] = place
                groups[_day_of(fill)].append(fill)
            added = [f for key, new in groups.items() for f in self._merge(stored[key], new)]
            self._count_elsewhere(added, [fill for each in stored.values() for fill in each])
            self._insert(added, taken)
        noted = [changes.Change(TOPIC, subject, day) for subject, day in self.outdated.items()]
        changes.note_all(self.conn, noted)

    def _stored(self, days: list[date]) -> tuple[dict[_Day, list[Fill]], set[str]]:
        """Read these days' live fills in order, and the ids of all, voided ones too."""
        query = sa.select(IS_LIVE, *(fills.c[name] for name in _COLUMNS))
        stored, taken = defaultdict(list), set()
        for live, *values in self.conn.execute(
            query.where(fills.c.date.in_(days)).order_by(fills.c.sequence)
        ):
            fill = Fill(*values)
            taken.add(fill.fill_id)
            if live:
                stored[_day_of(fill)].append(fill)
        return stored, taken

    def _merge(self, stored: list[Fill], new: list[Fill]) -> list[Fill]:
        """Number one day's fills in one instrument, and return those to add."""
        if not stored and len(new) == 1:
            return new
        spans = [self.spans.get(fill.import_id, self.span) for fill in stored]
        earlier = sum(not self.origin.file or span <= self.span for span in spans)
        pairs = pair_up(stored, new)
        if set(spans) == {self.span} and new[-1] in pairs and new[0] not in pairs:
            earlier = 0
        if stored and not earlier:
            # The stored fills continue this file, so they repeat its last ones.
            pairs = pair_up(stored, new[::-1])
        for fill, known in pairs.items():
            self.saved.known[fill.nature] += 1
            self.saved.fill_id = known.fill_id
            if fill.short and not known.short:
                self._update(known, short=True)
        new = self._without_restated(stored, new, pairs)
        for at, fill in enumerate(in_order(stored, new, pairs, earlier, self.origin.order)):
            if fill.fill_id and fill.sequence != at:
                self._update(fill, sequence=at)
            fill.sequence = at
        return [fill for fill in new if fill not in pairs]

    def _without_restated(
        self, stored: list[Fill], new: list[Fill], pairs: dict[Fill, Fill]
    ) -> list[Fill]:
        """Leave out the fills that restate stored ones with other figures."""
        paired, restated = set(pairs.values()), set()
        for side in {fill.side for fill in stored if fill not in paired}:
            old = [fill for fill in stored if fill.side == side and fill not in paired]
            rest = [fill for fill in new if fill.side == side and fill not in pairs]
            layouts = {self.layouts.get(fill.import_id, self.origin.layout) for fill in old}
            if self.origin.file and self.origin.layout not in layouts and same_in_total(old, rest):
                self.saved.known.update(fill.nature for fill in rest)
                restated.update(rest)
                continue
            ids = {f.broker_id: f.fill_id for f in old if f.broker_id and self.origin.revises_rows}
            for fill in (fill for fill in rest if fill.broker_id in ids):
                cause = (
                    f"{ids[fill.broker_id or '']} has the same id, with another quantity or price. "
                    "The first stands: void it to replace it."
                )
                self.saved.rejected.append(Rejected(self.places[fill], cause))
                restated.add(fill)
        return [fill for fill in new if fill not in restated]

    def _count_elsewhere(self, added: list[Fill], stored: list[Fill]) -> None:
        alike = attrgetter("ticker", "date", "side", "quantity", "price")
        others = {alike(f): f.account for f in stored if f.account not in self.saved.accounts}
        if others:
            self.saved.also_in.update(filter(None, (others.get(alike(fill)) for fill in added)))

    def _update(self, fill: Fill, **values: object) -> None:
        self.conn.execute(fills.update().filter_by(fill_id=fill.fill_id).values(values))
        self._outdate(fill)

    def _outdate(self, fill: Fill) -> None:
        if fill.date < self.outdated.get(fill.instrument_id, date.max):
            self.outdated[fill.instrument_id] = fill.date

    def _insert(self, added: list[Fill], taken: set[str]) -> None:
        if not added:
            return
        if self.origin.file and self.saved.import_id is None:
            first, last = self.span
            row = {"origin": self.origin.file, "broker": self.origin.layout, **self.stamps}
            new = trade_imports.insert().values(first_date=first, last_date=last, **row)
            self.saved.import_id = self.conn.scalar(new.returning(trade_imports.c.import_id))
        uses: dict[str, int] = {}
        for fill in added:
            fill.fill_id = stem = id_of(fill)
            while fill.fill_id in taken:
                uses[stem] = uses.get(stem, 1) + 1
                fill.fill_id = f"{stem}-{uses[stem]}"
            taken.add(fill.fill_id)
            fill.import_id = self.saved.import_id
            self._outdate(fill)
        self.saved.new.update(fill.nature for fill in added)
        self.saved.fill_id = added[-1].fill_id
        columns = {name: list(map(attrgetter(name), added)) for name in _COLUMNS}
        columns |= {name: [value] * len(added) for name, value in self.stamps.items()}
        insert_columns(self.conn, fills, columns)


def _day_of(fill: Fill) -> _Day:
    return fill.account, fill.instrument_id or fill.ticker, fill.date


def _batches_of_days(days: dict[date, list[_Entry]]) -> Iterator[list[date]]:
    batch, size = [], 0
    for day in sorted(days):
        batch.append(day)
        size += len(days[day])
        if size >= _AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
