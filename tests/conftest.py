import json
import os
import signal
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
import typer.testing
from hypothesis import settings
from typer.testing import CliRunner

from aftercast.home import Home
from aftercast.store.tables import metadata
from aftercast_cli.main import app, collect_garbage_seldom
from tests.standins.telegram_chat import ChatStandIn
from tests.standins.yahoo import YahooStandIn

collect_garbage_seldom()
# Typer builds every command from its signature for each call, which a real process does once.
typer.testing._get_command = cache(typer.main.get_command)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SERVICES = ("YAHOO", "TIINGO", "COINGECKO", "BINANCE", "SEC", "TELEGRAM")
DATA_VARIABLES = ("AFTERCAST_MARKET", "AFTERCAST_CASES")
# Dagster logs events for each partition. These start two days before any clock, and older records
# are graded all the same. For tests that are about results, and not about partitions.
FEW_PARTITIONS = "[partitions]\ndaily_start = 2100-01-01\nsix_hourly_start = 2100-01-01\n"


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_daemon.py", "test_graph.py"))


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    """No test, nor any process it starts, sees the user's home, secrets or a real service."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            theirs = name.startswith(("AFTERCAST_", "PARALLAX_", "DAGSTER_", *SERVICES))
            if (theirs and name not in DATA_VARIABLES) or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("user")))
        patch.setenv("GRAPHITI_TELEMETRY_ENABLED", "false")
        for service in SERVICES:
            # curl and subprocesses get past pytest-socket, so they are pointed at a closed port.
            patch.setenv(f"AFTERCAST_{service}_URL", "http://127.0.0.1:9")
        yield


@pytest.fixture(scope="session", autouse=True)
def _tables_compiled_once():
    """New SQLite ledgers replay the statements that made the first, as compiling them is slow."""
    create_all, statements = metadata.create_all, []

    def replay(conn):
        if conn.dialect.name != "sqlite":
            create_all(conn)
        elif statements:
            for statement in statements:
                conn.exec_driver_sql(statement)
        else:
            create_all(conn)
            made = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'"
            statements.extend(conn.exec_driver_sql(made).scalars().all())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(metadata, "create_all", replay)
        yield


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """Background jobs and test workers may ignore signals, and children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _data_folder(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name a folder of {what}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def market():
    return _data_folder("AFTERCAST_MARKET", "real market data")


@pytest.fixture(scope="session")
def cases():
    return _data_folder("AFTERCAST_CASES", "worked cases")


@dataclass
class Cli:
    """Runs the real command in this process. Set `now` and `offline` as a test goes on."""

    home: Path
    now: str | None = None
    offline: bool = True

    def __call__(self, *arguments, now=None, code=0, input=None):
        options = ["--home", self.home, *(["--offline"] if self.offline else [])]
        options += ["--now", now or self.now] if now or self.now else []
        words = [str(word) for word in (*options, *arguments)]
        result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
        assert code is None or result.exit_code == code, result.output
        return result

    def json(self, *arguments, now=None):
        return json.loads(self(*arguments, "--format", "json", now=now).stdout)

    def open(self, now=None):
        return Home.open(self.home, now or self.now, self.offline)

    def configure(self, toml):
        self.open()
        (self.home / "aftercast.toml").write_text(toml)


@pytest.fixture(scope="session")
def new_cli(tmp_path_factory):
    """Makes a `Cli` on a home of its own, for fixtures of any scope."""
    return lambda **options: Cli(tmp_path_factory.mktemp("home") / "home", **options)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "home")


@pytest.fixture
def few_partitions(cli):
    cli.configure(FEW_PARTITIONS)


@pytest.fixture
def home(cli):
    """The home that `cli` works on, offline and on the real clock."""
    opened = cli.open()
    yield opened
    opened.close()


@pytest.fixture
def telegram(monkeypatch):
    """A stand-in that every home uses as its bot, for the length of the test."""
    with ChatStandIn() as stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def yahoo(monkeypatch):
    """A stand-in that lists nothing yet, and is the feed of every home that is not offline."""
    with YahooStandIn() as stand_in:
        monkeypatch.setenv("AFTERCAST_YAHOO_URL", stand_in.url)
        yield stand_in


@pytest.fixture
def pauses(monkeypatch):
    """The seconds of each sleep that was asked for. None is taken."""
    taken = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds and taken.append(seconds))
    return taken


@dataclass
class Demo:
    # On the demo's home, which every test shares: copy it before writing to it.
    cli: Cli
    printed: str
    # What stood in for the user's own home folder while the demo ran.
    user: Path


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """`aftercast demo`, run once by someone who has a Parallax archive."""
    user, folder = tmp_path_factory.mktemp("demo-user"), tmp_path_factory.mktemp("demo")
    for name in ("active-house-view", "reasoning-chains"):
        (user / ".parallax" / name).mkdir(parents=True)
    theirs = {"HOME": str(user), "PARALLAX_HOUSE_VIEW_DIR": f"{user}/.parallax/active-house-view"}
    words = ["demo", "--dir", str(folder)]
    result = CliRunner().invoke(app, words, env=theirs, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return Demo(Cli(folder, "2025-12-19T23:00:00Z"), result.stdout, user)
