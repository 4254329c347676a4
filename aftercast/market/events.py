"""Splits, spin-offs and real moves, as vendors list them and as the user says they were."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import sqlalchemy as sa

from aftercast.clock import real_now
from aftercast.engine.stages import BEGINNING
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.instruments import resolve
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.symbols import normalise
from aftercast.store import changes
from aftercast.store.tables.market import price_events

Kind = Literal["split", "spinoff", "dividend", "real_move"]
USER = "user"
_Day = date
# Sources that date one split a few days apart have still seen only one split.
SAME_SPLIT_DAYS = 7
# What the user's word on a day takes back of what they said of it before.
_CONTRADICTED = {
    "real_move": ("split", "spinoff"),
    "split": ("real_move",),
    "spinoff": ("real_move",),
    "dividend": ("spinoff",),
}


@dataclass(frozen=True)
class Event:
    date: date
    kind: Kind
    # A split's new shares per old, or a payout's value per share.
    value: float | None
    source: str

    @property
    def outdates_from(self) -> _Day:
        """Give the first day whose results it can change. Any step is compared with a split."""
        return BEGINNING if self.kind == "split" else self.date


def add_event(home: Home, symbol: str, day: date, kind: Kind, value: float | None = None) -> int:
    """Record what the user says happened on a day. It replaces what they said of it before."""
    if kind != "real_move" and not (value is not None and 0 <= value < math.inf):
        raise InputError(f"A {kind} needs a positive number, not {value}.")
    if kind == "split" and not value:
        raise InputError("A split is new shares per old: 4 for four-for-one, 0.1 for one-for-ten.")
    # Every file would be taken as restated for a split that has not happened.
    if day > max(real_now(), home.now()).date() + timedelta(days=1):
        raise InputError(f"{day} has not come yet. Record what happened once it has.")
    with home.ledger.write() as conn:
        instrument_id = resolve(conn, normalise(symbol, home.settings), day)
        event = Event(day, kind, value, USER)
        insert_events(home, conn, instrument_id, [event])
        changes.note(conn, PRICE_BARS.name, instrument_id, event.outdates_from)
    return instrument_id


def insert_events(
    home: Home, conn: sa.Connection, instrument_id: int, events: Iterable[Event]
) -> None:
    for event in events:
        values = {"instrument_id": instrument_id, **vars(event), **home.stamps()}
        conn.execute(price_events.insert().values(values))


def read_events(conn: sa.Connection, ids: Collection[int] | None = None) -> dict[int, list[Event]]:
    """Read each instrument's events as they were recorded, oldest record first."""
    wanted = None if ids is None else set(ids)
    events: dict[int, list[Event]] = defaultdict(list)
    for row in conn.execute(price_events.select().order_by(price_events.c.id)):
        if wanted is None or row.instrument_id in wanted:
            events[row.instrument_id].append(Event(row.date, row.kind, row.value, row.source))
    return events


def in_force(recorded: Iterable[Event]) -> list[Event]:
    """List the events that count, by date.

    On one day the user's word beats a vendor's, and their later word an earlier one. A split
    that two sources date a few days apart counts once, on the vendor's date, which fits its bars.
    """
    listed: dict[date, Event] = {}
    said: dict[tuple[date, str], Event] = {}
    for event in recorded:
        if event.source != USER:
            if not any(_same_split(event, other) for other in listed.values()):
                listed[event.date] = event
            continue
        for kind in _CONTRADICTED[event.kind]:
            said.pop((event.date, kind), None)
        said[event.date, event.kind] = event
    kept = [event for event in listed.values() if (event.date, "split") not in said]
    kept += [e for e in said.values() if not any(_same_split(e, other) for other in kept)]
    return sorted(kept, key=lambda event: (event.date, event.kind))


def splits_of(recorded: Iterable[Event]) -> dict[date, float]:
    return {
        event.date: event.value
        for event in in_force(recorded)
        if event.kind == "split" and event.value and event.value != 1
    }


def _same_split(one: Event, other: Event) -> bool:
    return (
        one.kind == other.kind == "split"
        and abs((one.date - other.date).days) <= SAME_SPLIT_DAYS
        and math.isclose(one.value or 0, other.value or 0, rel_tol=0.01)
    )
