"""Writing the breakers back into target-portfolio.json, leaving the rest of it as it is."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from aftercast.breakers.portfolio_json.importing import (
    imported_documents,
    instrument_of,
    last_imported,
)
from aftercast.breakers.portfolio_json.portfolio_file import (
    FileBreaker,
    FileHolding,
    holdings_of,
    read_holding,
    role_of,
)
from aftercast.breakers.records.holdings import load_holdings
from aftercast.breakers.rules.definitions import Breaker
from aftercast.breakers.rules.everyday import watched_condition
from aftercast.breakers.rules.holdings import Holding
from aftercast.breakers.rules.weights import WeightUnit, bare, in_percent
from aftercast.errors import InputError
from aftercast.files import write_output
from aftercast.home import Home
from aftercast.market.instruments import Directory
from aftercast.parsing.documents import read_document
from aftercast.wording import visible

_MANUAL_ONLY = ("status", "statusSetAt", "statusSetBy", "reviewCadenceDays")


@dataclass(frozen=True)
class Exported:
    content: bytes
    notes: list[str]


def export_theses(home: Home, path: Path | None = None) -> Exported:
    """Put today's breakers into the file at `path`, or return them in the last one imported."""
    if path and path.suffix.lower() != ".json":
        raise InputError(f"{path} is not a .json file. The export is always JSON.")
    notes: list[str] = []
    with home.ledger.read() as conn:
        holdings, earlier = load_holdings(conn, prose=True), last_imported(home, conn)
        document: Any = next(imported_documents(conn), {"holdings": []})
        if path and path.exists():
            document = read_document(path)
        entries = holdings_of(document, str(path))
        directory, scale = Directory(conn), 1
        for entry in entries:
            id = instrument_of(home, directory, entry)
            if id in holdings:
                written = in_percent(entry.get("targetWeight"), WeightUnit.FRACTIONS)
                if bare(written) and written == holdings[id].latest("weight"):
                    scale = 100  # The file's weights are fractions, so a new one must be too.
                seen = read_holding(
                    earlier.get(id, {}), home.settings.breakers, holdings[id].breakers
                )
                if holdings[id].is_open and (role := role_of(entry)):
                    notes.append(
                        f"{holdings[id].ticker} is held here, but has the role {role} and no "
                        "weight in the file. Change that, or another home will leave it out."
                    )
                notes += _write_breakers(home, entry, holdings.pop(id), seen)
    for holding in holdings.values():
        # One that a file held and then dropped stays out.
        last = earlier.get(holding.instrument_id)
        if holding.is_open and (last is None or role_of(last)):
            entries.append(_new_entry(holding, scale))
    text = json.dumps(document, indent=2, ensure_ascii=False, default=str) + "\n"
    # JSON's own escapes keep such characters, and leave them nothing to do to a terminal.
    text = "".join(c if visible(c) == c else json.dumps(c)[1:-1] for c in text)
    content = text.encode(errors="backslashreplace")
    if path:
        write_output(path, content)
    return Exported(content, notes)


def _write_breakers(
    home: Home, entry: dict[str, Any], holding: Holding, seen: FileHolding
) -> list[str]:
    """Update `entry`'s breakers in place, and return notes. One never imported is left alone."""
    listed = entry.get("thesisBreakers") or []
    if not isinstance(listed, list):
        return [f"{holding.ticker}: its thesisBreakers is not a list, and was left as it is."]
    in_file = read_holding(entry, home.settings.breakers, holding.breakers).breakers
    known = [v.breaker for v in holding.versions] + [b.breaker for b in seen.breakers.values()]
    by_position, unwritten, notes = dict(enumerate(listed)), holding.breakers, []
    for name, read in in_file.items():
        breaker = unwritten.pop(name, None)
        if read.breaker not in known:
            notes.append(f"{holding.ticker} {name} has not been imported, and was left as it is.")
        elif breaker is None:
            del by_position[read.position]
        else:
            by_position[read.position] = _updated(listed[read.position], read, breaker, holding)
    added = [_fields(breaker, holding) for breaker in unwritten.values()]
    if listed or added:
        entry["thesisBreakers"] = [*by_position.values(), *added]
    return notes


def _updated(raw: Any, read: FileBreaker, breaker: Breaker, holding: Holding) -> Any:
    review = None if breaker.automatic else holding.last_review(breaker.id, date.max)
    reviewed_here = review is not None and (
        breaker.metric != read.breaker.metric
        or (
            (read.set_at or date.min) <= review.date
            and (review.status != read.status or (read.set_at or review.date) != review.date)
        )
    )
    if breaker == read.breaker and not reviewed_here:
        # Another home would take it as automatic, unless it says otherwise.
        is_ambiguous = (
            not breaker.automatic and watched_condition(breaker) and isinstance(raw, dict)
        )
        return raw | {"type": raw.get("type") or "manual"} if is_ambiguous else raw
    kept = raw if isinstance(raw, dict) else {}
    # A status that was given for another metric says nothing of this one.
    if breaker.automatic or breaker.metric != read.breaker.metric:
        kept = {key: value for key, value in kept.items() if key not in _MANUAL_ONLY}
    return kept | (_fields(breaker, holding) if reviewed_here else breaker.to_json())


def _fields(breaker: Breaker, holding: Holding) -> dict[str, Any]:
    fields = breaker.to_json()
    if review := holding.last_review(breaker.id, date.max):
        fields.update(status=review.status, statusSetAt=str(review.date), statusSetBy=review.set_by)
    return fields


def _new_entry(holding: Holding, scale: int) -> dict[str, Any]:
    weight = holding.latest("weight")
    fields = {
        "ticker": holding.ticker,
        "pillarId": holding.latest("pillar"),
        "targetWeight": round(weight / scale, 12) if weight and scale > 1 else weight,
        "thesisForInclusion": holding.latest("rationale"),
        "thesisBreakers": [_fields(breaker, holding) for breaker in holding.breakers.values()],
    }
    return {key: value for key, value in fields.items() if value is not None}
