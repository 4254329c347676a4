"""Importing a file of skips. What makes a skip valid is decided in `drafts`."""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache, partial
from typing import Any, cast, get_args
from zoneinfo import ZoneInfo

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.intake.cells import as_text
from aftercast.intake.fields import Rejected, Row, in_file_order
from aftercast.intake.header import Matcher, names_in
from aftercast.intake.options import ReadOptions
from aftercast.intake.tables import load_grid, read_grid
from aftercast.intake.values import read_number
from aftercast.market.ambiguity import symbol_or_coin
from aftercast.market.markets import US, market_of
from aftercast.parsing.text import Source, quote
from aftercast.skips.drafts import PriceBasis, SkipDraft, read_window
from aftercast.skips.editing import Edited
from aftercast.skips.import_fields import FIELDS, OWN, PRICE, columns_of, fields_for, unused_columns
from aftercast.skips.import_shapes import header_row, split_clusters, unwrap_episodes
from aftercast.skips.own_fields import field_name, standard
from aftercast.skips.plans.levels import has_plan, misplaced, unreadable
from aftercast.skips.records import add_skips
from aftercast.skips.updating import update_skips
from aftercast.wording import counted, first_few

NO_REASON = "not given"
# What `skip list` adds to a record, and importing its output must not add again.
_BOOKKEEPING = {"skip_id", "name", "expiry", "import_id", "recorded_at", "entered_at", "voided_at"}
_EXACT_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{0,17}[1-9]|\.0)?")


@dataclass
class SkipReport:
    origin: str
    # How the file was read.
    notes: list[str]
    rejected: list[Rejected]
    # Episodes of other kinds, and voided skips in a listing.
    passed_over: int = 0
    added: int = 0
    known: int = 0
    # What `skip void --import` takes. None if nothing was added.
    import_id: int | None = None
    edited: list[Edited] = field(default_factory=list)
    drafts: list[SkipDraft] = field(default_factory=list, repr=False)
    # The fields that the file has a column for.
    columns: set[str] = field(default_factory=set, repr=False)


def import_skips(
    home: Home,
    source: Source,
    options: ReadOptions | None = None,
    price_basis: PriceBasis = "quoted",
    dry_run: bool = False,
    update: bool = False,
) -> SkipReport:
    """Add a file's good rows in one transaction. Raises `InputError` if it cannot be read.

    With `update`, a row that differs from the skip that it is edits that skip.
    """
    report = _read(home, source, options or ReadOptions(), price_basis, update)
    if update:
        updated = update_skips(home, report.drafts, report.columns, report.origin, dry_run)
        report.edited = updated.edited
    totals = updated if update else add_skips(home, report.drafts, report.origin, dry_run)
    report.added, report.known = len(totals.added), len(totals.known)
    report.import_id = totals.import_id
    refused = [Rejected(place, cause) for place, cause in totals.rejected]
    report.rejected = in_file_order(report.rejected + refused)
    report.notes += _plan_notes(report)
    return report


def _read(
    home: Home, source: Source, options: ReadOptions, price_basis: PriceBasis, update: bool
) -> SkipReport:
    """Read the file's rows into drafts, and add nothing yet."""
    matcher = Matcher(FIELDS, options)
    grid, others = unwrap_episodes(load_grid(source, FIELDS, options), matcher)
    names = names_in(grid.rows[header_row(grid, matcher)]) if grid.rows else []
    if any(names):
        matcher.check(names, grid.origin)
    fields = fields_for(names, options, price_basis)
    split_clusters(grid, Matcher(fields, options))
    table = read_grid(grid, fields, options)
    if table.headers and PRICE.name not in table.headers and price_basis != "close":
        raise InputError(
            f'{table.origin} has no column for price_at_skip. Name one with --map "COLUMN=price", '
            "or pass --price close to use each day's close."
        )
    report = SkipReport(
        table.origin, table.notes, table.rejected, others, columns=columns_of(table)
    )
    has_ids = "skip_id" in map(field_name, table.extra)
    is_listing = has_ids and "price_basis" in table.headers
    bookkeeping = _BOOKKEEPING if is_listing or (has_ids and update) else set()
    if table.extra and not bookkeeping:
        report.notes += unused_columns(table)
    spelled = cache(partial(symbol_or_coin, home))
    for row in table:
        if is_listing and row.extra.get("voided_at"):
            report.passed_over += 1
            continue
        if is_listing and market_of(row["ticker"]) is US and "^" not in row["ticker"]:
            # A listing is in Yahoo's spelling already, which a default market must not change.
            row.values["ticker"] += ".US"
        try:
            report.drafts.append(_draft(row, price_basis, bookkeeping, spelled))
        except InputError as error:
            report.rejected.append(Rejected(row.place, str(error)))
    return report


