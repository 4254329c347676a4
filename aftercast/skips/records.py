"""Adding, listing and voiding skips. Only the ledger is touched, and pandas is not loaded."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache
from typing import Any

import sqlalchemy as sa

from aftercast.clock import parse_date
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.ambiguity import coin_named, symbol_or_coin
from aftercast.market.instruments import lookup
from aftercast.market.symbols import normalise
from aftercast.skips.arrivals import AddedSkips, Entry, classify
from aftercast.skips.drafts import SkipDraft, checked
from aftercast.store import changes
from aftercast.store.bulk import insert_columns
from aftercast.store.ledger import batches
from aftercast.store.tables.skips import (
    skip_confirmations,
    skip_imports,
    skip_rescores,
    skip_results,
    skip_revisions,
    skip_voids,
    skips,
    unscored_skips,
)

TOPIC = "skips"
_NAME = re.compile(r"(?i:SkippedSetup )?(\S+) (\d{4}-\d\d-\d\d)")
IS_LIVE = ~sa.exists().where(skip_voids.c.skip_id == skips.c.skip_id)
IS_CONFIRMED = sa.exists().where(skip_confirmations.c.skip_id == skips.c.skip_id)
IS_FINAL = ~sa.exists().where(skip_rescores.c.result_id == skip_results.c.id)


def add_skip(home: Home, draft: SkipDraft) -> tuple[dict[str, Any], bool]:
    """Add a skip, and return its record and whether it is new. Raise `InputError` if refused."""
    totals = add_skips(home, [draft])
    if totals.rejected:
        raise InputError(totals.rejected[0][1])
    skip_id = totals.added[0]["skip_id"] if totals.added else totals.known[0]
    return list_skips(home, [skip_id])[0], bool(totals.added)


def add_skips(
    home: Home, drafts: Sequence[SkipDraft], origin: str | None = None, dry_run: bool = False
) -> AddedSkips:
    """Add the good drafts in one transaction. With an `origin` they are one voidable import."""
    totals = AddedSkips()
    if entries := checked_entries(home, drafts, totals):
        with home.ledger.write() as conn:
            save_entries(home, conn, entries, totals, origin, dry_run)
    return totals


def checked_entries(home: Home, drafts: Sequence[SkipDraft], totals: AddedSkips) -> list[Entry]:
    """Check the drafts, and file the malformed ones as rejected."""
    entries, now = [], home.now()
    spelled = cache(lambda ticker: symbol_or_coin(home, ticker))
    for draft in drafts:
        try:
            record = checked(draft, spelled(draft.ticker), home.settings.skips, now)
            entries.append(Entry(draft, record))
        except InputError as error:
            totals.rejected.append((draft.place, str(error)))
    return entries


def save_entries(
    home: Home,
    conn: sa.Connection,
    entries: Sequence[Entry],
    totals: AddedSkips,
    origin: str | None,
    dry_run: bool,
) -> None:
    """Insert the entries that are new. A dry run rolls the whole transaction back."""
    classify(conn, entries, totals)
    if dry_run:
        conn.rollback()
    elif totals.added:
        _insert(home, conn, totals, origin)


def skip_name(record: Mapping[Any, Any]) -> str:
    day, cluster = record["date"], record["cluster_name"]
    return f"SkippedSetup {day} {cluster}" if cluster else f"SkippedSetup {record['ticker']} {day}"


def list_skips(
    home: Home,
    skip_ids: Sequence[str] | None = None,
    voided: bool = False,
    newest: int | None = None,
) -> list[dict[str, Any]]:
    """List the skips, oldest first, with the user's own fields beside the usual ones."""
    shown = [column for column in skips.c if column.name != "instrument_id"]
    query = sa.select(*shown, skip_voids.c.recorded_at.label("voided_at")).outerjoin(skip_voids)
    if skip_ids is not None:
        query = query.where(skips.c.skip_id.in_(skip_ids))
    if not voided:
        query = query.where(skip_voids.c.skip_id.is_(None))
    query = query.order_by(skips.c.date.desc(), skips.c.skip_id.desc()).limit(newest)
    with home.ledger.read() as conn:
        result = conn.execute(query)
        names = list(map(str, result.keys()))
        records = [dict(zip(names, row, strict=True)) for row in reversed(result.all())]
    for record in records:
        other = record.pop("other_fields")
        record["name"] = skip_name(record)
        if other:
            record |= {f"own_{n}" if n in record else n: v for n, v in json.loads(other).items()}
    return records


def count_skips(home: Home, voided: bool = False) -> int:
    query = sa.select(sa.func.count()).select_from(skips).where(sa.true() if voided else IS_LIVE)
    with home.ledger.read() as conn:
        return conn.scalar(query) or 0


