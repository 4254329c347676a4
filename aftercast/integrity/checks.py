"""Looking for damage: in the ledger, in the files, in the audit chain and in the results."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from aftercast.attribution.recompute import check_archive
from aftercast.catalog import GRADERS, STAGES
from aftercast.errors import DamageError
from aftercast.grader import Difference
from aftercast.home import Home
from aftercast.skips.records import IS_FINAL, IS_LIVE
from aftercast.store.schema import Table
from aftercast.store.tables.skips import skip_results, skips, unscored_skips
from aftercast.store.warehouse import StoredFile

REPAIR = "aftercast verify --repair"
RESTORE = "aftercast --home NEW_FOLDER restore BACKUP"

_HAS_RESULT = sa.exists().where(skip_results.c.skip_id == skips.c.skip_id, IS_FINAL)
# Live skips that are neither scored nor waiting to be: no run would ever look at them.
FORGOTTEN_SKIPS = sa.select(skips.c.skip_id).where(
    IS_LIVE, ~_HAS_RESULT, ~sa.exists().where(unscored_skips.c.skip_id == skips.c.skip_id)
)


@dataclass(frozen=True)
class Finding:
    # A revision is no damage: the result is right for the prices or records that it was made from.
    kind: Literal["damage", "revision"]
    # "ledger", "audit", or a table's name.
    part: str
    subject: str
    detail: str
    fix: str


def verify(home: Home) -> list[Finding]:
    """Results are only computed again if the ledger and the files that they rest on are whole."""
    if broken := ledger_findings(home):
        return broken
    findings = [
        Finding("damage", table.name, file.path, problem, REPAIR)
        for table, file, problem in damaged_files(home)
    ]
    if not findings:
        findings += _result_findings(home)
    with home.ledger.read() as conn:
        findings += [
            Finding("damage", "ledger", skip_id, "has no result and is not queued for one", REPAIR)
            for skip_id in conn.scalars(FORGOTTEN_SKIPS)
        ]
    fix = "put the file back from a backup"
    return findings + [Finding("damage", "audit", "", text, fix) for text in check_archive(home)]


def ledger_findings(home: Home) -> list[Finding]:
    """Postgres guards its own pages and keys, so only SQLite is examined."""
    try:
        if not home.ledger.is_sqlite:
            return []
        with home.ledger.read() as conn:
            pages = conn.exec_driver_sql("PRAGMA integrity_check(5)").scalars().all()
            orphans = {row[0] for row in conn.exec_driver_sql("PRAGMA foreign_key_check")}
    except DamageError as error:
        return [Finding("damage", "ledger", "", str(error), RESTORE)]
    problems = [" ".join(text.split()) for text in pages if text != "ok"]
    problems += [f"rows of {table} refer to rows that are gone" for table in sorted(orphans)]
    return [Finding("damage", "ledger", "", problem, RESTORE) for problem in problems]


def damaged_files(home: Home) -> Iterator[tuple[Table, StoredFile, str]]:
    for stage in STAGES:
        for file in home.warehouse.files(stage.table):
            if problem := home.warehouse.problem_with(file):
                yield stage.table, file, problem


def _result_findings(home: Home) -> Iterator[Finding]:
    for grader in GRADERS:
        try:
            yield from map(_as_finding, grader.recompute(home))
        except DamageError as error:
            yield Finding("damage", grader.name, "", str(error), RESTORE)


def _as_finding(difference: Difference) -> Finding:
    kind: Literal["damage", "revision"] = "revision" if difference.revision else "damage"
    fix = difference.fix or ("aftercast run" if difference.revision else REPAIR)
    return Finding(kind, difference.table, difference.subject, difference.detail, fix)
