"""A price file's rows as a frame: by Arrow if the file is clean, else by the general reader."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from aftercast.errors import InputError
from aftercast.intake.cells import Unreadable
from aftercast.intake.fields import ParsedTable, Rejected
from aftercast.intake.header import Matcher, key
from aftercast.intake.options import ReadOptions
from aftercast.intake.price_layouts import FIELDS, NUMBERS, is_nasdaq, straighten
from aftercast.intake.tables import header_notes, load_grid, read_grid
from aftercast.market.columns import Columns
from aftercast.parsing import limits
from aftercast.parsing.text import InputFile, quote
from aftercast.wording import counted

_DAYS = np.array(["1900", "2200"], "datetime64[D]")
_HOUR = r"^(19|20|21)\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
_PLAIN_NAME = r"^[A-Za-z0-9.=^-]{1,20}$"

EVENTS = ("dividend", "split")
# The column with the cause, on a row that is kept only for its date and its events.
REJECTED = "rejected"


@dataclass
class PriceRows:
    """A price file's rows, with an account of how they were read.

    `columns` are `stamp` as written and its `offset` from UTC (NaT if it gives none), then the
    file's numbers, `symbol` and `currency`. `place` gives an index's line in the file.
    """

    origin: str
    columns: Columns
    place: Callable[[int], str]
    headers: dict[str, str]
    notes: list[str]
    rejected: list[Rejected] = field(default_factory=list)
    # Those of the rejected rows that are not in the frame, as their date is unknown.
    undated: list[Rejected] = field(default_factory=list)
    # Signs and codes written beside the closes.
    currencies: set[str] = field(default_factory=set)
    # How long a bar lasts, where the file says when each ends.
    bar_length: pd.Timedelta | None = None

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Give the columns as a frame, which takes their place once rows are mended."""
        return pd.DataFrame(self.columns)


def read_rows(content: InputFile, options: ReadOptions) -> PriceRows:
    return read_clean(content, options) or read_any(content, options)


def read_any(content: InputFile, options: ReadOptions) -> PriceRows:
    grid = load_grid(content, FIELDS, options)
    straighten(grid, Matcher(FIELDS, options))
    table = read_grid(
        grid, FIELDS, options, whole_rows=True, usual_order="month" if is_nasdaq(grid) else None
    )
    if not table.headers:
        cause = f": {table.rejected[0]}" if table.rejected else ""
        raise InputError(f"{content.name} holds no prices{cause}.")
    if not {"close", "adj_close"} & set(table.columns):
        listed = ", ".join(map(quote, [*table.headers.values(), *table.extra][:12]))
        raise InputError(
            f"{content.name} has no column for close. Its columns are {listed}. "
            'Name the right one with --map "COLUMN=close".'
        )
    undated = _keep_dated(table)
    stamps = table.columns["date"]
    offsets = [stamp.utcoffset() if isinstance(stamp, datetime) else None for stamp in stamps]
    columns: dict[str, Any] = {
        "stamp": pd.Series(map(_wall_time, stamps), dtype="datetime64[us]").to_numpy(),
        "offset": pd.Series(offsets, dtype="timedelta64[us]").to_numpy(),
    }
    for name, column in table.columns.items():
        if name in NUMBERS:
            columns[name] = np.array(column, dtype=float)
        elif name in ("symbol", "currency", REJECTED):
            columns[name] = pd.Series(column, dtype="str")
    rows = PriceRows(content.name, columns, table.places.__getitem__, table.headers, table.notes)
    rows.rejected, rows.undated = table.rejected, undated
    rows.currencies = table.currencies.get("close", set())
    ends = table.columns.get("close_time")
    if ends and isinstance(ends[0], datetime):
        rows.bar_length = pd.Timedelta(_wall_time(ends[0]) - _wall_time(stamps[0])).round("min")
    return rows


