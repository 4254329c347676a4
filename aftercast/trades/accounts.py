"""Which account a file's fills belong to, under a name that is safe to show."""

import hashlib
import re
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import count
from typing import Any, NamedTuple

import sqlalchemy as sa

from aftercast.errors import UsageError
from aftercast.store.tables.trades import fills, trade_accounts
from aftercast.trades.live import IS_LIVE
from aftercast.trades.privacy import masked, tail_of
from aftercast.wording import first_few, shortened, storable

DEFAULT_ACCOUNT = "default"
_NUMBER = re.compile(r"[A-Za-z0-9-]*\d[A-Za-z0-9-]*")
# As a broker hides it: U***12345, XXXX-1234 or ...123.
_PARTLY_HIDDEN = re.compile(r"(?:\*+|XXX+|\.\.\.|…)-?(\d*)\w*$")


class _Identity(NamedTuple):
    digest: str | None
    tail: str


def number_in(text: str) -> str | None:
    """Find the account number in a cell such as "Roth IRA X12345678"."""
    words = _NUMBER.findall(text[:200])
    return next((word for word in words if sum(map(str.isdigit, word)) >= 5), None)


def live_accounts(conn: sa.Connection) -> list[str]:
    return sorted(conn.scalars(sa.select(fills.c.account).where(IS_LIVE).distinct()))


def only_account(conn: sa.Connection) -> str | None:
    accounts = live_accounts(conn)
    if len(accounts) > 1:
        raise UsageError(f"Pass --account with one of {first_few(accounts)}.")
    return next(iter(accounts), None)


def eve_of_first_fill(conn: sa.Connection, account: str) -> date:
    """Give the last weekday before an account's history begins."""
    query = sa.select(sa.func.min(fills.c.date)).filter_by(account=account)
    first: date | None = conn.scalar(query.where(IS_LIVE, fills.c.nature != "opening"))
    if first is None:
        raise UsageError(f"The account {account} has no fills to date it by. Pass --date.")
    return first - timedelta(days={0: 3, 6: 2}.get(first.weekday(), 1))


def name_accounts(
    conn: sa.Connection, written: Collection[str | None], broker: str, chosen: str | None
) -> dict[str | None, str]:
    """Name each account of one file, and remember the names for later files.

    `broker` is empty for a plain sheet, whose labels are the user's own. `chosen` is the user's
    name for them all.
    """
    in_use = live_accounts(conn)
    conn.execute(trade_accounts.delete().where(trade_accounts.c.account.not_in(in_use)))
    alone = len(written) == 1
    if not chosen:
        ordered = sorted(written, key=lambda text: text or "")
        return {text: _name(conn, text, broker, alone, in_use) for text in ordered}
    name = _name(conn, chosen, "", True, in_use)
    identity = _identity(next(iter(written)) if alone else None)
    if identity.tail and not _find(conn, identity, broker, alone):
        _remember(conn, name, broker, identity)
    return dict.fromkeys(written, name)


def _name(
    conn: sa.Connection, text: str | None, broker: str, alone: bool, in_use: Sequence[str]
) -> str:
    if not broker and not (text and number_in(text) and masked(text) != text):
        label = shortened(masked(storable(text or "")), 60) or DEFAULT_ACCOUNT
        spelled = label.replace("...", "…").casefold()
        return next((name for name in in_use if name.casefold() == spelled), label)
    identity = _identity(text)
    if known := _find(conn, identity, broker, alone):
        if identity.digest or len(identity.tail) > len(known.tail):
            this = trade_accounts.update().filter_by(id=known.id)
            conn.execute(this.values(digest=identity.digest or known.digest, tail=identity.tail))
        return str(known.account)
    label = f"{broker} …{identity.tail}".removesuffix(" …").strip()
    taken = set(conn.scalars(sa.select(trade_accounts.c.account)))
    names = (f"{label} ({n})" if n > 1 else label for n in count(1))
    name = next(name for name in names if name not in taken)
    _remember(conn, name, broker, identity)
    return name


def _identity(text: str | None) -> _Identity:
    if not text:
        return _Identity(None, "")
    if hidden := _PARTLY_HIDDEN.search(text[:200]):
        return _Identity(None, hidden[1][-4:])
    number = number_in(text)
    # A spreadsheet drops a number's leading zeros.
    whole = re.sub(r"\W", "", storable(number or text)).upper().lstrip("0")
    digest = hashlib.sha256(whole.encode()).hexdigest()
    return _Identity(digest, tail_of(whole) if number else whole[:1])


def _find(conn: sa.Connection, identity: _Identity, broker: str, alone: bool) -> Any:
    """Find the account with this number or, where one side lacks it, the only one that fits."""
    rows = conn.execute(trade_accounts.select().order_by(trade_accounts.c.id)).all()
    rows = [row for row in rows if row.broker == broker or (row.digest and not broker)]
    if same := [row for row in rows if (row.digest, row.tail) == identity]:
        return same[0]
    fitting = [
        row
        for row in rows
        if not (row.digest and identity.digest)
        and (row.tail.endswith(identity.tail) or identity.tail.endswith(row.tail))
        and (alone or (row.tail and identity.tail))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _remember(conn: sa.Connection, name: str, broker: str, identity: _Identity) -> None:
    conn.execute(trade_accounts.insert().values(account=name, broker=broker, **identity._asdict()))
