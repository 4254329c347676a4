"""The same commands on SQLite and on Postgres, which must say the same."""

import re
from contextlib import closing

import pytest

from aftercast.catalog import VIEWS
from pipelines.instance import open_instance
from resources.dagster_instance import pruning
from tests.cluster.desk import graded, green
from tests.cluster.servers import POSTGRES_PASSWORD
from tests.integrity.world import EARLY, FIRST_RECORDS, LATE, LATER_RECORDS, SETTINGS
from tests.scale import runs

pytestmark = pytest.mark.cluster

CORRECTIONS = [
    ("skip", "add", "SIMUP", "--price", "100", "--reason", "it's 100% \\ “odd”; --"),
    ("skip", "void", "SIMUP", "2025-02-06", "--yes"),
    ("skip", "rescore", "SIMDOWN", "2025-01-08", "--reason", "checking", "--yes"),
    ("breaker", "review", "SIMDOWN", "retention", "--status", "TRIGGERED"),
    ("breaker", "override", "SIMDOWN", "retention", "--rationale", "A one-off."),
    ("breaker", "remove", "SIMDOWN", "cheap", "--yes"),
    ("thesis", "close", "SIMUP"),
    ("hypothesis", "reset", "1", "--yes"),
    ("hypothesis", "void", "2", "--yes"),
    ("prices", "event", "add", "SIMFILE", "2025-03-05", "--spinoff", "0.1"),
    ("prices", "rename", "SIMFILE", "SIMNEW", "--date", "2025-03-04"),
    ("alerts", "retry"),
]
QUESTIONS = [
    ("skip", "list"),
    ("skip", "scorecard"),
    ("counterfactuals",),
    ("hypothesis", "status"),
    ("hypothesis", "events", "1"),
    ("thesis", "list"),
    ("thesis", "export"),
    ("breaker", "list"),
    ("breaker", "history", "SIMDOWN"),
    ("view", "list"),
    ("prices", "show", "SIMNEW"),
    ("explain", "skip", "SIMDOWN", "2025-01-08"),
    ("explain", "event", "1"),
    ("explain", "breaker", "SIMDOWN", "retention"),
    *(("sql", f"SELECT count(*) FROM {name}") for name in VIEWS),
    ("status",),
    ("verify",),
]


def live(cli, settings):
    """What each command of the whole story prints."""
    cli.configure(settings)
    said = []
    story = [(EARLY, FIRST_RECORDS), (LATE, LATER_RECORDS), (LATE, CORRECTIONS)]
    for cli.now, commands in story:
        said += [(words, cli(*words).stdout) for words in (*commands, ("run",))]
    said += [(words, cli(*words).stdout) for words in QUESTIONS]
    own = re.compile(f"{re.escape(str(cli.home))}|entered_at.*")
    return [(words, own.sub("", text)) for words, text in said]


@pytest.fixture(scope="module")
def pair(world, new_cli, postgres):
    homes = new_cli(offline=False), new_cli(offline=False)
    storages = "", f'[storage]\npostgres = "{postgres.new_database()}"'
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AFTERCAST_POSTGRES_PASSWORD", POSTGRES_PASSWORD)
        said = [live(cli, SETTINGS + extra) for cli, extra in zip(homes, storages, strict=True)]
        yield homes, said


def test_every_command_says_and_stores_the_same(pair):
    (local, shared), (on_sqlite, on_postgres) = pair
    for expected, found in zip(on_sqlite, on_postgres, strict=True):
        assert found == expected
    assert graded(shared) == graded(local)
    assert not list(shared.home.rglob("*.db")) + list(shared.home.glob("*.sqlite"))
    for words in (["attribute"], ["report"], ["verify", "--repair"], ["--offline", "doctor"]):
        shared(*words)


def test_a_backup_from_postgres_restores_on_one_machine(pair, cli, tmp_path):
    (_, shared), _ = pair
    shared("backup", tmp_path / "backup.zip")
    cli.now, cli.offline = LATE, False
    cli("restore", tmp_path / "backup.zip")
    assert (cli.home / "ledger.sqlite").exists()
    assert graded(cli) == graded(shared)
    for words in (("skip", "add", "SIMNEXT", "--price", "1", "--reason", "new"), ["verify"]):
        cli(*words)


def test_old_runs_are_pruned_on_postgres_too(pair, monkeypatch):
    (_, shared), _ = pair
    before = green(shared)
    monkeypatch.setattr(pruning, "KEPT_RUNS", 1)
    monkeypatch.setattr(pruning, "SLACK", 1)
    with closing(shared.open()) as home, open_instance(home) as instance:
        pruning.prune(instance)
        assert instance.get_runs_count() == 1
    assert green(shared) == before
    assert before["counterfactuals"]


def test_the_stock_storage_takes_over_when_dagster_differs(pair, monkeypatch):
    (_, shared), _ = pair
    before = green(shared)
    monkeypatch.setattr(
        "resources.dagster_instance.postgres_storage.internals_are_known", lambda: False
    )
    with closing(shared.open()) as home, open_instance(home) as instance:
        assert type(instance.event_log_storage).__name__ == "PostgresEventLogStorage"
        assert green(shared) == before
        runs.run(instance, 0, 4)
        assert runs.colours(instance, runs.grades) == (runs.days(0, 4), [])
