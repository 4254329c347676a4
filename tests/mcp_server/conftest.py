import json
import sys
from contextlib import contextmanager
from datetime import date

import pytest
from anyio.from_thread import start_blocking_portal

from aftercast.attribution.archive.folders import find_folders
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from tests import made_up
from tests.attribution.conftest import AFTER_EXPIRY, simple_world
from tests.breakers import scenes
from tests.hypotheses import homes

SETTINGS = "[partitions]\ndaily_start = 2023-07-09\nsix_hourly_start = 2023-07-10"


class Agent:
    """The SDK's client, called from plain code."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def __call__(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def refused(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text


@pytest.fixture(scope="module")
def connect():
    """Starts `aftercast mcp` on a `Cli`'s home. `launcher` is what stands for `aftercast`.

    The client passes over lines that it cannot read, so stdout is also recorded and checked.
    """
    mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")

    @contextmanager
    def connected(cli, launcher=(sys.executable, "-m", "aftercast_cli"), **options):
        wire = cli.home.parent / "stdout"
        words = ["-c", '"$@" | tee "$0"', wire, *launcher]
        words += ["--home", cli.home, "--offline", "--now", cli.now, "mcp"]
        server = mcp.StdioServerParameters(command="sh", args=list(map(str, words)))
        client = mcp.Client(server, read_timeout_seconds=300, **options)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield Agent(portal, client)
        assert {json.loads(line)["jsonrpc"] for line in wire.read_bytes().splitlines()} == {"2.0"}

    return connected


@pytest.fixture(scope="module")
def desk(new_cli):
    """Simulated prices, a house view, a thesis and 60 skips that no run has seen."""
    cli, world = new_cli(now=AFTER_EXPIRY), simple_world()
    cli.configure(SETTINGS)
    classes = world.write_classes(cli.home.parent / "classes.csv")
    cli("classify", classes, now="2023-01-02T12:00Z")
    home = cli.open()
    world.import_into(home)
    folders = find_folders(home)
    world.write_archive(folders.views, folders.chains)
    for symbol, later in (("UP", 125), ("SPY", 102)):
        made_up.store(
            home, symbol, first="2023-01-03", last="2023-07-10", steps={"2023-05-15": later}
        )
    days = made_up.bars("UP", "2023-01-03", "2023-04-28")["date"].dt.date[:60]
    add_skips(home, [SkipDraft("UP", "too quiet", 100, day) for day in days])
    scenes.store(home, HELD=scenes.walk("HELD", 1, date(2021, 1, 4), date(2023, 7, 10)))
    spans = {"start": "2023-05-01", "end": "2023-07-11"}
    homes.import_closes(home, ETH=homes.closes(1, **spans), NEAR=homes.closes(2, **spans))
    home.close()
    rationale = "Riding the uptrend, with gross margin above 55%."
    cli("thesis", "set", "HELD", "--rationale", rationale, "--since", "2023-06-01")
    return cli


@pytest.fixture(scope="module")
def agent(desk, connect):
    with connect(desk) as connected:
        yield connected
