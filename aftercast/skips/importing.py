"""Importing a file of skips. What makes a skip valid is decided in `drafts`."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any, cast, get_args
from zoneinfo import ZoneInfo

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.intake.cells import as_text
from aftercast.intake.fields import SYMBOL_NAMES, Field, ParsedTable, Rejected, Row, in_file_order
from aftercast.intake.header import Matcher, key
from aftercast.intake.options import ReadOptions
from aftercast.intake.tables import load_grid, read_grid
from aftercast.intake.values import read_number
from aftercast.market.markets import US, market_of
from aftercast.market.symbols import normalise
from aftercast.parsing.text import Source, quote
from aftercast.settings.model import Settings
from aftercast.skips.drafts import PriceBasis, SkipDraft
from aftercast.skips.import_shapes import split_clusters, unwrap_episodes
from aftercast.skips.records import add_skips
from aftercast.wording import first_few

_PRICE = Field(
    "price_at_skip",
    "number",
    ("skip price", "price", "prices", "quoted price", "entry price", "quote"),
    words=("close",),
)
FIELDS = (
    Field("ticker", "text", (*SYMBOL_NAMES, "tickers"), required=True),
    Field(
        "date",
        "stamp",
        ("skip date", "date skipped", "skipped on", "skipped at", "day", "datetime", "timestamp"),
        required=True,
    ),
    _PRICE,
    Field("reason", "text", ("skip reason", "reason skipped", "why", "why not"), required=True),
    Field(
        "invalidation_window_days",
        "integer",
        ("invalidation window", "window", "window days", "horizon", "horizon days", "days"),
        units=("d", "day", "days"),
    ),
    Field("side", "text", ("direction", "long/short")),
    Field("setup_type", "text", ("setup",)),
    Field("setup_grade", "text", ("grade",)),
    Field("cluster_name", "text", ("cluster",)),
    Field("price_basis"),
    Field("score", "raw"),
    Field("reason_detail", "raw"),
    Field("thesis_at_skip", "raw", ("thesis",)),
)
# Fields that Aftercast only keeps. They are listed so that any spelling of them is understood.
_KEPT = ("score", "reason_detail", "thesis_at_skip")
# What `skip list` adds to a record, and importing its output must not add again.
_BOOKKEEPING = {"skip_id", "name", "expiry", "import_id", "recorded_at", "entered_at", "voided_at"}
# For the fields that change a grade if they are missed: how their columns look, and the default.
_DEFAULTS = {
    "invalidation_window_days": ("wind|invalid|horiz|days|period", "the default window"),
    "side": ("^sid|side$|short|^dir|position", "every side as long"),
}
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
    # What `skip void --import` takes. None if nothing was written.
    import_id: int | None = None
    drafts: list[SkipDraft] = field(default_factory=list, repr=False)


def import_skips(
    home: Home,
    source: Source,
    options: ReadOptions | None = None,
    price_basis: PriceBasis = "quoted",
    dry_run: bool = False,
) -> SkipReport:
    """Add a file's good rows in one transaction. Raises `InputError` if it cannot be read."""
    report = _read(source, options or ReadOptions(), price_basis, home.settings)
    totals = add_skips(home, report.drafts, report.origin, dry_run)
    report.added, report.known = len(totals.added), len(totals.known)
    report.import_id = totals.import_id
    refused = [Rejected(place, cause) for place, cause in totals.rejected]
    report.rejected = in_file_order(report.rejected + refused)
    return report


