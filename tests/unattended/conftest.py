import os
import shutil
from dataclasses import replace

import pytest

from aftercast.home import Home
from tests.unattended.running import started
from tests.unattended.scene import NO_WAITING, list_stocks


@pytest.fixture
def yahoo(yahoo):
    list_stocks(yahoo)
    return yahoo


@pytest.fixture
def online(cli, yahoo):
    """`cli`, with the Yahoo stand-in as its feed, on the evening of Monday 4 March 2024."""
    cli.offline, cli.now = False, "2024-03-04T23:00Z"
    cli.configure(NO_WAITING)
    return cli


@pytest.fixture
def quick_home(tmp_path):
    """Opens a home that never pauses. `more` is added to its settings, under `[alerts]`."""
    opened = []

    def open_home(more="", now=None, offline=True):
        folder = tmp_path / "home"
        folder.mkdir(exist_ok=True, mode=0o700)
        (folder / "aftercast.toml").write_text(NO_WAITING + more)
        opened.append(Home.open(folder, now, offline))
        return opened[-1]

    yield open_home
    for home in opened:
        home.close()


@pytest.fixture(scope="module")
def demo_up(demo, tmp_path_factory):
    """A real `aftercast up` on a copy of the demo."""
    home = shutil.copytree(demo.cli.home, tmp_path_factory.mktemp("demo-up") / "home")
    with started(replace(demo.cli, home=home), dict(os.environ)) as up:
        yield up