def _plan_notes(report: SkipReport) -> list[str]:
    notes = ["sizes as numbers of shares"] if "size" in report.columns else []
    refused = {row.place for row in report.rejected}
    faults: dict[str, list[str]] = {"kept but not followed": [], "in R only": []}
    for draft in report.drafts:
        own = standard(draft.other_fields) if draft.other_fields else {}
        if has_plan(own) and draft.place not in refused:
            side = "short" if (draft.side or "").lower() in ("short", "sell") else "long"
            levels = unreadable(own) or misplaced(own, draft.price_at_skip, side)
            for found, fault in zip(
                faults.values(), (levels, unreadable(own, ("size",))), strict=True
            ):
                found += [f"{draft.place}: {fault}"] if fault else []
    return notes + [
        f"{counted(len(found), 'plan')} {effect} ({first_few(found, 3, '; ')})"
        for effect, found in faults.items()
        if found
    ]


def _draft(
    row: Row, basis: PriceBasis, bookkeeping: set[str], spelled: Callable[[str], str]
) -> SkipDraft:
    values = row.values
    other = {field_name(name): _plain(value) for name, value in row.extra.items()}
    skip_id = str(other.get("skip_id", "")) if bookkeeping else None
    if bookkeeping:
        other = {name.removeprefix("own_"): other[name] for name in other.keys() - bookkeeping}
    for name in OWN:
        if values.get(name) is not None:
            other[name] = _number_if_one(values[name]) if name == "score" else _plain(values[name])
    price, side, ticker = values.get(PRICE.name), values.get("side"), values["ticker"]
    if basis == "close" and price not in (None, "close"):
        other["quoted_price"] = _number_if_one(price)
    basis = "close" if price == "close" else _own_basis(values.get("price_basis"), basis, price)
    if price is None and basis != "close":
        raise InputError(f"price_at_skip of {quote(ticker.removesuffix('.US'))} is missing")
    return SkipDraft(
        ticker=ticker,
        reason=values["reason"] or NO_REASON,
        price_at_skip=None if basis == "close" else price,
        date=_exchange_date(values["date"], ticker, spelled),
        invalidation_window_days=read_window(values.get("invalidation_window_days")),
        side=side and unicodedata.normalize("NFKC", side).rstrip("."),
        price_basis=basis,
        cluster_name=values.get("cluster_name"),
        setup_type=values.get("setup_type"),
        setup_grade=values.get("setup_grade"),
        other_fields=other,
        place=row.place,
        skip_id=skip_id,
        keeps_any_plan=True,
    )


def _own_basis(written: str | None, for_the_file: PriceBasis, price: object) -> PriceBasis:
    if written is None or for_the_file == "close":
        return for_the_file
    if written.lower() == "close" and price is not None:  # One was typed into a listing.
        return for_the_file
    if written.lower() in get_args(PriceBasis):
        return cast("PriceBasis", written.lower())
    raise InputError(f"price_basis {quote(written)} is not quoted, adjusted or close")


def _exchange_date(stamp: date, ticker: str, spelled: Callable[[str], str]) -> date:
    """Return the date as written or, for a time with a zone, the exchange's date at that time."""
    if not isinstance(stamp, datetime):
        return stamp
    if stamp.tzinfo is None or stamp.time() == time.min:
        return stamp.date()
    return stamp.astimezone(ZoneInfo(market_of(spelled(ticker)).timezone)).date()


def _plain(value: Any) -> Any:
    """Give a value the same form whether a CSV file, a workbook or JSON held it."""
    if isinstance(value, str):
        if value in ("TRUE", "true", "True", "FALSE", "false", "False"):
            return value.lower() == "true"
        return _plain(float(value)) if _EXACT_NUMBER.fullmatch(value) else value
    if isinstance(value, float):
        return None if not math.isfinite(value) else int(value) if value.is_integer() else value
    return value if isinstance(value, int | list | dict) else as_text(value)


def _number_if_one(value: Any) -> Any:
    with suppress(InputError):
        value = read_number(value)
    return _plain(value)