def _read(
    source: Source, options: ReadOptions, price_basis: PriceBasis, settings: Settings
) -> SkipReport:
    """Read the file's rows into drafts, and add nothing yet."""
    # A price that will not be used must not reject its row.
    unused = Field(_PRICE.name, "raw", _PRICE.synonyms)
    fields = [unused if each is _PRICE and price_basis == "close" else each for each in FIELDS]
    matcher = Matcher(fields, options)
    grid, others = unwrap_episodes(load_grid(source, fields, options), matcher)
    split_clusters(grid, matcher)
    table = read_grid(grid, fields, options)
    if table.headers and _PRICE.name not in table.headers and price_basis != "close":
        raise InputError(
            f'{table.origin} has no column for price_at_skip. Name one with --map "COLUMN=price", '
            "or pass --price close to use each day's close."
        )
    report = SkipReport(table.origin, table.notes, table.rejected, others)
    is_listing = "skip_id" in table.extra and "price_basis" in table.headers
    if table.extra and not is_listing:
        report.notes += _unused_columns(table)
    for row in table:
        if is_listing and row.extra.get("voided_at"):
            report.passed_over += 1
            continue
        try:
            report.drafts.append(_draft(row, price_basis, is_listing, settings))
        except InputError as error:
            report.rejected.append(Rejected(row.place, str(error)))
    return report


def _unused_columns(table: ParsedTable) -> list[str]:
    """Name the columns that are only kept, and point out any that may be a window or a side."""
    notes = [f"{first_few([quote(name) for name in table.extra], 8)} only kept"]
    for name, (stems, default) in _DEFAULTS.items():
        alike = [column for column in table.extra if re.search(stems, key(column))]
        if alike and name not in table.headers:
            fix = f'--map "{alike[0][:40]}={name}"'
            notes.append(f"{default} ({fix} would read that column)")
    return notes


def _draft(row: Row, basis: PriceBasis, is_listing: bool, settings: Settings) -> SkipDraft:
    values = row.values
    other = {_field_name(name): _plain(value) for name, value in row.extra.items()}
    if is_listing:
        other = {name.removeprefix("own_"): other[name] for name in other.keys() - _BOOKKEEPING}
    for name in _KEPT:
        if values.get(name) is not None:
            other[name] = _number_if_one(values[name]) if name == "score" else _plain(values[name])
    price, side = values.get(_PRICE.name), values.get("side")
    if basis == "close" and price not in (None, "close"):
        other["quoted_price"] = _number_if_one(price)
    basis = "close" if price == "close" else _own_basis(values.get("price_basis"), basis)
    if price is None and basis != "close":
        raise InputError(f"price_at_skip of {quote(values['ticker'])} is missing")
    ticker = values["ticker"]
    if is_listing and market_of(ticker) is US and "^" not in ticker:
        # A listing is in Yahoo's spelling already, which a default market must not change.
        ticker = f"{ticker}.US"
    return SkipDraft(
        ticker=ticker,
        reason=values["reason"],
        price_at_skip=None if basis == "close" else price,
        date=_exchange_date(values["date"], ticker, settings),
        invalidation_window_days=values.get("invalidation_window_days"),
        side=side and unicodedata.normalize("NFKC", side).rstrip("."),
        price_basis=basis,
        cluster_name=values.get("cluster_name"),
        setup_type=values.get("setup_type"),
        setup_grade=values.get("setup_grade"),
        other_fields=other,
        place=row.place,
    )


def _own_basis(written: str | None, for_the_file: PriceBasis) -> PriceBasis:
    if written is None or for_the_file == "close":
        return for_the_file
    if written.lower() in get_args(PriceBasis):
        return cast("PriceBasis", written.lower())
    raise InputError(f"price_basis {quote(written)} is not quoted, adjusted or close")


def _exchange_date(stamp: date, ticker: str, settings: Settings) -> date:
    """Return the date as written or, for a time with a zone, the exchange's date at that time."""
    if not isinstance(stamp, datetime):
        return stamp
    if stamp.tzinfo is None or stamp.time() == time.min:
        return stamp.date()
    return stamp.astimezone(ZoneInfo(market_of(normalise(ticker, settings)).timezone)).date()


@lru_cache(maxsize=1024)
def _field_name(column: str) -> str:
    return "_".join(column.lower().split())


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
