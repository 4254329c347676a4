"""A real `aftercast up`, as a test sees it from outside."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.standins.telegram import TelegramStandIn
from tests.standins.yahoo import YahooStandIn
from tests.waiting import PATIENCE, wait_for

_RUNS = "{runsOrError {... on Runs {results {status tags {key value}}}}}"


@dataclass
class Up:
    cli: object
    process: subprocess.Popen
    url: str
    environment: dict
    yahoo: YahooStandIn
    telegram: TelegramStandIn

    def runs(self, tag=None):
        """Each run's tags and status, newest first: of all runs, or of those with this tag."""
        # It is plain HTTP, so certificates need not be loaded for each look.
        url, query = f"{self.url}/graphql", {"query": _RUNS}
        reply = httpx.post(url, json=query, timeout=PATIENCE, verify=False)
        runs = [
            {t["key"]: t["value"] for t in run["tags"]} | {"status": run["status"]}
            for run in reply.json()["data"]["runsOrError"]["results"]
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
    options = ["--home", cli.home, "--now", cli.now]
    return [sys.executable, "-P", "-m", "aftercast_cli", *options, *arguments]
