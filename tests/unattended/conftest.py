import pytest

from aftercast.home import Home
from tests.standins.telegram import TelegramStandIn

NO_WAITING = """
[feeds]
backoff_seconds = 0
timeout_seconds = 60
[alerts]
seconds_between_messages = 0
"""


@pytest.fixture
def telegram(monkeypatch):
    with TelegramStandIn() as stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in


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
