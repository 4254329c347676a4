"""A home from a later release, and one from an earlier: format 2 here is made up."""

import shutil

import pytest

from aftercast.store import format
from tests.conftest import Cli
from tests.integrity.homes import contents, execute, tables
from tests.integrity.world import FIRST_RECORDS, LATE, LATER_RECORDS

NOW, NEXT = format.FORMAT_VERSION, format.FORMAT_VERSION + 1
# It rebuilds a table that others refer to, as any change to a column on SQLite does.
MIGRATION = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "{NEXT}", "{NOW}"

def upgrade():
    with op.batch_alter_table("skips", recreate="always") as table:
        table.add_column(sa.Column("mood", sa.Text))
"""


@pytest.fixture
def upgrade(monkeypatch, tmp_path):
    """Installs the next release, with any more lines for its migration."""

    def install(more=""):
        folder = shutil.copytree(format.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / "next.py").write_text(f"{MIGRATION}    {more}\n")
        monkeypatch.setattr(format, "MIGRATIONS", folder)
        monkeypatch.setattr(format, "FORMAT_VERSION", NEXT)

    return install


def test_a_newer_home_is_refused_by_every_writer_and_left_untouched(lived):
    execute(lived, f"UPDATE store_format SET version = {NEXT}")
    (lived.home / "inbox").mkdir(exist_ok=True)
    shutil.copy("skips-1.csv", lived.home / "inbox")
    before = contents(lived.home)
    others = ("run", "status", "attribute", "verify --repair", "backup new.zip", "report")
    for words in (*FIRST_RECORDS, *LATER_RECORDS, *map(str.split, others)):
        assert f"This home has format {NEXT}" in lived(*words, code=1).stderr, words
    assert contents(lived.home) == before


def test_a_newer_home_is_refused_for_its_format_not_for_its_new_settings(lived):
    execute(lived, f"UPDATE store_format SET version = {NEXT}")
    (lived.home / "aftercast.toml").write_text("mood = 1")
    assert f"This home has format {NEXT}" in lived("status", code=1).stderr


def test_a_migration_keeps_everything_and_is_backed_up_first(lived, sound, upgrade, tmp_path):
    upgrade()
    assert tables(lived) == sound
    assert execute(lived, "SELECT DISTINCT version, mood FROM store_format, skips") == [
        (NEXT, None)
    ]
    with lived.open().ledger.read() as conn:
        assert conn.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1

    (backup,) = lived.home.glob(f"backups/format-{NOW}-*.zip")
    restored = Cli(tmp_path / "restored", LATE)
    restored("restore", backup)
    assert execute(restored, "SELECT version FROM store_format") == [(NOW,)]
    assert execute(restored, "SELECT count(*) FROM skips") == [(len(sound["skips"]),)]


def test_a_migration_that_would_orphan_rows_changes_nothing(lived, upgrade):
    before = execute(lived, "SELECT * FROM skips, store_format")
    upgrade('op.execute("DELETE FROM skips")')
    assert "not migrated" in lived("status", code=1).stderr
    assert execute(lived, "SELECT * FROM skips, store_format") == before


def test_without_a_backup_there_is_no_migration(lived, upgrade):
    (lived.home / "backups").write_text("in the way")
    upgrade()
    assert "backups" in lived("status", code=1).stderr
    assert execute(lived, "SELECT version FROM store_format") == [(NOW,)]
