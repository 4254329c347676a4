import shutil

import pytest

from aftercast.integrity import checks
from tests.integrity.homes import tables
from tests.integrity.world import LATE, World, live_through


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    with World(tmp_path_factory.mktemp("files")) as world:
        yield world


def enter(world, patch):
    patch.chdir(world.folder)
    for name, value in world.environment.items():
        patch.setenv(name, value)


@pytest.fixture(autouse=True)
def _in_the_world(world, monkeypatch):
    enter(world, monkeypatch)
    monkeypatch.setattr(checks, "CUT_OFF_DAYS", 0)  # Only the tests of look-ahead pay for it.


@pytest.fixture(scope="session")
def original(world, new_cli):
    """The world's home after its whole story. Tests change only copies of it."""
    cli = new_cli(offline=False)
    with pytest.MonkeyPatch.context() as patch:
        enter(world, patch)
        live_through(cli)
        cli("attribute")
    return cli


@pytest.fixture(scope="session")
def sound(original):
    """Its tables."""
    return tables(original)


@pytest.fixture
def lived(original, cli):
    """A copy of that home."""
    shutil.copytree(original.home, cli.home)
    cli.now, cli.offline = LATE, False
    return cli
