"""One real `aftercast up`, with stand-ins for Yahoo and Telegram. Its tests run in file order."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.standins.telegram import TOKEN, TelegramStandIn
from tests.standins.yahoo import YahooStandIn

pytestmark = pytest.mark.xdist_group("daemon")

NOW = "2024-03-08T23:00Z"
SETTINGS = """
[schedule]
check_seconds = 4
[feeds]
timeout_seconds = 600
[alerts]
seconds_between_messages = 0
[partitions]
daily_start = 2024-02-26
"""
PATIENCE = 300
RUNS = "{runsOrError {... on Runs {results {status tags {key value}}}}}"


@dataclass
class Up:
    cli: object
    process: subprocess.Popen
    url: str
    environment: dict
    yahoo: YahooStandIn
    telegram: TelegramStandIn

    def ask(self, query):
        reply = httpx.post(f"{self.url}/graphql", json={"query": query}, timeout=PATIENCE)
        return reply.json()["data"]

    def runs(self, tag=None):
        """The status of each run, or of each that has this tag."""
        runs = self.ask(RUNS)["runsOrError"]["results"]
        return [run["status"] for run in runs if tag in (None, *(t["key"] for t in run["tags"]))]

    def settle(self):
        wait_for(lambda: set(self.runs()) == {"SUCCESS"})
        wait_for(lambda: self.cli.json("status")["alerts"]["queued"] == 0)

    def skip(self, ticker):
        options = ["--price", 100, "--reason", ticker, "--date", "2024-03-01", "--window", 7]
        self.cli("skip", "add", ticker, *options)

    def alerts_about(self, ticker):
        return [m for m in self.telegram.messages if "COUNTERFACTUAL ALERT" in m and ticker in m]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(1)


def command(cli, *arguments):
    return [
        sys.executable,
        "-P",
        "-m",
        "aftercast_cli",
        "--home",
        cli.home,
        "--now",
        NOW,
        *arguments,
    ]


@pytest.fixture(scope="module")
def up(new_cli):
    cli = new_cli(now=NOW, offline=False)
    cli.configure(SETTINGS)
    # The folder it is started from may have packages named like Aftercast's own.
    (cli.home.parent / "assets").mkdir()
    (cli.home.parent / "assets/__init__.py").write_text("raise SystemExit('not ours')")
    with YahooStandIn() as yahoo, TelegramStandIn() as telegram:
        days = [date(2024, 2, 19) + timedelta(n) for n in range(19) if n % 7 < 5]
        for symbol, last in {"SPY": 101, "ACME": 125, "BOLT": 130}.items():
            yahoo.add(symbol, {day: last if day > date(2024, 3, 5) else 100.0 for day in days})
        environment = os.environ | telegram.environment | {"AFTERCAST_YAHOO_URL": yahoo.url}
        with subprocess.Popen(
            command(cli, "up", "--port", "0"),
            env=environment,
            cwd=cli.home.parent,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                ready = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
                assert ready, (cli.home / "dagster/up.log").read_text()
                yield Up(cli, process, ready[0], environment, yahoo, telegram)
            finally:
                yahoo.gate.set()
                process.terminate()


def test_a_skip_that_became_a_big_winner_raises_one_alert_with_no_other_command(up):
    up.skip("ACME")
    wait_for(lambda: up.alerts_about("ACME"))
    up.settle()
    alert, digest = up.telegram.messages
    assert "+25.0%" in alert
    assert digest.startswith("🪞 COUNTERFACTUALS")
    assert up.runs("dagster/sensor_name") == ["SUCCESS"]


def test_status_sees_it_and_a_second_one_is_refused(up):
    daemon = up.cli.json("status")["daemon"]
    assert (daemon["alive"], daemon["url"]) == (True, up.url)
    second = subprocess.run(command(up.cli, "up"), capture_output=True, text=True, check=False)
    assert second.returncode == 1
    assert f"already up on this home, at {up.url}" in second.stderr


def test_run_started_while_the_daemon_is_mid_run_waits_and_repeats_nothing(up):
    before, asked = len(up.runs()), len(up.yahoo.asked())
    up.yahoo.gate.clear()
    up.skip("BOLT")
    wait_for(lambda: len(up.yahoo.asked()) > asked)
    with subprocess.Popen(command(up.cli, "run"), env=up.environment) as run:
        try:
            wait_for(lambda: len(up.runs()) == before + 2)
            assert run.poll() is None
        finally:
            up.yahoo.gate.set()
    assert run.returncode == 0
    up.settle()
    assert len(up.alerts_about("BOLT")) == 1
    assert len(set(up.telegram.messages)) == len(up.telegram.messages)
    assert [symbol for symbol, _ in up.yahoo.asked()].count("BOLT") == 1


@pytest.fixture
def page(up):
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    # No name resolves, so neither the page nor the browser itself can reach beyond this machine.
    quiet = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND,EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(base_url=up.url, viewport={"width": 1500, "height": 900})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield page
        browser.close()


# BROWSER


def processes_on(home):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"AFTERCAST_HOME={home}\0".encode() in environment.read_bytes():
                found.append(environment.parent.name)
    return found


@pytest.mark.skipif(sys.platform != "linux", reason="processes are found through /proc")
def test_sigterm_leaves_no_process_and_no_file_holds_the_token(up):
    assert len(processes_on(up.cli.home)) >= 3
    up.process.send_signal(signal.SIGTERM)
    assert up.process.wait(PATIENCE) == 0
    assert processes_on(up.cli.home) == []
    assert not up.cli.json("status")["daemon"]["alive"]
    secret = TOKEN.split(":")[1].encode()
    files = [file for file in up.cli.home.rglob("*") if file.is_file()]
    assert [file for file in files if secret in file.read_bytes()] == []
