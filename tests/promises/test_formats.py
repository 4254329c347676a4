import re
import sqlite3
import zipfile
from contextlib import closing

import pytest

from aftercast.integrity import checks
from aftercast.store.format import FORMAT_VERSION, migrate
from aftercast.store.ledger import Ledger
from tests.promises import kept

each_format = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def schema(ledger_file):
    """Each table and index as the set of its clauses, whose order means nothing."""
    with closing(sqlite3.connect(ledger_file)) as ledger:
        made = ledger.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
        return {
            name: {c.strip(" \t,") for c in sql.replace('"', "").splitlines()} for name, sql in made
        }


def migrated(folder, version):
    migrate(Ledger(f"sqlite:///{folder}/migrated.sqlite"), to=version)
    return schema(folder / "migrated.sqlite")


def assert_still_shows(cli, version):
    """A later release may add fields."""
    now = kept.shown(cli)
    for name, rows in kept.shown_by(version).items():
        assert [{field: row[field] for field in rows[0]} for row in now[name]] == rows, name


def test_the_migrations_give_the_tables_that_a_new_home_gets(home, tmp_path):
    home.ledger.close()
    assert migrated(tmp_path, FORMAT_VERSION) == schema(home.path / "ledger.sqlite")


@each_format
def test_a_migration_gives_the_tables_that_its_release_made(version, tmp_path):
    released = kept.unpacked(version, tmp_path / "home").home / "ledger.sqlite"
    assert migrated(tmp_path, version) == schema(released)


@each_format
def test_a_kept_home_opens_whole_and_carries_on(version, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "CUT_OFF_DAYS", 2)
    cli = kept.unpacked(version, tmp_path / "home")
    assert [name for name, rows in kept.shown_by(version).items() if not rows] == [
        "graphiti_mirror"
    ]
    assert_still_shows(cli, version)
    assert cli.json("verify") == []

    scored = cli.json("counterfactuals", "--status", "scored")
    cli.now = "2025-03-31T23:00Z"
    cli("run")
    later = cli.json("counterfactuals", "--status", "scored")
    assert [skip for skip in later if skip in scored] == scored
    assert len(later) > len(scored)


@each_format
def test_a_kept_backup_restores(version, cli):
    cli.now = kept.LATE
    cli("restore", kept.backup_of(version))
    assert_still_shows(cli, version)


@each_format
def test_a_kept_home_is_small_and_says_nothing_of_where_it_was_made(version):
    assert sum(file.stat().st_size for file in kept.FOLDER.glob(f"format-{version}.*")) < 300_000
    with zipfile.ZipFile(kept.backup_of(version)) as archive:
        contents = [*map(archive.read, archive.namelist()), repr(kept.shown_by(version)).encode()]
    for content in contents:
        assert not re.search(rb"/(tmp|var|root|work|Users)/|127\.0\.0\.1", content)