def find_skip(home: Home, reference: str, day: date | None = None) -> str:
    """Find the id of the live skip that an id, a name, a ticker and date, or a ticker names."""
    if spelled := _NAME.fullmatch(reference.strip()):
        reference, day = spelled[1], parse_date(spelled[2])
    with home.ledger.read() as conn:
        live = sa.select(skips.c.skip_id).where(IS_LIVE).order_by(skips.c.date.desc())
        found = conn.scalars(live.where(skips.c.skip_id == reference.strip().upper())).all()
        if not found and len(reference) <= 24:
            live = live.where(is_of_ticker(home, conn, reference, day))
            found = conn.scalars(live.where(skips.c.date == day) if day else live).all()
    if not found:
        named = f"{reference} on {day}" if day else reference
        raise InputError(f"There is no skip {named}. `aftercast skip list` shows their ids.")
    if len(found) > 1:
        raise InputError(f"{reference} has {len(found)} skips. Name one, such as {found[0]}.")
    return str(found[0])


def is_of_ticker(
    home: Home, conn: sa.Connection, written: str, day: date | None = None
) -> sa.ColumnElement[bool]:
    """Select the skips of a ticker in any spelling, under either name after a rename."""
    symbols = {normalise(written, home.settings), *filter(None, [coin_named(written)])}
    ids = [known for symbol in symbols if (known := lookup(conn, symbol, day))]
    return skips.c.ticker.in_(symbols) | skips.c.instrument_id.in_(ids)


def skips_of_import(home: Home, import_id: int) -> list[str]:
    query = sa.select(skips.c.skip_id).where(skips.c.import_id == import_id, IS_LIVE)
    with home.ledger.read() as conn:
        found = list(conn.scalars(query))
    if not found:
        raise InputError(f"Import {import_id} has no skips to void. See `aftercast skip list`.")
    return found


def void_skips(home: Home, skip_ids: Sequence[str], why: str | None = None) -> None:
    """Take skips out of every result. Their records stay, with the void beside them."""
    stamps = home.stamps()
    with home.ledger.write() as conn:
        for batch in batches(skip_ids):
            query = sa.select(skips.c.skip_id, skips.c.expiry).where(skips.c.skip_id.in_(batch))
            if live := conn.execute(query.where(IS_LIVE)).all():
                voids = [{"skip_id": row.skip_id, "why": why, **stamps} for row in live]
                conn.execute(skip_voids.insert(), voids)
                conn.execute(unscored_skips.delete().where(unscored_skips.c.skip_id.in_(batch)))
                changes.note(conn, TOPIC, None, min(row.expiry for row in live))


def reopen_skips(home: Home, reasons: Mapping[str, str]) -> None:
    """Set final results aside, each with its reason, so that the next run scores them afresh."""
    if not all(why.strip() for why in reasons.values()):
        raise InputError("A rescore needs a reason.")
    final = sa.select(skip_results.c.id, skips.c.expiry).join_from(skip_results, skips)
    with home.ledger.write() as conn:
        for skip_id, why in reasons.items():
            result = conn.execute(final.where(skips.c.skip_id == skip_id, IS_FINAL)).one_or_none()
            if result is None:
                raise InputError(f"{skip_id} has no final result to replace: every run retries it.")
            rescore = {"result_id": result.id, "why": why, **home.stamps()}
            conn.execute(skip_rescores.insert().values(rescore))
            conn.execute(unscored_skips.insert().values(skip_id=skip_id))
            changes.note(conn, TOPIC, None, result.expiry)


def confirm_price(home: Home, skip_id: str) -> float:
    """Record that the skip's price is as the user meant it, and return that price."""
    query = sa.select(skips.c.price_at_skip, skips.c.expiry, IS_CONFIRMED, unscored_skips.c.status)
    query = query.outerjoin_from(skips, unscored_skips).where(skips.c.skip_id == skip_id)
    with home.ledger.write() as conn:
        price, expiry, confirmed, status = conn.execute(query).one()
        if price is None:
            raise InputError(f"{skip_id} starts from that day's close: it has no price to confirm.")
        if status == "price_mismatch":
            raise InputError(
                f"The price of {skip_id} is too far from that day's bars to be confirmed. Correct "
                f"the prices, or the skip: `aftercast skip edit {skip_id} --price P`."
            )
        if not confirmed:
            conn.execute(skip_confirmations.insert().values(skip_id=skip_id, **home.stamps()))
            # The next run notes again any revision that was not about the price.
            own = sa.select(skip_results.c.id).filter_by(skip_id=skip_id)
            conn.execute(skip_revisions.delete().where(skip_revisions.c.result_id.in_(own)))
            changes.note(conn, TOPIC, None, expiry)
    return float(price)


def first_expiry(home: Home) -> date | None:
    with home.ledger.read() as conn:
        first: date | None = conn.scalar(sa.select(sa.func.min(skips.c.expiry)))
    return first


def _insert(home: Home, conn: sa.Connection, totals: AddedSkips, origin: str | None) -> None:
    stamps = home.stamps()
    if origin is not None:
        new = skip_imports.insert().values(origin=origin, **stamps)
        totals.import_id = conn.execute(new.returning(skip_imports.c.import_id)).scalar_one()
    shared = {"import_id": totals.import_id, **stamps}
    for batch in batches(totals.added):
        columns = {name: [record[name] for record in batch] for name in batch[0]}
        columns |= {name: [value] * len(batch) for name, value in shared.items()}
        insert_columns(conn, skips, columns)
        insert_columns(conn, unscored_skips, columns)
    changes.note(conn, TOPIC, None, min(record["expiry"] for record in totals.added))
