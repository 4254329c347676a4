"""A real `aftercast up`, as a test sees it from outside."""

import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.browser import chromium
from tests.standins.telegram import TOKEN, TelegramStandIn
from tests.standins.yahoo import YahooStandIn
from tests.waiting import PATIENCE, wait_for

SECRET = TOKEN.split(":")[1]
_RUNS = "{runsOrError {... on Runs {results {status tags {key value}}}}}"


@dataclass
class Up:
    cli: object
    process: subprocess.Popen
    url: str
    environment: dict
    yahoo: YahooStandIn | None = None
    telegram: TelegramStandIn | None = None

    def ask(self, query):
        # It is plain HTTP, so certificates need not be loaded for each look.
        url = f"{self.url}/graphql"
        return httpx.post(url, json={"query": query}, timeout=PATIENCE, verify=False).json()["data"]

    @contextmanager
    def browser(self):
        """A page whose paths are those of Dagster's UI."""
        with chromium() as browser:
            page = browser.new_page(base_url=self.url, viewport={"width": 1900, "height": 1000})
            page.set_default_timeout(PATIENCE * 1000)
            yield page

    def runs(self, tag=None):
        """Each run's tags and status, newest first: of all runs, or of those with this tag."""
        runs = [
            {t["key"]: t["value"] for t in run["tags"]} | {"status": run["status"]}
            for run in self.ask(_RUNS)["runsOrError"]["results"]
        ]
        return [run for run in runs if tag is None or tag in run]

    def settle(self):
        """Waits until every run has ended, each well, and every alert has gone."""
        wait_for(lambda: {run["status"] for run in self.runs()} <= {"SUCCESS", "FAILURE"})
        assert {run["status"] for run in self.runs()} == {"SUCCESS"}
        wait_for(lambda: self.cli.json("status")["alerts"]["queued"] == 0)

    def processes(self):
        found = []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if f"AFTERCAST_HOME={self.cli.home}\0".encode() in environment.read_bytes():
                    found.append(environment.parent.name)
        return found


def command(cli, *arguments):
    options = ["--home", cli.home, "--now", cli.now, *(["--offline"] if cli.offline else [])]
    return [sys.executable, "-P", "-m", "aftercast_cli", *options, *arguments]


@contextmanager
def started(cli, environment, **stand_ins):
    """Runs `aftercast up` on a free port, from the folder that holds the home."""
    words, options = command(cli, "up", "--port", "0"), {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, env=environment, cwd=cli.home.parent, **options) as process:
        try:
            ready = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
            assert ready, (cli.home / "dagster/up.log").read_text()
            yield Up(cli, process, ready[0], environment, **stand_ins)
        finally:
            process.terminate()


def see(page, *texts):
    for text in texts:
        expect(page.get_by_text(text).first).to_be_visible(timeout=PATIENCE * 1000)
    assert SECRET not in page.content()
