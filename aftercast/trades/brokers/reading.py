"""Reading a file of fills, whichever broker wrote it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.fields import Field, Rejected
from aftercast.intake.grid import Grid
from aftercast.intake.header import Matcher, names_in
from aftercast.intake.options import ReadOptions
from aftercast.intake.tables import load_grid
from aftercast.parsing.text import InputFile, quote
from aftercast.trades.accounts import number_in
from aftercast.trades.brokers import offsets, own_fields
from aftercast.trades.brokers.columns import FillTable, read_columns
from aftercast.trades.brokers.fields import SHEET_FIELDS
from aftercast.trades.brokers.known import LAYOUTS, PARTS, read_markup
from aftercast.trades.brokers.layout import FEE, MOVES, PASSED_OVER, Layout, Values
from aftercast.trades.brokers.rows import draft_of, fees_of
from aftercast.trades.brokers.sections import Section, find_sections
from aftercast.trades.brokers.sheet import OPENINGS, SHEET, SIGNED_SHEET
from aftercast.trades.drafts import FillDraft
from aftercast.trades.matching import Order, runs_backwards
from aftercast.trades.privacy import Secrets, masked

# Every name that a header may have, by which the intake tells a file's separator.
_ANY_COLUMN = [
    *SHEET_FIELDS,
    *(Field(name) for each in LAYOUTS for names in each.signature for name in names.split("|")),
]
_SIDE_WORD = re.compile(r"sell|sold|sale|short|verk[ao]|ven[dt]", re.IGNORECASE)


@dataclass
class Statement:
    """What one file holds. Its drafts run oldest first."""

    layout: Layout
    broker: str
    notes: list[str]
    rejected: list[Rejected]
    drafts: list[FillDraft] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    order: Order = "assumed"
    secrets: Secrets = field(default_factory=Secrets)
    charges: list[offsets.Charge] = field(default_factory=list)


def load_cells(content: InputFile, options: ReadOptions) -> Grid:
    return read_markup(content, options) or load_grid(content, _ANY_COLUMN, options, PARTS)


def read_statement(
    content: InputFile, options: ReadOptions, prices: bool = True, opened: date | None = None
) -> Statement:
    """Read a file's fills or, given the day `opened`, its opening positions.

    Raise `InputError` if the file cannot be read. Without `prices`, each day's close stands in.
    """
    grid = load_cells(content, options)
    sections = [] if opened else find_sections(grid, LAYOUTS)
    sections = sections or [_sheet(grid, options, bool(opened))]
    layout = next((s.layout for s in sections if "quantity" in s.layout.columns), None)
    layout = layout or sections[0].layout
    if layout.refusal:
        raise InputError(f"{grid.origin} {layout.refusal}")
    shared = layout.context([names_in(row) for row in grid.rows]) if layout.context else {}
    broken = [Rejected(f"{grid.unit} {number}", cause) for number, cause in grid.broken.items()]
    statement = Statement(layout, shared.pop("broker", layout.broker), grid.notes, broken)
    shared |= {"date": opened} if opened else {}
    _drop_cut_off_row(grid, sections[-1], statement)
    grid.rows = []
    stamps: list[Any] = []
    while sections:
        section = sections.pop(0)
        table = read_columns(section.grid, section.layout, options, prices)
        section.grid.rows = []
        _take_rows(statement, table, section.layout, shared, prices)
        dates = table.parsed.columns.get("date") or table.parsed.columns.get("trade_date", [])
        stamps = max(stamps, dates, key=len)
    _put_oldest_first(statement, stamps)
    _settle_offsets(statement)
    return statement


def _sheet(grid: Grid, options: ReadOptions, openings: bool) -> Section:
    """Take a file that is no broker's as a plain sheet, from its header on."""
    matcher = Matcher(SHEET_FIELDS, options)
    at, named = matcher.find(grid.rows[:1] if grid.keyed else grid.rows)
    if named < 2:
        raise InputError(
            f"{grid.origin} is no broker's export that Aftercast knows, and has no header with "
            'date, ticker, side, quantity and price. Add one, or use --map "COLUMN=FIELD".'
        )
    has_side = "action" in matcher.match(names_in(grid.rows[at]))
    layout = OPENINGS if openings else SHEET if has_side else SIGNED_SHEET
    part = replace(grid, rows=grid.rows[at:], numbers=grid.numbers[at:], notes=[], broken={})
    return Section(layout, part)


def _drop_cut_off_row(grid: Grid, section: Section, statement: Statement) -> None:
    """Reject a broker's last row if the download stopped within it."""
    rows, numbers = section.grid.rows, section.grid.numbers
    if section.layout.broker and len(rows) > 2 and numbers[-1] == grid.numbers[-1]:
        is_short = 1 < len(rows[-1]) < min(len(rows[0]), *map(len, rows[-4:-1]))
        if is_short and not section.layout.sectioned:
            rows.pop()
            statement.rejected.append(Rejected(f"{grid.unit} {numbers.pop()}", "is cut off"))


