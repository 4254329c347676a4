import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from aftercast.errors import AftercastError
from aftercast.store import copying
from tests.cluster.desk import graded, green

pytestmark = pytest.mark.cluster

ADD = ("skip", "add", "SIMLATE", "--price", "10", "--reason", "added in between")
# The real command, killed as a function of the move returns.
KILLED = """
import os, signal, sys
from pipelines.cluster import files, moving
from aftercast_cli.main import main

name = sys.argv.pop(1)
module = files if hasattr(files, name) else moving
real = getattr(module, name)
setattr(module, name, lambda *a: [real(*a), os.kill(os.getpid(), signal.SIGKILL)])
main()
"""


@pytest.fixture
def cli(copy_home):
    return copy_home()


@pytest.fixture
def shared(cli):
    return cli.home.with_name("shared")


@pytest.fixture
def move(postgres, shared):
    database = postgres.new_database()
    return ("cluster", "move", "--yes", "--postgres", database, "--shared-folder", str(shared))


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_moved_home_holds_what_it_held(cli, move, shared, new_cli):
    before = graded(cli), green(cli)
    (cli.home / ".env").chmod(0o600)
    with closing(cli.open()) as early:
        ledger = early.ledger
        assert "Moved and compared" in cli(*move).stdout
        with pytest.raises(AftercastError), ledger.write() as conn:
            conn.exec_driver_sql("DELETE FROM skip_voids")
    assert (graded(cli), green(cli)) == before
    assert names(cli.home) == {"aftercast.toml", "before-move.zip"}
    assert [path.stat().st_mode & 0o777 for path in (shared, shared / ".env")] == [0o700, 0o600]
    assert "already" in cli(*move).stdout

    back = new_cli(offline=False, now=cli.now)
    back("restore", cli.home / "before-move.zip")
    assert graded(back) == before[0]

    shared.rename(shared.with_name("unmounted"))
    assert "Is it mounted?" in cli("status", code=1).stderr
    assert not shared.exists()


def test_a_move_that_is_killed_loses_nothing_and_can_be_repeated(cli, move, shared):
    skips = len(cli.json("skip", "list"))
    for day, moment in enumerate(("_copy_history", "switch_settings"), 3):
        command = [sys.executable, "-c", KILLED, moment, "--home", cli.home, *move]
        assert subprocess.run(command, env=os.environ).returncode == -signal.SIGKILL
        assert (cli.open().path == shared) == (moment == "switch_settings")
        cli(*ADD, "--date", f"2025-03-0{day}")
    cli(*move)
    assert len(cli.json("skip", "list")) == skips + 2
    assert names(cli.home) == {"aftercast.toml", "before-move.zip"}


def test_a_move_that_fails_at_the_last_moment_is_copied_afresh(cli, move, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("pipelines.cluster.files.switch_settings", fail)
        cli(*move, code=1)
    cli(*ADD)
    before = graded(cli), green(cli)
    cli(*move)
    assert (graded(cli), green(cli)) == before


def test_a_copy_that_differs_stops_the_move(cli, move, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", lambda _, copy: copy.write_text("cut sh"))
        assert "differs from the original" in cli(*move, code=1).stderr
    real = copying._rows

    def losing_a_skip(conn, table, columns):
        for rows in real(conn, table, columns):
            yield rows[1:] if (conn.dialect.name, table.name) == ("postgresql", "skips") else rows

    monkeypatch.setattr(copying, "_rows", losing_a_skip)
    assert "skips differs from the original" in cli(*move, code=1).stderr
    assert cli.open().ledger.is_sqlite


def test_what_would_lose_data_is_refused(cli, move, shared, copy_home, monkeypatch):
    with cli.open().lock("up"):
        assert "Stop `aftercast up`" in cli(*move, code=1).stderr
    with monkeypatch.context() as patch:
        patch.setenv("AFTERCAST_POSTGRES_PASSWORD", "not-the-password")
        error = cli(*move, code=1).stderr
        assert "Set AFTERCAST_POSTGRES_PASSWORD" in error
        assert "not-the-password" not in error
    cli(*move)
    other = copy_home()
    assert "is not empty" in other(*move, code=1).stderr
    assert "belongs to another home" in other(*move[:-2], code=1).stderr


def test_a_home_is_never_used_with_the_wrong_ledger(cli, postgres):
    file, own, empty = cli.home / "aftercast.toml", postgres.new_database(), postgres.new_database()
    settings = file.read_text()
    file.write_text(f'{settings}[storage]\npostgres = "{own}"')
    assert "Run `aftercast cluster move`" in cli("skip", "list", code=1).stderr
    cli("cluster", "move", "--yes", "--postgres", own)
    assert cli.json("skip", "list")

    file.write_text(f'{settings}[storage]\npostgres = "{empty}"')
    assert "does not hold this home's ledger" in cli("run", code=1).stderr
    file.write_text(settings)
    assert "ledger is in Postgres" in cli("run", code=1).stderr
