"""Reading one table by its layout: which column is which, and what each row means."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from aftercast.errors import InputError
from aftercast.intake.fields import Field, ParsedTable
from aftercast.intake.grid import Grid
from aftercast.intake.header import Matcher, key, names_in
from aftercast.intake.options import ReadOptions
from aftercast.intake.tables import read_grid
from aftercast.parsing.text import quote
from aftercast.trades.brokers.fields import FIELDS, SHEET_FIELDS
from aftercast.trades.brokers.layout import PASSED_OVER, Layout
from aftercast.trades.brokers.meanings import meanings_of
from aftercast.trades.brokers.sections import currency_in, find_columns, name_nameless
from aftercast.trades.brokers.sheet import OPENINGS
from aftercast.trades.signs import currency_of

_FEES = Field("fees", "number", ("fee", "commission"))
_TESTED = {"status": "status", "voidedat": "effect", "type": "asset_class"}
_SECURITY = ("ticker", "security_id")


@dataclass
class FillTable:
    """A table whose columns are named by field, with a column `meaning`."""

    parsed: ParsedTable
    # Each column of fees, with the currency that its name gives.
    fees: dict[str, str | None] = field(default_factory=dict)


def read_columns(grid: Grid, layout: Layout, options: ReadOptions, prices: bool) -> FillTable:
    """Read a table whose first row is its header. Without `prices`, a bad one rejects no row."""
    written = names_in(grid.rows[0])
    Matcher((*SHEET_FIELDS, _FEES), options).check(written, grid.origin)
    names, fees = _named(written, layout, options)
    if layout.columns:
        wanted = [Field(f.name, f.kind, units=f.units, mixed_marks=True) for f in FIELDS]
        pairs = []
    else:
        wanted = [*SHEET_FIELDS]
        pairs = [pair for pair in options.mapping if not _maps_fees(pair, written)]
    wanted += [Field(name, "number", mixed_marks=bool(layout.columns)) for name in fees]
    wanted += [Field(f"currency of {name}") for name in fees]

    def prepare(table: ParsedTable) -> None:
        if layout.columns:
            # Its columns are as expected, so only remarks and totals are worth a note.
            table.notes[:] = [note for note in table.notes if note.startswith("passed over")]
            table.headers = {name: written[names.index(name)] for name in table.headers}
            table.extra.clear()
        else:
            _as_a_brokers(table)
        _prepare(table, layout, prices)
        _read_signs(table, "price", "currency")
        for name in fees:
            _read_signs(table, name, f"currency of {name}")
        _require(table, layout, prices, written)

    grid.rows[0] = names
    options = replace(options, mapping=tuple(pairs))
    parsed = read_grid(grid, wanted, options, usual_order=layout.date_order, prepare=prepare)
    return FillTable(parsed, fees)


def _as_a_brokers(sheet: ParsedTable) -> None:
    """Give a sheet the fields that rules test. Its own columns among them are still kept."""
    if "side" in sheet.columns:
        sheet.columns["action"] = _as_words(sheet.columns.pop("side"))
    for name, cells in sheet.extra.items():
        if as_field := _TESTED.get(key(name)):
            sheet.columns.setdefault(as_field, _as_words(cells))


def _as_words(cells: list[Any]) -> list[str | None]:
    return [None if cell is None else unicodedata.normalize("NFKC", str(cell)) for cell in cells]


def _maps_fees(pair: tuple[str, str], names: list[str]) -> str | None:
    """Give the column that a `--map` calls the fees, if it does."""
    keys = [key(name) for name in names]
    for column, target in (pair, pair[::-1]):
        if key(column) in keys and key(target) in (_FEES.name, *_FEES.synonyms):
            return column
    return None


def _named(
    written: list[str], layout: Layout, options: ReadOptions
) -> tuple[list[object], dict[str, str | None]]:
    """Rewrite a header in the fields' names. A sheet's is left to the intake, but for its fees."""
    written = name_nameless(written) if layout.columns else written
    keys = [key(name) for name in written]
    names: list[object] = [f"#{at}" for at in range(len(keys))] if layout.columns else [*written]
    mapped = {key(name) for pair in options.mapping for name in pair}
    if layout.columns:
        chosen = {name: find_columns(spelled, keys) for name, spelled in layout.columns.items()}
        for name, (best, *_) in Matcher(SHEET_FIELDS, options).match(written).items():
            if keys[best] in mapped:
                chosen = {n: [at for at in found if at != best] for n, found in chosen.items()}
                chosen["action" if name == "side" else name] = [best]
        for name, found in chosen.items():
            if found:
                names[found[0]] = name
    own = [key(column) for pair in options.mapping if (column := _maps_fees(pair, written))]
    usual = [at for at in find_columns(layout.fees, keys) if keys[at] not in mapped]
    fees = {}
    for number, at in enumerate([*map(keys.index, own), *usual], 1):
        name = names[at] = "fees" if number == 1 else f"fees {number}"
        fees[name] = currency_in(written[at])
        if layout.columns and (beside := find_columns(f"Currency {keys[at]}", keys)):
            names[beside[0]] = f"currency of {name}"
    return names, fees


def _prepare(table: ParsedTable, layout: Layout, prices: bool) -> None:
    """Give each row its meaning, and blank the cells of those that are passed over."""
    columns = table.columns
    size = max(map(len, columns.values()), default=0)
    if layout.repair:
        layout.repair(columns)
    if not prices:
        columns.pop("price", None)
    if "time" in columns and not columns.keys() & {"date", "trade_date"}:
        columns["date"] = columns.pop("time")
    for source, pattern in layout.extracts:
        _extract(columns, source, re.compile(pattern, re.IGNORECASE), size)
    for name in columns.keys() & layout.carried:
        columns[name] = list(accumulate(columns[name], lambda above, cell: cell or above))
    meanings = columns["meaning"] = meanings_of(columns, layout, size)
    passed = [at for at, meaning in enumerate(meanings) if meaning in PASSED_OVER or not meaning]
    for name, cells in columns.items():
        for at in passed if name not in ("meaning", "action", "status", "account") else ():
            # Their dates still show the file's order, and which of day and month comes first.
            if name != "date" or not str(cells[at])[:1].isdigit():
                cells[at] = None


def _read_signs(table: ParsedTable, amounts: str, currencies: str) -> None:
    """Fill in a column of currencies that the table lacks, from the signs on its amounts."""
    cells, header = table.columns.get(amounts, ()), currency_in(table.headers.get(amounts, ""))
    signs = {cell: currency_of(cell) or header for cell in set(map(str, cells))}
    if any(signs.values()):
        table.columns.setdefault(currencies, [signs[str(cell)] for cell in cells])


def _require(table: ParsedTable, layout: Layout, prices: bool, written: list[str]) -> None:
    """Refuse a table that has fills, and lacks a column that every fill needs."""
    columns = table.columns
    if layout.broker and all(meaning in PASSED_OVER for meaning in columns["meaning"]):
        return
    needs: dict[str, tuple[str, ...]] = {"ticker": _SECURITY, "quantity": ("quantity",)}
    if layout.sectioned:
        # The file's other tables may have symbols, so only these rows are lost.
        del needs["ticker"]
    if layout is not OPENINGS:
        needs["date"] = ("date", "trade_date")
        if prices and any(m in ("buy", "sell", "short", "signed") for m in columns["meaning"]):
            needs["price"] = ("price", "amount")
    if missing := [name for name, any_of in needs.items() if not columns.keys() & any_of]:
        listed = ", ".join([quote(name) for name in written if name][:12])
        close = ", or pass --price close to use each day's close" if missing == ["price"] else ""
        raise InputError(
            f"{table.origin} has no column for {', '.join(missing)}. Its columns are {listed}. "
            f'Name one with --map "COLUMN={missing[0]}"{close}.'
        )


def _extract(
    columns: dict[str, list[Any]], source: str, pattern: re.Pattern[str], size: int
) -> None:
    cells = list(columns.get(source, ()))
    for name in pattern.groupindex if cells else ():
        columns.setdefault(name, [None] * size)
    for at, cell in enumerate(cells):
        if isinstance(cell, str) and (found := pattern.search(cell[:300])):
            for name, text in found.groupdict().items():
                if text is not None:
                    columns[name][at] = text or None
