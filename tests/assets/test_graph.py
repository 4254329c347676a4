"""The graph that Dagster shows is the one that runs, whatever order its assets are run in."""

import random
import re
import shutil
from collections import defaultdict
from contextlib import closing

import pytest
import sqlalchemy as sa

from aftercast.attribution.archive.folders import Folders
from aftercast.engine.commit import run_stage
from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.registry import STAGES
from aftercast.store.tables.core import changes
from aftercast.store.warehouse import Warehouse
from pipelines.build import build_defs
from pipelines.planner import Plan, outstanding
from pipelines.runner import run_plans
from tests.conftest import Cli
from tests.integrity.world import (
    EARLY,
    FIRST_RECORDS,
    LATE,
    LATER_RECORDS,
    SETTINGS,
    World,
    results,
)
from tests.made_up import store

# A ledger table that is read whenever those records are. House views are files.
RECORDS = {
    "skips": "skips",
    "fills": "fills",
    "hypotheses": "hypotheses",
    "thesis_facts": "theses",
}
WITH_PAGE = SETTINGS.replace("refresh = false", "refresh = true")
# Nothing listens there, so the mirror reads its inputs and then waits.
WITH_MIRROR = '[graphiti]\nurl = "http://127.0.0.1:9/mcp/"\n'
BACKDATED = [
    ("skip", "add", "SIMDOWN", "--date", "2024-11-04", "--price", "close", "--reason", "late"),
    ("breaker", "override", "SIMDOWN", "cheap", "--rationale", "Hold.", "--date", "2025-02-04"),
]


@pytest.fixture(scope="module")
def behind(tmp_path_factory):
    """A home that was last run a month ago, and has had records of every kind since."""
    folder = tmp_path_factory.mktemp("graph")
    with World(folder / "files") as world, pytest.MonkeyPatch.context() as patch:
        for name, value in world.environment.items():
            patch.setenv(name, value)
        patch.chdir(world.folder)
        cli = Cli(folder / "home", EARLY, offline=False)
        cli.configure(WITH_PAGE)
        for words in (*FIRST_RECORDS, ["run"]):
            cli(*words)
        cli.now = LATE
        for words in (*LATER_RECORDS, *BACKDATED):
            cli(*words)
        yield lambda target: Cli(shutil.copytree(cli.home, target), LATE, offline=False)


def materialize(cli, name):
    """Run one asset for its latest partition, as a click in Dagster's UI does."""
    [cadence] = [stage.cadence for stage in STAGES if stage.name == name]
    with closing(cli.open()) as home:
        latest = cadence.partition_of(home.now())
        run_plans(home, [Plan(cadence, (name,), latest, latest)]).raise_failures()


def settled(cli):
    cli("run")
    with closing(cli.open()) as home:
        assert outstanding(home) == []
        # The page's last section counts alerts, and more runs send more digests.
        page = (cli.home / "report.html").read_text().partition('id="health"')[0]
        return results(home), page


@pytest.fixture(scope="module")
def run_alone(behind, tmp_path_factory):
    return settled(behind(tmp_path_factory.mktemp("alone") / "home"))


def test_each_assets_deps_are_what_it_reads(behind, tmp_path, monkeypatch):
    cli, read, running = behind(tmp_path / "home"), defaultdict(set), []
    cli.configure(WITH_PAGE + WITH_MIRROR)
    cli.now = "2025-03-10T23:00Z"  # A Sunday has passed, whose report reads daily prices too.

    def watched_stage(home, stage, start, end, compute):
        def watched(work):
            running.append(stage.name)
            try:
                return compute(work)
            finally:
                running.clear()

        return run_stage(home, stage, start, end, watched)

    def note(*names):
        for asset in running:
            read[asset] |= set(names) - {asset}

    def watched_read(self, table, *arguments, unwatched=Warehouse.read, **options):
        note(table.name)
        return unwatched(self, table, *arguments, **options)

    def watched_query(conn, cursor, statement, *_):
        note(*(RECORDS[t] for t in re.findall(r"(?:FROM|JOIN) (\w+)", statement) if t in RECORDS))

    def watched_files(self, unwatched=Folders.view_files):
        note("house_views")
        return unwatched(self)

    # Each step then reads for itself, as it does on a worker.
    monkeypatch.setattr("resources.store.Store.setup_for_execution", lambda *_: None)
    monkeypatch.setattr(Folders, "view_files", watched_files)
    monkeypatch.setattr("assets.stage.run_stage", watched_stage)
    monkeypatch.setattr(Warehouse, "read", watched_read)
    sa.event.listen(sa.Engine, "before_cursor_execute", watched_query)
    try:
        cli("run")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", watched_query)
    graph = build_defs(cli.open()).resolve_asset_graph()
    declared = {
        key.to_user_string(): {parent.to_user_string() for parent in graph.get(key).parent_keys}
        for key in graph.materializable_asset_keys
    }
    assert dict(read) == declared


@pytest.mark.parametrize("seed", range(2))
def test_assets_run_one_by_one_in_any_order_end_as_one_run_does(behind, run_alone, tmp_path, seed):
    cli = behind(tmp_path / "home")
    names = [stage.name for stage in STAGES if stage is not MIRROR_STAGE]
    for name in random.Random(seed).sample(names, len(names)) if seed else reversed(names):
        materialize(cli, name)
    assert settled(cli) == run_alone


def test_a_backdated_skip_is_owed_until_it_is_scored(cli, home):
    cli.now = "2024-04-30T23:00Z"
    store(home)
    cli("skip", "add", "ACME", "--price", "100", "--reason", "late")
    cli("run")
    cli("skip", "add", "ACME", "--date", "2024-02-01", "--price", "100", "--reason", "late")
    for name in ("price_bars", "counterfactuals", "due_skips", "report"):
        materialize(cli, name)
    assert "Scored 1 skip." in cli("run").stdout
    assert cli("run").stdout == "Nothing is outstanding.\n"


def test_a_mirror_that_is_turned_off_keeps_no_change_from_being_pruned(cli, home):
    cli.now = "2024-04-30T23:00Z"
    store(home)

    def log_and_run(day):
        cli("skip", "add", "ACME", "--date", day, "--price", "100", "--reason", "late")
        cli("run")
        with home.ledger.read() as conn:
            return conn.scalar(sa.select(sa.func.min(changes.c.id)))

    cli.configure(WITH_MIRROR)
    oldest = log_and_run("2024-02-01")
    cli.configure("")
    assert log_and_run("2024-02-02") > oldest
