import json
import zipfile
from pathlib import Path

import pytest

from aftercast.integrity.restore import STAGING
from aftercast.store import backup as backups
from pipelines.runner import run_outstanding
from tests.conftest import Cli
from tests.integrity.homes import contents, execute, file_of, findings, flip_a_bit, tables
from tests.integrity.world import LATE, SETTINGS


@pytest.fixture(scope="module")
def saved(original, tmp_path_factory):
    file = tmp_path_factory.mktemp("saved") / "backup.zip"
    original("backup", file)
    return file


@pytest.fixture
def new(tmp_path):
    return Cli(tmp_path / "elsewhere" / "new", LATE, offline=False)


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def changed(saved, target, changes):
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (members(saved) | changes).items():
            if content is not None:
                archive.writestr(name, content)
    return target


def test_a_restored_home_has_everything_and_is_private(original, sound, saved, new):
    new("status")  # An untouched home is not one in use.
    new("restore", saved)
    assert tables(new) == sound
    assert new.json("alerts") == original.json("alerts")
    for folder in ("house-view", "reasoning-chains", "reports"):
        kept, restored = (list(contents(c.home / folder).values()) for c in (original, new))
        assert sorted(restored) == sorted(kept) != []
    assert findings(new, code=0) == []
    assert execute(new, "PRAGMA journal_mode") == [("wal",)]
    assert [path.stat().st_mode & 0o077 for path in (saved, new.home)] == [0, 0]


def test_no_secret_is_saved(lived, tmp_path):
    for file in (".env", "house-view/.env", "cache/cookies"):
        (lived.home / file).write_text("TIINGO_API_KEY=hunter2")
    (lived.home / "reports" / "link").symlink_to(lived.home / ".env")
    urls = '[urls]\nyahoo = "http://me:x@hunter2@proxy.test/yahoo?key=hunter2"\n'
    lived.configure(f'{SETTINGS}{urls}# redis = "redis://:hunter2@cache.test"\n')
    lived("backup", tmp_path / "backup.zip")
    found = members(tmp_path / "backup.zip")
    assert not [name for name in found if b"hunter2" in found[name] or b"token-for" in found[name]]
    assert b'"http://proxy.test/yahoo"' in found["aftercast.toml"]


def test_views_are_saved_from_anywhere_in_the_home_and_others_are_pointed_out(lived, new, tmp_path):
    (lived.home / "house-view").rename(lived.home / "committee")
    folders = f'view_dir = "committee"\nchains_dir = "{tmp_path}/outside"'
    lived.configure(SETTINGS.replace("use_parallax = false", folders))
    assert f"{tmp_path}/outside is not in it" in lived("backup", tmp_path / "backup.zip").stderr
    new("restore", tmp_path / "backup.zip")
    assert (new.home / "committee" / "audit.jsonl").exists()


def test_a_run_in_the_middle_of_a_backup_leaves_it_consistent(
    lived, original, sound, new, monkeypatch
):
    listed = backups.listed_files

    def after_a_run(snapshot):
        run_outstanding(lived.open("2025-03-14T23:00Z"), only=["price_bars", "holding_metrics"])
        return listed(snapshot)

    monkeypatch.setattr(backups, "listed_files", after_a_run)
    lived("backup", file := lived.home / "reports" / "backup.zip")
    assert file_of(lived, "holding_metrics").name != file_of(original, "holding_metrics").name
    new("restore", file)
    assert tables(new) == sound
    assert not [name for name in members(file) if "backup.zip" in name]


def test_a_backup_neither_waits_for_a_writer_nor_takes_half_its_work(lived, new, tmp_path):
    home = lived.open()
    with home.lock("counterfactuals"), home.ledger.write() as conn:
        conn.exec_driver_sql("DELETE FROM outbox")
        lived("backup", tmp_path / "backup.zip")
    new("restore", tmp_path / "backup.zip")
    assert new.json("alerts")


def test_a_damaged_file_does_not_keep_the_records_from_being_saved(lived, new, tmp_path):
    flip_a_bit(damaged := file_of(lived, "due_skips"))
    assert damaged.name in lived("backup", tmp_path / "backup.zip", code=1).stderr
    assert damaged.name in new("restore", tmp_path / "backup.zip", code=1).stderr
    assert new.json("skip", "list") == lived.json("skip", "list")
    assert [each["part"] for each in findings(new, code=1)] == ["due_skips"]


