"""Recording portfolios as chains in the home, from a table of symbols and weights."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from itertools import count
from pathlib import Path
from typing import Any

from aftercast.attribution.archive.audit import OpenLog, appending
from aftercast.attribution.archive.chains import (
    MAX_HOLDINGS,
    RECORDED_HERE,
    chains_of,
    remembered_chains,
)
from aftercast.attribution.archive.folders import own_folders, writing
from aftercast.attribution.archive.publishing import (
    LOCK,
    as_yaml,
    audit_row,
    elsewhere,
    own_view_folder,
)
from aftercast.attribution.archive.views import ViewFile
from aftercast.attribution.archive.yaml_fields import load
from aftercast.attribution.rules.records import Chain, Position
from aftercast.clock import format_time
from aftercast.errors import InputError
from aftercast.files import write_private
from aftercast.home import Home
from aftercast.intake.fields import SYMBOL_NAMES
from aftercast.intake.tables import Field, ParsedTable, ReadOptions, read_table
from aftercast.market.symbols import normalise
from aftercast.parsing import text
from aftercast.wording import first_few

_WEIGHT_NAMES = ("target weight", "portfolio weight", "weight pct", "allocation", "wt", "percent")
FIELDS = (
    Field("symbol", "text", (*SYMBOL_NAMES, "holding"), required=True),
    Field("weight", "fraction", _WEIGHT_NAMES, required=True),
    Field("score", "number", ("base score", "total score")),
    Field("date", "date", ("as of", "as of date", "decided", "rebalance date")),
)
# Weights copied from a fact sheet are rounded, and seldom add up exactly.
_ROUNDING = 0.02


@dataclass(frozen=True)
class RecordedChain:
    run_id: str
    day: date
    version_id: str
    holdings: int
    new: bool


@dataclass
class Recorded:
    chains: list[RecordedChain] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_portfolios(
    home: Home, file: Path, day: date | None = None, options: ReadOptions | None = None
) -> tuple[dict[date, list[Position]], list[str]]:
    """Read a file's portfolios by date, with notes on how it was read.

    One bad row refuses the file: the rest of a portfolio would be another portfolio.
    """
    content = text.load(file)
    table = read_table(content, FIELDS, options)
    problems = [str(rejected) for rejected in table.rejected]
    portfolios: dict[date, dict[str, Position]] = defaultdict(dict)
    for row in table:
        try:
            held = portfolios[_day_of(row["date"], day, table, home)]
            symbol = normalise(row["symbol"], home.settings)
            if symbol in held:
                raise InputError(f"{symbol} is listed twice")
            if row["weight"] < 0:
                raise InputError(f"{symbol} is short, and only long portfolios can be attributed")
            held[symbol] = Position(symbol, row["weight"], row["score"])
        except InputError as error:
            problems.append(f"{row.place}: {str(error).rstrip('.')}")
    if problems or not portfolios:
        cause = first_few(problems, separator="; ") or "it has no holdings"
        raise InputError(f"{table.origin}: {cause}. Nothing was recorded.")
    read = {each: list(held.values()) for each, held in portfolios.items()}
    if not all(_adds_up(holdings) for holdings in read.values()):
        _refuse_mixed_units(content, options)
    return read, table.notes


def record_portfolios(
    home: Home, portfolios: Mapping[date, Sequence[Position]], dry_run: bool = False
) -> Recorded:
    """Record each portfolio under the view's version in force on its day, skipping repeats."""
    folders = own_folders(home)
    recorded = Recorded(warnings=elsewhere(home))
    with home.lock(LOCK), writing("the portfolio"):
        view_folder = own_view_folder(home)
        if not view_folder.active:
            raise InputError("The home has no view yet. Add one with `aftercast view add FILE`.")
        versions = [
            each for each in view_folder.versions if each.view.view_id == view_folder.active.view_id
        ]
        known, _ = chains_of(remembered_chains(home, folders), view_folder.active.view_id)
        # Every one is checked before any is written.
        planned = [
            (day, _in_force(versions, day, home), _as_fractions(portfolios[day], day))
            for day in sorted(portfolios)
        ]
        with nullcontext() if dry_run else appending(folders.audit_log) as log:
            for day, version, holdings in planned:
                recorded.chains.append(_record(home, log, day, version, holdings, known))
                recorded.warnings += _warnings(portfolios[day], day, versions[-1].view.expiry)
    return recorded


def _day_of(stated: date | None, given: date | None, table: ParsedTable, home: Home) -> date:
    if stated and given and stated != given:
        raise InputError(f"it is dated {stated}, but --date says {given}")
    if not (stated or given) and any(table.columns.get("date", ())):
        raise InputError("date is missing")
    return stated or given or home.now().date()


def _adds_up(holdings: Sequence[Position]) -> bool:
    total = sum(holding.weight for holding in holdings)
    return any(abs(total / whole - 1) <= _ROUNDING for whole in (1, 100))