def _keep_dated(table: ParsedTable) -> list[Rejected]:
    """Put back the date and events of each rejected row. Return those whose date is unknown.

    Without its split, every earlier bar would stay restated.
    """
    causes = {row.place: row.cause for row in table.rejected}
    forgiven = set()
    if table.dropped:
        table.columns[REJECTED] = [None] * len(table)
    for row in table.dropped:
        dated = isinstance(row["date"], date)
        if isinstance(row["split"], Unreadable) or not (dated or row["split"] in (None, 0, 1)):
            raise InputError(
                f"{table.origin}, {row.place}: a split or its date cannot be read, and every "
                "earlier price depends on it. Write them like 2024-10-01 and 4 or 3:2."
            )
        if dated:
            cause = causes.pop(row.place)
            kept = {n: v for n, v in row.values.items() if not isinstance(v, Unreadable)}
            if "close" in kept and row.values.keys() - kept.keys() == {"adj_close"}:
                # It is only a cross-check, and vendors let it overflow.
                forgiven.add(row.place)
            else:
                kept = {name: kept.get(name) for name in ("date", "symbol", *EVENTS)}
                kept[REJECTED] = cause
            table.places.append(row.place)
            for name, column in table.columns.items():
                column.append(kept.get(name))
    if forgiven:
        table.rejected = [row for row in table.rejected if row.place not in forgiven]
        table.notes.append(f"passed over {counted(len(forgiven), 'unreadable adjusted close')}")
    return [Rejected(place, cause) for place, cause in causes.items()]


def _wall_time(stamp: date) -> datetime:
    if isinstance(stamp, datetime):
        return stamp.replace(tzinfo=None)
    return datetime.combine(stamp, time.min)


def read_clean(content: InputFile, options: ReadOptions) -> PriceRows | None:
    """Read plain CSV with ISO stamps and bare numbers quickly. Return None for any other file."""
    data = content.data.removeprefix(codecs.BOM_UTF8)
    if options != ReadOptions() or not data.isascii() or b'"' in data:
        return None
    names = data[:4096].partition(b"\n")[0].decode().strip().split(",")
    found = Matcher(FIELDS, options).match(names)
    keys = [key(name) for name in names]
    if (
        not {"date", "close"} <= set(found)
        or "close_time" in found
        or {"date", "time"} <= set(keys)
        or len(set(keys)) < len(keys)
    ):
        return None
    limits.check_undecoded(content.name, data)
    # `bytes.count` takes half as long as parsing does.
    lines = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    limits.check_shape(content.name, int(lines) - 1, len(names))
    headers = {name: names[candidates[0]] for name, candidates in found.items()}
    try:
        columns = _clean_columns(_read_arrow(data, headers))
    except (pa.ArrowException, KeyError):
        return None
    if columns is None:
        return None
    notes = ["separated by commas", "UTF-8", *header_notes(headers)]
    return PriceRows(content.name, columns, lambda at: f"line {at + 2}", headers, notes)


def _read_arrow(data: bytes, headers: dict[str, str]) -> Any:
    types = {own: pa.float64() if name in NUMBERS else pa.string() for name, own in headers.items()}
    return arrow_csv.read_csv(
        pa.BufferReader(data),
        read_options=arrow_csv.ReadOptions(use_threads=False),
        # An empty line must not be dropped, or every later row's line number would be off.
        parse_options=arrow_csv.ParseOptions(ignore_empty_lines=False),
        convert_options=arrow_csv.ConvertOptions(
            column_types=types, include_columns=list(types), null_values=["", "null"]
        ),
    ).rename_columns(list(headers))


def _clean_columns(table: Any) -> Columns | None:
    stamps, names = table["date"], table.column_names
    if (days := _bare_days(stamps)) is not None:
        stamps, zone = days, None
    elif _all_match(stamps, _HOUR + "$"):
        zone = None
    elif _all_match(stamps, _HOUR + r"(Z|\+00:00)$"):
        zone = "UTC"
    else:
        return None
    columns = {
        "stamp": stamps.cast(pa.timestamp("us", zone)).to_numpy(),
        "offset": np.full(len(table), 0 if zone else "NaT", "timedelta64[us]"),
    }
    for name in (each.name for each in FIELDS[1:] if each.name in names):
        if name in NUMBERS:
            columns[name] = table[name].to_numpy()
            if np.isinf(columns[name]).any():
                return None
        elif _all_match(table[name], _PLAIN_NAME):
            columns[name] = table[name].to_pandas()
        else:
            return None
    return columns


def _bare_days(stamps: Any) -> Any:
    """Read stamps that are all like 2024-01-31, or give None."""
    try:
        days = stamps.cast(pa.date32())
    except pa.ArrowInvalid:
        return None
    known = days.to_numpy()
    return days if len(known) and _DAYS[0] <= known.min() and known.max() < _DAYS[1] else None


def _all_match(column: Any, pattern: str) -> bool:
    # The first cell spares a pass over the whole column for each pattern that does not fit.
    return all(
        pc.all(pc.match_substring_regex(cells, pattern), min_count=1).as_py()
        for cells in (column[:1], column)
    )
