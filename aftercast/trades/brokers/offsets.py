"""Rows that belong to other rows: cancellations, transfers that go nowhere, and separate fees."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from typing import NamedTuple

from aftercast.intake.fields import Rejected
from aftercast.trades.drafts import FillDraft


class Charge(NamedTuple):
    """Fees that have a row of their own. `link` is what `link_of` gives for their fill."""

    link: Hashable
    fees: float
    currency: str | None


def link_of(
    stamp: date, broker_id: str | None, ticker: str | None, quantity: float, price: float | None
) -> Hashable:
    return stamp.toordinal(), broker_id or (ticker, abs(quantity), price)


def add_charges(drafts: Sequence[FillDraft], charges: Sequence[Charge]) -> int:
    """Share each charge among the fills that it names. Return how many name none."""
    linked = defaultdict(list)
    for d in drafts if charges else ():
        linked[link_of(d.date, d.broker_id, d.security.ticker, d.quantity, d.price)].append(d)
    for charge in charges:
        for draft in linked.get(charge.link, ()):
            draft.fees = round(draft.fees + charge.fees / len(linked[charge.link]), 10)
            draft.fees_currency = charge.currency
    return sum(charge.link not in linked for charge in charges)


def cancelled(drafts: Sequence[FillDraft]) -> tuple[set[int], list[Rejected]]:
    """Find the positions of cancellations and of the trades that they take back."""
    cancels = [at for at, draft in enumerate(drafts) if draft.nature == "cancel"]
    alike = defaultdict(list)
    for at, draft in enumerate(drafts if cancels else ()):
        if draft.nature in ("trade", "cancel"):
            alike[draft.account, draft.security, draft.quantity, draft.price].append(at)
    gone, rejected = set(), []
    for at in (at for at in cancels if at not in gone):
        draft = drafts[at]
        others = alike[draft.account, draft.security, draft.quantity, draft.price]
        others = [other for other in others if other != at and other not in gone]
        gone.add(at)
        if others:
            # Another cancellation is the same trade's first half. Otherwise take the nearest.
            is_half = {
                o: drafts[o].nature == "cancel" and drafts[o].side != draft.side for o in others
            }
            gone.add(min(others, key=lambda o: (not is_half[o], o > at, abs(o - at))))
        else:
            cause = "cancels a trade that is not in this file. If it was imported, void it"
            rejected.append(Rejected(draft.place, cause))
    return gone, rejected


def going_nowhere(drafts: Sequence[FillDraft]) -> set[int]:
    """Find the positions of transfers out and in that undo each other on one day."""
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    gone = set()
    for at, draft in enumerate(drafts):
        if draft.nature == "transfer":
            same = (draft.account, draft.security, draft.date.toordinal(), draft.quantity)
            if opposite := waiting[same, draft.side != "buy"]:
                gone |= {at, opposite.pop()}
            else:
                waiting[same, draft.side == "buy"].append(at)
    return gone