def _refuse_mixed_units(content: text.InputFile, options: ReadOptions | None) -> None:
    as_text = [Field(each.name, "text", each.synonyms, each.required) for each in FIELDS]
    table = read_table(content, as_text, options)
    plain = [row.place for row in table if "%" not in row["weight"] and row["weight"].strip("0.,")]
    if plain and any("%" in weight for weight in table.columns["weight"]):
        raise InputError(
            f"{table.origin}, {plain[0]}: this weight has no % sign and others have one. "
            "Write them all one way. Nothing was recorded."
        )


def _as_fractions(holdings: Sequence[Position], day: date) -> tuple[Position, ...]:
    total = sum(sorted(holding.weight for holding in holdings))
    if not 0 < total < 1e18:
        raise InputError(f"The weights of {day} add up to {total:g}, which is no portfolio.")
    if len(holdings) > MAX_HOLDINGS:
        raise InputError(f"The portfolio of {day} has over {MAX_HOLDINGS:,} holdings.")
    return tuple(sorted(held._replace(weight=round(held.weight / total, 12)) for held in holdings))


def _in_force(versions: Sequence[ViewFile], day: date, home: Home) -> ViewFile:
    """Find the newest version in effect on a day. Among equals, prefer the last saved by then."""
    now = home.now()
    if day > max(now.date(), home.today()):
        raise InputError(f"{day} is in the future. A portfolio is recorded once it is decided.")
    effective = [each.view.effective or date.max for each in versions]
    if min(effective) > day:
        raise InputError(
            f"The portfolio of {day} predates the view, which took effect on {min(effective)}. "
            "If the view is older, give its file that `effective_date` and add it again."
        )
    latest = [start for start in effective if start <= day][-1]
    alike = [each for each in versions if each.view.effective == latest]
    return ([each for each in alike if (each.view.uploaded or now).date() <= day] or alike)[-1]


def _record(
    home: Home,
    log: OpenLog | None,
    day: date,
    version: ViewFile,
    holdings: tuple[Position, ...],
    known: Sequence[Chain],
) -> RecordedChain:
    """Write a portfolio's chain and audit row. Without a log, only say what would be written."""
    view, now = version.view, home.now()
    same_day = [chain for chain in known if chain.decided == day]
    last = max(same_day, key=lambda chain: (chain.emitted, chain.run_id), default=None)
    if last and (last.holdings, last.view.version_id) == (holdings, view.version_id):
        # A command that was cut short may have left it without its audit row.
        if log and not log.has(run_id=last.run_id):
            _log_chain(home, log, version, last.run_id, last.emitted)
        return RecordedChain(last.run_id, day, view.version_id, len(holdings), new=False)

    # The moment of that day nearest to now, so that a later correction supersedes it.
    emitted = max(
        min(now, datetime.combine(day, time(23, 59, 59), UTC)),
        last.emitted if last else datetime.combine(day, time.min, UTC),
    )
    month = own_folders(home).chains / f"{day:%Y-%m}"
    path = next(path for n in count(1) if not (path := month / f"{day}-{n:03d}.yaml").exists())
    times = {"emitted_at": format_time(emitted), "recorded_at": format_time(now)}
    document: dict[str, Any] = {
        "run_id": path.stem,
        "skill": RECORDED_HERE,
        **times,
        "view": dict(load(version.path)),
        "base_scores": {
            "response_inline": {h.symbol: h.score for h in holdings if h.score is not None}
        },
        "final_portfolio": {"weights": {held.symbol: held.weight for held in holdings}},
    }
    if log:
        write_private(path, as_yaml(document))
        _log_chain(home, log, version, path.stem, emitted)
    return RecordedChain(path.stem, day, view.version_id, len(holdings), new=True)


def _log_chain(home: Home, log: OpenLog, version: ViewFile, run_id: str, emitted: datetime) -> None:
    row = audit_row(home, version.view, RECORDED_HERE, "consume", applied=True)
    log.append(row | {"run_id": run_id, "emitted_at": format_time(emitted)})


def _warnings(holdings: Sequence[Position], day: date, expiry: date | None) -> list[str]:
    warnings = []
    if not _adds_up(holdings):
        total = sum(holding.weight for holding in holdings)
        warnings.append(
            f"The weights of {day} add up to {total:g}, neither 1 nor 100. They were scaled to "
            "100%, so any cash is left out."
        )
    unscored = [held.symbol for held in holdings if held.score is None or held.score <= 0]
    if unscored and any(held.score is not None for held in holdings):
        warnings.append(
            f"{unscored[0]} has no positive score on {day}, so that portfolio is compared with "
            "equal weights."
        )
    if any(held.symbol == "CASH" for held in holdings):
        warnings.append("CASH is a listed company's symbol, and is priced as one. Leave cash out.")
    if expiry and day >= expiry:
        warnings.append(
            f"The view expires on {expiry}, so the portfolio of {day} will not count until a "
            "version with a later `valid_through` is added."
        )
    return warnings
