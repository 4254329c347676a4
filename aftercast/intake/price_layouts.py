"""What vendors call their columns, and the layouts that need reshaping into a plain table."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from aftercast.intake.cells import as_text, tidy
from aftercast.intake.dates import readings
from aftercast.intake.fields import Field
from aftercast.intake.grid import Grid
from aftercast.intake.header import SEARCHED_ROWS, Matcher, key, names_in
from aftercast.parsing import limits
from aftercast.wording import counted


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


FIELDS = (
    Field(
        "date",
        "stamp",
        _names(
            "datetime open_time time_open snapped_at trade_date trading_date price_date date_utc "
            "gmt_time timestamp time day unix unix_time datum fecha data"
        ),
        required=True,
    ),
    Field(
        "close",
        "number",
        _names(
            "close/last close_price closing_price closing last last_price px_last price nav "
            "schlusskurs schluss zuletzt dernier clôture cierre último ultimo zamkniecie"
        ),
    ),
    Field("open", "number", _names("open_price px_open eröffnung erster ouv apertura otwarcie")),
    Field("high", "number", _names("high_price px_high hoch plus_haut máximo massimo najwyzszy")),
    Field("low", "number", _names("low_price px_low tief plus_bas mínimo najnizszy")),
    Field("volume", "number", _names("vol total_volume px_volume volumen wolumen")),
    Field("adj_close", "number", _names("adjusted_close close_adj adjusted")),
    Field("dividend", "number", _names("dividends div_cash dividend_amount")),
    Field(
        "split", "number", _names("stock_splits splits split_factor split_coefficient"), ratios=True
    ),
    Field("symbol", "text", _names("ticker ticker_symbol ric instrument pair")),
    Field("currency", "text", _names("ccy")),
    Field("close_time", "stamp", _names("time_close")),
)
NUMBERS = tuple(field.name for field in FIELDS if field.kind == "number")

# Headerless layouts, each known by how its rows begin.
_HEADERLESS = (
    (
        "Binance klines",
        r"\d{13,16}(\.0)?(\|[^|]*){5}\|\d+999(\.0)?(\||$)",
        "date open high low close volume close_time",
    ),
    ("MetaTrader bars", r"\d{4}\.\d\d\.\d\d\|\d\d?:\d\d", "date time open high low close tickvol"),
    ("MetaTrader bars", r"\d{4}\.\d\d\.\d\d[ \d:]*(\|[\d.,]+){5}", "date open high low close"),
)


def holds_snapshots(headers: Mapping[str, str]) -> bool:
    """Tell whether rows are prices at a moment, as CoinGecko's are, and not bars starting then."""
    return key(headers["date"]) == "snappedat"


def is_as_traded(headers: Mapping[str, str]) -> bool:
    """Tell whether closes are not restated for splits, as in Tiingo's and Alpha Vantage's files."""
    return key(headers.get("split", "")) in ("splitfactor", "splitcoefficient")


def is_nasdaq(grid: Grid) -> bool:
    return any("closelast" in map(key, names_in(row)) for row in grid.rows[:10])


def straighten(grid: Grid, matcher: Matcher) -> None:
    """Reshape a vendor's layout, in place, into one header above one row per bar."""
    if levels := _two_header_rows(grid, matcher):
        _unstack_tickers(grid, *levels, matcher)
        return
    header, named = matcher.find(grid.rows)
    if named < 2 and not grid.keyed:
        _name_columns(grid)
        header = 0
    header = 0 if grid.keyed else header
    _name_dated_index(grid, header, matcher)
    _join_date_and_time(grid, header)


def _name_dated_index(grid: Grid, header: int, matcher: Matcher) -> None:
    """Call a nameless first column of dates "date". pandas writes its index that way."""
    if len(grid.rows) < header + 2 or not (grid.rows[header] and grid.rows[header + 1]):
        return
    names, first = names_in(grid.rows[header]), names_in(grid.rows[header + 1])[0]
    # A row counter could pass for one of Excel's serials, which are shorter.
    if not names[0] and "date" not in matcher.match(names) and len(first) > 7 and readings(first):
        grid.rows[header] = ["date", *names[1:]]
        grid.notes.append("the first column as date")