def test_a_backup_replaces_no_file_and_copies_no_damaged_ledger(lived, saved, tmp_path):
    assert "exists already" in lived("backup", saved, code=1).stderr
    assert "no folder" in lived("backup", tmp_path / "no" / "backup.zip", code=1).stderr
    ((page,),) = execute(lived, "SELECT rootpage FROM sqlite_master WHERE name = 'skips'")
    with (lived.home / "ledger.sqlite").open("r+b") as ledger:
        ledger.seek((page - 1) * 4096)
        ledger.write(b"\xff" * 100)
    assert "ledger is damaged" in lived("backup", tmp_path / "backup.zip", code=1).stderr
    assert list(tmp_path.iterdir()) == [lived.home]


@pytest.mark.parametrize(
    "use",
    [
        lambda cli: cli("skip", "add", "ACME", "--price", "1", "--reason", "late"),
        lambda cli: cli.configure('timezone = "Asia/Tokyo"'),
        lambda cli: (cli.open().path / "notes.txt").write_text("mine"),
        lambda cli: (cli.open().path / "ledger.sqlite").write_text("damaged" * 100),
    ],
)
def test_a_home_in_use_is_never_overwritten(saved, new, use):
    use(new)
    before = contents(new.home)
    assert "in use" in new("restore", saved, code=1).stderr
    assert contents(new.home) == before


def test_a_home_with_a_daemon_is_in_use(saved, new):
    with new.open().lock("up"):
        assert "in use" in new("restore", saved, code=1).stderr


@pytest.mark.parametrize(
    "name",
    [
        "../outside",
        "warehouse/../../outside",
        "{folder}/outside",
        "reports/..\\..\\outside",
        "C:/outside",
        ".env",
        "dagster/dagster.yaml",
        "ledger.sqlite-wal",
    ],
)
def test_an_archive_with_a_stray_name_writes_nothing(saved, new, tmp_path, name):
    file = changed(saved, tmp_path / "odd.zip", {name.format(folder=tmp_path): b"x"})
    assert "not a whole Aftercast backup" in new("restore", file, code=1).stderr
    assert list(tmp_path.iterdir()) == [file]


def test_a_manifest_that_points_outside_is_refused(saved, new, tmp_path):
    ledger = tmp_path / "ledger.sqlite"
    ledger.write_bytes(members(saved)["ledger.sqlite"])
    execute(Cli(tmp_path), "UPDATE manifest SET path = '../../outside'")
    label = json.dumps({"format": 1, "damaged": ["../../outside"]})
    changes = {"ledger.sqlite": ledger.read_bytes(), backups.LABEL: label}
    refusal = new("restore", changed(saved, tmp_path / "odd.zip", changes), code=1)
    assert "../../outside" in refusal.stderr


def test_a_damaged_archive_restores_nothing(saved, new, tmp_path):
    found, file = members(saved), tmp_path / "damaged.zip"
    table = next(name for name in found if name.startswith("warehouse/"))

    def refused():
        assert "not a whole Aftercast backup" in new("restore", file, code=1).stderr
        assert contents(new.home) == {}

    for changes in (
        {table: b"other"},
        {table: None},
        {"ledger.sqlite": found["ledger.sqlite"][:100_000]},
        {"ledger.sqlite": None},
        {backups.LABEL: None},
        {backups.LABEL: b'{"format": "one"}'},
    ):
        changed(saved, file, changes)
        refused()
    for content in (b"", saved.read_bytes()[:-100], saved.read_bytes()):
        file.write_bytes(content)
        if content == saved.read_bytes():
            flip_a_bit(file)
        refused()


def test_a_backup_from_a_later_release_is_refused(saved, new, tmp_path):
    file = changed(saved, tmp_path / "later.zip", {backups.LABEL: b'{"format": 999}'})
    assert "Upgrade Aftercast" in new("restore", file, code=1).stderr
    assert not new.home.exists()


def test_a_restore_that_was_cut_short_is_not_a_home_and_can_be_repeated(sound, saved, new):
    replace = Path.replace

    def fail_at_the_ledger(path, target):
        if path.name == "ledger.sqlite":
            raise OSError(5, "Input/output error")
        return replace(path, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", fail_at_the_ledger)
        new("restore", saved, code=1)
    assert "restore" in new("skip", "list", code=1).stderr
    new("restore", saved)
    assert (tables(new), (new.home / STAGING).exists()) == (sound, False)
