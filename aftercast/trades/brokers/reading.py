"""Reading a file of fills, whichever broker wrote it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.fields import Field, Rejected
from aftercast.intake.grid import Grid
from aftercast.intake.header import key
from aftercast.intake.options import ReadOptions
from aftercast.intake.tables import load_grid
from aftercast.parsing.text import InputFile, quote
from aftercast.trades.accounts import number_in
from aftercast.trades.brokers import offsets, own_fields
from aftercast.trades.brokers.columns import FillTable, read_columns
from aftercast.trades.brokers.fields import SHEET_FIELDS
from aftercast.trades.brokers.known import LAYOUTS, PARTS
from aftercast.trades.brokers.layout import FEE, MOVES, PASSED_OVER, Layout, Values
from aftercast.trades.brokers.markup import read_markup
from aftercast.trades.brokers.rows import draft_of, fees_of
from aftercast.trades.brokers.sections import Section, find_sections, rows_outside
from aftercast.trades.brokers.sheet import SIGNED_SHEET, as_sheet, check_no_side_column
from aftercast.trades.drafts import FillDraft
from aftercast.trades.matching import Order, runs_backwards
from aftercast.trades.privacy import Secrets, masked
from aftercast.wording import counted

# Every name that a header may have, by which the intake tells a file's separator.
_ANY_COLUMN = [
    *SHEET_FIELDS,
    *(Field(name) for each in LAYOUTS for names in each.signature for name in names.split("|")),
]
_EXIT_PRICE = "(?:exit|sell|sale)price"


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
    sections = sections or [as_sheet(grid, options, bool(opened))]
    layout = next((s.layout for s in sections if "quantity" in s.layout.columns), None)
    layout = layout or sections[0].layout
    if layout.refusal:
        raise InputError(f"{grid.origin} {layout.refusal}")
    contexts = [s.layout.context(grid.rows, s.start) if s.layout.context else {} for s in sections]
    broken = [Rejected(f"{grid.unit} {number}", cause) for number, cause in grid.broken.items()]
    statement = Statement(layout, contexts[0].pop("broker", layout.broker), grid.notes, broken)
    _drop_cut_off_row(grid, sections[-1], statement)
    if outside := rows_outside(grid, sections):
        statement.notes.append(f"{counted(outside, 'row')} outside its transactions not read")
    # The cells are let go as soon as they are read, since they take most of the memory.
    grid.rows = []
    dated: list[tuple[int, list[Any]]] = []
    for section, shared in zip(sections, contexts, strict=True):
        table = read_columns(section.grid, section.layout, options, prices)
        section.grid.rows, before = [], len(statement.drafts)
        _take_rows(statement, table, section.layout, {"date": opened} if opened else shared, prices)
        dates = table.parsed.columns.get("date") or table.parsed.columns.get("trade_date", [])
        dated.append((len(statement.drafts) - before, dates))
    _put_oldest_first(statement, max(dated, key=lambda each: each[0])[1])
    _settle_offsets(statement)
    return statement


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
    statement.secrets.add(numbers, holders)
    if layout is SIGNED_SHEET:
        check_no_side_column(parsed.origin, parsed.extra)
        parsed.notes.append("no column for the side, so a negative quantity is a sale")
    if exits := [name for name in parsed.extra if re.match(_EXIT_PRICE, key(name))]:
        parsed.notes.append(f"{quote(exits[0])} not taken for a sale, which needs a row of its own")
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
                    draft.setup_type = draft.setup_type and hide(draft.setup_type)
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
    elif meaning == FEE:
        statement.passed_over["cash"] += 1
    elif written := row.get("action") or row.get("status"):
        # The rest of a broker's sentence may name a person.
        start = " ".join(written.split()[:2])
        raise InputError(f"{quote(start)} is not a kind of row that Aftercast knows")
    else:
        raise InputError("side is missing")
    return None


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