def _name_columns(grid: Grid) -> None:
    rows = [names_in(row) for row in grid.rows[:SEARCHED_ROWS]]
    for layout, pattern, names in _HEADERLESS:
        if bar := next((row for row in rows if re.match(pattern, "|".join(row))), None):
            header = names.split()
            header += [f"column {n + 1}" for n in range(len(header), len(bar))]
            # Titles go, but a damaged first bar stays, to be rejected.
            first = next(at for at, row in enumerate(rows) if row == bar or sum(map(bool, row)) > 3)
            grid.rows[:first], grid.numbers[:first] = [header], [0]
            grid.notes.append(f"{layout} without a header")
            return


def _join_date_and_time(grid: Grid, header: int) -> None:
    keys = [key(name) for name in names_in(grid.rows[header])] if grid.rows else []
    if "date" not in keys or "time" not in keys:
        return
    day, clock = keys.index("date"), keys.index("time")
    for at in range(header + 1, len(grid.rows)):
        row = list(grid.rows[at])
        if len(row) <= max(day, clock) or tidy(row[day]) is None:
            continue
        # Stooq writes 15:30 as 153000.
        time = re.sub(r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3", str(tidy(row[clock])))
        if re.match(r"\d\d?:\d\d", time):
            row[day] = f"{as_text(tidy(row[day]))} {time}"
            grid.rows[at] = row


def _unstack_tickers(
    grid: Grid, header: int, ticker_row: int, label: int, matcher: Matcher
) -> None:
    """Turn yfinance's side-by-side columns for each ticker into a row per ticker and date."""
    names, tickers = (_spread(grid.rows[at], label) for at in (header, ticker_row))
    columns: dict[str, dict[str, int]] = {}
    for at, (name, ticker) in enumerate(zip(names, tickers, strict=False)):
        if at != label and ticker:
            columns.setdefault(ticker, {}).setdefault(name, at)
    wanted = list(dict.fromkeys(name for each in columns.values() for name in each))
    limits.check_shape(grid.origin, len(grid.rows) * len(columns), len(wanted) + 2)
    rows: list[Sequence[object]] = [["date", "symbol", *wanted]]
    numbers = [0]
    first = max(header, ticker_row) + 1
    for row, number in zip(grid.rows[first:], grid.numbers[first:], strict=True):
        is_label = "date" in matcher.match(names_in(row[label : label + 1]))
        if is_label or all(tidy(cell) is None for cell in row):
            continue
        if len(row) != len(names):
            cells = counted(len(row), "cell")
            grid.broken[number] = f"has {cells} where the header has {len(names)}"
            continue
        for ticker, own in columns.items():
            rows.append([row[label], ticker, *(row[own[n]] if n in own else None for n in wanted)])
            numbers.append(number)
    grid.rows, grid.numbers, grid.all_text = rows, numbers, False
    grid.notes.append("yfinance's layout with a row of tickers")


def _two_header_rows(grid: Grid, matcher: Matcher) -> tuple[int, int, int] | None:
    """Find the row of names, the row of tickers next to it, and the column of dates, if any."""
    keys = [[key(name) for name in names_in(row)] for row in grid.rows[:10]]
    # Parquet's two levels of names are on no row of their own, and carry no labels.
    if grid.numbers[:2] == [0, 0]:
        header = int("close" not in matcher.match(names_in(grid.rows[0])))
        dated = [at for at, name in enumerate(keys[0]) if name in ("date", "datetime")]
        return (header, 1 - header, dated[0]) if dated else None
    for at, (upper, lower) in enumerate(pairwise(keys)):
        for label, pair in enumerate(zip(upper, lower, strict=False)):
            if pair == ("price", "ticker"):
                return at, at + 1, label
            if pair == ("ticker", "price"):
                return at + 1, at, label
    return None


def _spread(row: Sequence[object], label: int) -> list[str]:
    """Read a row's names, repeating a merged cell's name over the blanks that it covers."""
    names = names_in(row)
    for at in range(1, len(names)):
        if not names[at] and at - 1 != label:
            names[at] = names[at - 1]
    return names
