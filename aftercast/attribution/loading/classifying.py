"""`classify FILE`: the user's own sectors, regions and themes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from reprlib import repr as shown
from typing import Any

from aftercast.attribution.loading.classes import FILE, ClassHistory, store_classes
from aftercast.attribution.rules.records import TOPIC, Classes
from aftercast.attribution.rules.taxonomy import KNOWN_REGIONS, SECTORS, key_of
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.intake.cells import as_text
from aftercast.intake.fields import SYMBOL_NAMES
from aftercast.intake.tables import Field, ReadOptions, Rejected, Row, read_table
from aftercast.market.instruments import Directory
from aftercast.market.symbols import normalise
from aftercast.store import changes

FIELDS = (
    Field("symbol", "text", SYMBOL_NAMES, required=True),
    Field("sector", "text", ("gics sector",)),
    Field("region", "text", ("country", "domicile")),
    Field("themes", "raw", ("theme", "tags")),
)
_UNKNOWN = {"", "n_a", "na", "none", "null", "unknown", "unclassified"}


@dataclass
class Classified:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    rejected: list[Rejected] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def classify(
    home: Home,
    file: Path,
    since: date | None = None,
    options: ReadOptions | None = None,
    dry_run: bool = False,
) -> Classified:
    """Store a file's valid rows. A column that the file lacks keeps what an earlier file said."""
    table = read_table(file, FIELDS, options)
    given = [name for name in ("sector", "region", "themes") if name in table.columns]
    if not given and not table.rejected:
        raise InputError(f"{table.origin} has no rows with a sector, a region or themes.")
    done = Classified(rejected=list(table.rejected), notes=table.notes)
    stated: dict[str, dict[str, Any]] = {}
    for row in table:
        try:
            symbol, values = normalise(row["symbol"], home.settings), _values(row, given)
            if stated.setdefault(symbol, values) != values:
                raise InputError(f"{symbol} was classified differently above, and that stands")
        except InputError as error:
            done.rejected.append(Rejected(row.place, str(error).rstrip(".")))

    odd = sorted({values.get("region") or "us" for values in stated.values()} - KNOWN_REGIONS)
    if odd:
        done.warnings.append(
            f"These regions belong to no bloc, so only a tilt of the same name reaches them: "
            f"{', '.join(odd[:12])}."
        )
    _store(home, stated, since or home.now().date(), done, dry_run)
    return done


def _store(
    home: Home, stated: dict[str, dict[str, Any]], since: date, done: Classified, dry_run: bool
) -> None:
    entries, unreached = {}, 0
    with home.ledger.read() if dry_run else home.ledger.write() as conn:
        directory, history = Directory(conn), ClassHistory(conn)
        for symbol, values in stated.items():
            instrument_id = directory.lookup(symbol) if dry_run else directory.resolve(symbol)
            if instrument_id is None:
                done.new += 1
                continue
            before = history.stated(instrument_id, FILE, since)
            entry = (before or Classes())._replace(**values, source=FILE, as_of=since)
            dates = [each.as_of or since for each in history.entries(instrument_id, FILE)]
            onwards = [history.stated(instrument_id, FILE, max(day, since)) for day in dates]
            if before and all(each and each[:3] == entry[:3] for each in onwards):
                done.unchanged += 1
                continue
            entries[instrument_id] = entry
            done.changed += before is not None
            done.new += before is None
            unreached += bool(dates) and min(dates) < since
        if entries and not dry_run:
            store_classes(conn, home, entries)
            changes.note(conn, TOPIC, None, since)
    if unreached:
        done.warnings.append(
            f"Changed classes apply to portfolios from {since} on, so that past reports stay as "
            "they were. To correct earlier ones too, pass --since DATE."
        )


def _values(row: Row, given: Sequence[str]) -> dict[str, Any]:
    sector, region = (key_of(f"{name}s", row[name] or "") for name in ("sector", "region"))
    if sector not in _UNKNOWN and sector not in SECTORS:
        nearest = get_close_matches(sector, SECTORS, n=1)
        hint = f"the nearest is {nearest[0]}" if nearest else f"use one of {', '.join(SECTORS)}"
        raise InputError(f"sector {shown(row['sector'])} is not a GICS sector; {hint}")
    values = {
        "sector": None if sector in _UNKNOWN else sector,
        "region": None if region in _UNKNOWN else region,
        "themes": _themes(row["themes"]),
    }
    return {name: values[name] for name in given}


def _themes(cell: object) -> tuple[str, ...]:
    texts = [as_text(item) for item in (cell if isinstance(cell, list) else [cell])]
    if not all(text is None or isinstance(text, str) for text in texts):
        raise InputError("themes should be names separated by |")
    names = re.split(r"[|;,]", "|".join(text for text in texts if isinstance(text, str)))
    return tuple(sorted({key_of("themes", name) for name in names} - _UNKNOWN))
