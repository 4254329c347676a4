"""Skips that are not one flat record each: Graphiti episodes, and clusters of several tickers."""

import re
from collections.abc import Iterator, Mapping, Sequence

from aftercast.errors import InputError
from aftercast.intake.cells import as_text, tidy
from aftercast.intake.grid import Grid, from_records
from aftercast.intake.header import Matcher, key, names_in
from aftercast.parsing.documents import parse_json
from aftercast.skips.own_fields import LEVELS

_BODIES = ("episodebody", "content")


def unwrap_episodes(grid: Grid, matcher: Matcher) -> tuple[Grid, int]:
    """Replace each episode with the skip inside it, and count the episodes of other kinds."""
    names = names_in(grid.rows[0]) if grid.rows else []
    keys = [key(name) for name in names]
    tickers = matcher.match(names).get("ticker", [])
    bodies = [at for at, name in enumerate(keys) if name in _BODIES]
    if not bodies or (tickers and not grid.keyed):
        return grid, 0
    records: list[tuple[int, object]] = []
    broken, others = dict(grid.broken), 0
    for number, row in zip(grid.numbers[1:], grid.rows[1:], strict=True):
        cells = {at: cell for at, cell in enumerate(row[: len(names)]) if tidy(cell) is not None}
        body = next((cells[at] for at in bodies if at in cells), None)
        name = str(cells.get(keys.index("name"), "")) if "name" in keys else ""
        if any(at in cells for at in tickers) or (body is None and not name):
            records.append((number, {names[at]: cell for at, cell in cells.items()}))
        elif name and not key(name).startswith("skippedsetup"):
            others += 1
        else:
            try:
                record = parse_json(body, "its body") if isinstance(body, str) else body
                records.append((number, record))
            except InputError as error:
                broken[number] = str(error).rstrip(".")
    unwrapped = from_records(grid.origin, records, grid.unit, [*grid.notes, "Graphiti episodes"])
    unwrapped.broken.update(broken)
    unwrapped.from_1904 = grid.from_1904
    return unwrapped, others


def header_row(grid: Grid, matcher: Matcher) -> int:
    return 0 if grid.keyed else matcher.find(grid.rows)[0]


def split_clusters(grid: Grid, matcher: Matcher) -> None:
    """Give each ticker of a cluster a row of its own, in place, with its own price and levels."""
    if not grid.rows:
        return
    header = header_row(grid, matcher)
    names = names_in(grid.rows[header])
    keys = [key(name) for name in names]
    if "tickers" not in keys:
        return
    found = matcher.match(names)
    listed, priced = keys.index("tickers"), found.get("price_at_skip", [])
    levels = [at for name in LEVELS for at in found.get(name, [])]
    rows, numbers = grid.rows[: header + 1], grid.numbers[: header + 1]
    for number, row in zip(grid.numbers[header + 1 :], grid.rows[header + 1 :], strict=True):
        try:
            members = list(_members(row, listed, priced, levels))
        except InputError as error:
            grid.broken[number] = str(error).rstrip(".")
            continue
        rows += members
        numbers += [number] * len(members)
    grid.rows, grid.numbers, grid.all_text = rows, numbers, False


def _members(
    row: Sequence[object], listed: int, priced: list[int], levels: list[int]
) -> Iterator[Sequence[object]]:
    tickers = _nested(row[listed], "tickers") if listed < len(row) else None
    if isinstance(tickers, str):
        tickers = [ticker for ticker in re.split("[,;|]", tickers) if ticker.strip()]
    if not isinstance(tickers, list) or not tickers:
        yield row
        return
    prices = {at: _nested(row[at], "price_at_skip") for at in priced if at < len(row)}
    by_ticker = {
        at: {_spelling(ticker): price for ticker, price in each.items()}
        for at, each in prices.items()
        if isinstance(each, Mapping)
    }
    if len(tickers) > 1 and not by_ticker and any(each is not None for each in prices.values()):
        raise InputError('a cluster needs a price for each ticker, like {"AMD": 150, "MU": 90}')
    for at in (at for at in levels if at < len(row)):
        if isinstance(each := _nested(row[at], "a plan's level"), Mapping):
            by_ticker[at] = {_spelling(ticker): level for ticker, level in each.items()}
    for ticker in tickers:
        member = list(row)
        member[listed] = ticker
        for at, each in by_ticker.items():
            member[at] = each.get(_spelling(ticker))
        yield member


def _nested(cell: object, field: str) -> object:
    """Return a cell's value, parsing a list or a map that a spreadsheet holds as JSON text."""
    value = tidy(cell)
    is_json = isinstance(value, str) and value.startswith(("[", "{"))
    return parse_json(str(value), field) if is_json else value


def _spelling(ticker: object) -> str:
    return re.sub(r"[./]", "-", str(as_text(tidy(ticker))).upper().removeprefix("$"))