def _take_rows(
    statement: Statement, table: FillTable, layout: Layout, shared: Values, prices: bool
) -> None:
    parsed = table.parsed
    written = {shared.get("account"), *parsed.columns.get("account", ())}
    numbers = {number for text in written if text and (number := number_in(text))}
    holders = {shared.get("holder") or "", *own_fields.holders(parsed.extra)}
    if not statement.drafts:
        statement.secrets = Secrets(numbers, holders)
    if layout is SIGNED_SHEET:
        _check_no_side_column(parsed.origin, parsed.extra)
        parsed.notes.append("no column for the side, so a negative quantity is a sale")
    statement.notes += [note for note in parsed.notes if note not in statement.notes]
    statement.rejected += parsed.rejected
    own = own_fields.kept_columns(parsed.extra, statement.secrets)
    names, hide = list(parsed.columns), statement.secrets.removed_from
    rows = zip(*parsed.columns.values(), strict=True)
    for at, (place, cells) in enumerate(zip(parsed.places, rows, strict=True)):
        row = dict(zip(names, cells, strict=True))
        if shared:
            row |= {name: value for name, value in shared.items() if row.get(name) is None}
        try:
            for leg in layout.amend(row) if layout.amend and row["meaning"] in MOVES else (row,):
                if draft := _take(statement, leg, layout, table, prices, place):
                    draft.broker_id = draft.broker_id and hide(draft.broker_id)
                    draft.reason = draft.reason and hide(draft.reason)
                    if own:
                        draft.other_fields = {n: c[at] for n, c in own.items() if c[at] is not None}
                    statement.drafts.append(draft)
        except InputError as error:
            statement.rejected.append(Rejected(place, masked(hide(str(error)))))


def _take(
    statement: Statement, row: Values, layout: Layout, table: FillTable, prices: bool, place: str
) -> FillDraft | None:
    meaning = row["meaning"]
    if meaning in MOVES:
        return draft_of(row, layout, table.fees, prices, place)
    if meaning in PASSED_OVER:
        statement.passed_over[meaning] += 1
    elif meaning == FEE and row.get("date"):
        about = (
            row.get("broker_id"),
            row.get("ticker"),
            row.get("quantity") or 0,
            row.get("price"),
        )
        total, currency = fees_of(row, layout, table.fees)
        total = total or abs(row.get("amount") or 0)
        charge = offsets.Charge(offsets.link_of(row["date"], *about), total, currency)
        statement.charges.append(charge)
    elif row.get("action"):
        raise InputError(f"{quote(row['action'])} is not a kind of row that Aftercast knows")
    else:
        raise InputError("side is missing")
    return None


def _check_no_side_column(origin: str, extra: dict[str, list[Any]]) -> None:
    """Refuse to take every row for a buy where an unknown column seems to say otherwise."""
    for name, cells in extra.items():
        words = {str(cell) for cell in cells if cell is not None}
        if len(words) <= 6 and any(_SIDE_WORD.match(w) or w.upper() == "S" for w in words):
            raise InputError(
                f"{origin} has no column for side, though {quote(name)} looks like one. "
                f'Name it with --map "{name[:40]}=side", or remove it.'
            )


def _put_oldest_first(statement: Statement, stamps: list[Any]) -> None:
    """Tell the file's order from its dates or, if it is grouped, from each security's."""
    days = [stamp.toordinal() for stamp in stamps if stamp]
    backwards, order = runs_backwards([days])
    if order != "shown":
        runs = defaultdict(list)
        for draft in statement.drafts:
            runs[draft.account, draft.security].append(draft.date.isoformat()[:19])
        grouped = runs_backwards(runs.values())
        backwards, order = grouped if grouped[1] != "assumed" else (backwards, order)
    statement.order = order
    if backwards if order == "shown" else statement.layout.newest_first:
        statement.drafts.reverse()


def _settle_offsets(statement: Statement) -> None:
    drafts, passed = statement.drafts, statement.passed_over
    cancelled, unmatched = offsets.cancelled(drafts)
    internal = offsets.going_nowhere(drafts)
    statement.rejected += unmatched
    statement.drafts = [d for at, d in enumerate(drafts) if not (at in cancelled or at in internal)]
    passed["unfilled"] += len(cancelled) - len(unmatched)
    passed["internal"] += len(internal)
    passed["cash"] += offsets.add_charges(statement.drafts, statement.charges)
    statement.passed_over = +passed
