"""Setting damage aside, so that the next run rebuilds it. No record is ever touched."""

from contextlib import ExitStack

from aftercast.catalog import GRADERS, STAGES
from aftercast.home import Home
from aftercast.integrity.checks import FORGOTTEN_SKIPS, Finding, damaged_files
from aftercast.market.schemas import CRYPTO_BARS, PRICE_BARS
from aftercast.skips.grader import GRADER as SKIPS
from aftercast.store.tables.core import manifest, progress
from aftercast.store.tables.hypotheses import crypto_coverage
from aftercast.store.tables.market import coverage
from aftercast.store.tables.skips import unscored_skips

# Bars cannot be computed. Forgetting what their sources answered makes a run ask again.
_COVERAGE = {PRICE_BARS.name: coverage, CRYPTO_BARS.name: crypto_coverage}


def set_aside(home: Home, findings: list[Finding]) -> list[Finding]:
    """Drops damaged files and outdates wrong results. Returns the bars that went with them."""
    wrong = {finding.part for finding in findings if finding.kind == "damage"}
    with ExitStack() as locks:
        for stage in STAGES:
            locks.enter_context(home.lock(stage.name))
        files = [file for _, file, _ in damaged_files(home)]
        wrong |= {file.table_name for file in files}
        stages = [
            stage.name
            for grader in GRADERS
            if wrong & {part.table.name for part in (*grader.stages, *grader.views)}
            for stage in grader.stages
        ]
        with home.ledger.write() as conn:
            conn.execute(manifest.delete().where(manifest.c.path.in_([f.path for f in files])))
            for name in wrong & _COVERAGE.keys():
                conn.execute(_COVERAGE[name].delete())
            forgotten = unscored_skips.insert().from_select(["skip_id"], FORGOTTEN_SKIPS)
            if conn.execute(forgotten).rowcount:
                stages += [stage.name for stage in SKIPS.stages]
            outdated = progress.c.stage.in_([*stages, *wrong])
            conn.execute(progress.update().where(outdated).values(fingerprint=None))
    fix = "aftercast prices import FILES, if any were imported"
    return [
        Finding("damage", file.table_name, file.path, _lost(home, file.rows, file.period), fix)
        for file in files
        if file.table_name in _COVERAGE
    ]


def _lost(home: Home, rows: int, year: str) -> str:
    feeds = "A run that is not offline fetches" if home.offline else "The feeds were asked for"
    return (
        f"its {rows} bars of {year} cannot be rebuilt. {feeds} those that records need; "
        "imported ones are gone"
    )
