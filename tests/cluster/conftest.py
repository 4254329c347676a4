"""`make test` collects this folder without the extra, so its modules import none of it on top."""

import shutil

import pytest

from aftercast.integrity import checks
from tests.cluster.servers import POSTGRES_PASSWORD, REDIS_PASSWORD, postgres_server, redis_server
from tests.integrity.world import EARLY, FIRST_RECORDS, LATE, LATER_RECORDS, SETTINGS, World

SECRETS = {
    "AFTERCAST_POSTGRES_PASSWORD": POSTGRES_PASSWORD,
    "AFTERCAST_REDIS_PASSWORD": REDIS_PASSWORD,
}


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def redis_url():
    with redis_server() as url:
        yield url


@pytest.fixture
def passwords(monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    with World(tmp_path_factory.mktemp("files")) as world, pytest.MonkeyPatch.context() as patch:
        for name, value in world.environment.items():
            patch.setenv(name, value)
        patch.setattr(checks, "CUT_OFF_DAYS", 1)
        patch.chdir(world.folder)
        yield world


@pytest.fixture(scope="session")
def original(world, new_cli):
    """A home on SQLite that ran a month ago, and has had records for all four graders since."""
    cli = new_cli(offline=False, now=EARLY)
    cli.configure(SETTINGS.replace("2025-02-24", "2023-01-01").replace("03-04", "01-01"))
    (cli.home / ".env").write_text("".join(f"{k}='{v}'\n" for k, v in SECRETS.items()))
    for words in (*FIRST_RECORDS, ["run"]):
        cli(*words)
    cli.now = LATE
    for words in LATER_RECORDS:
        cli(*words)
    return cli


@pytest.fixture(scope="session")
def copy_home(original, new_cli):
    def copy():
        cli = new_cli(offline=False, now=LATE)
        shutil.copytree(original.home, cli.home)
        return cli

    return copy
