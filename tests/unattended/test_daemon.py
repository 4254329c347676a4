"""One real `aftercast up`, with stand-ins for Yahoo and Telegram. Its tests run in file order."""

import os
import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.assets import shown
from tests.standins.server import DROP
from tests.standins.telegram import TelegramStandIn
from tests.standins.yahoo import YahooStandIn
from tests.unattended.running import SECRET, command, see, started
from tests.unattended.scene import NO_WAITING, list_stocks, messages, skip
from tests.waiting import PATIENCE, wait_for

pytestmark = pytest.mark.xdist_group("daemon")

SETTINGS = NO_WAITING.replace("[feeds]", "six_hourly_start = 2024-03-06\n[feeds]")
SETTINGS += "[schedule]\ncheck_seconds = 4\ninbox_quiet_seconds = 1"
_DAYS_DONE = """{assetNodeOrError(assetKey: {path: ["counterfactuals"]}) {
    ... on AssetNode {partitionStats {numMaterialized}}}}"""
MARKUP = "**late** [link](x) <b>tag</b>"


@pytest.fixture(scope="module")
def up(new_cli):
    cli = new_cli(now="2024-03-08T23:00Z", offline=False)
    cli.configure(SETTINGS)
    # The folder it is started from may have packages named like Aftercast's own.
    (cli.home.parent / "assets").mkdir()
    (cli.home.parent / "assets/__init__.py").write_text("raise SystemExit('not ours')")
    with YahooStandIn() as yahoo, TelegramStandIn() as telegram:
        list_stocks(yahoo)
        environment = os.environ | telegram.environment | {"AFTERCAST_YAHOO_URL": yahoo.url}
        with started(cli, environment, yahoo=yahoo, telegram=telegram) as running:
            try:
                yield running
            finally:
                yahoo.gate.set()


@pytest.fixture(scope="module")
def page(up):
    with up.browser() as page:
        yield page


def open_tab(page, name):
    page.get_by_role("tab", name=name).first.click()


def materialize(page, partitions, button):
    page.get_by_role("button", name="Materialize").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Custom").click()
    # Partitions over 90 days old start out hidden.
    if (everything := dialog.get_by_role("button", name="Show all partitions")).count():
        everything.click()
    dialog.get_by_role("textbox").first.fill(partitions)
    dialog.get_by_role("textbox").first.press("Enter")
    expect(dialog.get_by_role("button", name=button)).to_be_enabled()
    assert not re.search(r"dagster\.yaml|warning", dialog.inner_text(), re.IGNORECASE)
    dialog.get_by_role("button", name=button).click()


def test_a_skip_that_became_a_big_winner_raises_one_alert_with_no_other_command(up):
    # So that an error with the token's URL in it passes through the daemon.
    up.telegram.fail(DROP, times=1)
    skip(up.cli, "ACME")
    wait_for(lambda: messages(up.telegram, "ALERT"))
    wait_for(
        lambda: up.ask(_DAYS_DONE)["assetNodeOrError"]["partitionStats"]["numMaterialized"] == 12
    )
    # Filling the early days in may call for one more run, which ends with the overview.
    wait_for(lambda: "all rows" in shown.page(up.cli, "counterfactuals"))
    up.settle()
    [alert] = messages(up.telegram, "COUNTERFACTUAL ALERT")
    assert "ACME" in alert
    assert "+25.0%" in alert
    assert len(messages(up.telegram, "🪞 COUNTERFACTUALS")) == 1
    assert [run["dagster/sensor_name"] for run in up.runs()].count("catch_up") == 1


def test_status_sees_it_and_a_second_one_is_refused(up):
    daemon = up.cli.json("status")["daemon"]
    assert (daemon["alive"], daemon["url"]) == (True, up.url)
    second = subprocess.run(command(up.cli, "up"), capture_output=True, text=True, check=False)
    assert second.returncode == 1
    assert f"already up on this home, at {up.url}" in second.stderr


def test_run_started_while_the_daemon_works_on_an_inbox_file_waits_and_repeats_nothing(up):
    def owed_runs():
        return sum(run.get("dagster/sensor_name") != "ui_upkeep" for run in up.runs())

    before, asked = owed_runs(), len(up.yahoo.asked())
    up.yahoo.gate.clear()
    scan = "ticker,date,price,reason,invalidation_window_days\nBOLT,2024-03-01,100,late,7\n"
    (up.cli.home / "inbox/scan.csv").write_text(scan)
    wait_for(lambda: len(up.yahoo.asked()) > asked)
    with subprocess.Popen(command(up.cli, "run"), env=up.environment) as run:
        try:
            wait_for(lambda: owed_runs() == before + 2)
            assert run.poll() is None
        finally:
            up.yahoo.gate.set()
    assert run.returncode == 0
    up.settle()
    assert len(messages(up.telegram, "COUNTERFACTUAL ALERT", "BOLT")) == 1
    assert len(messages(up.telegram, "🪞 COUNTERFACTUALS")) == 2
    assert [symbol for symbol, _ in up.yahoo.asked()].count("BOLT") == 1
    assert (up.cli.home / "inbox/imported/scan.csv").exists()


def test_the_ui_materializes_a_partition_and_backfills_in_one_run(up, page):
    results, sent = up.cli.json("counterfactuals"), list(up.telegram.messages)
    page.goto("/assets/counterfactuals")
    materialize(page, "2024-03-08", "Launch 1 run")
    wait_for(lambda: up.runs("dagster/partition"))
    page.goto("/locations/aftercast/jobs/evening")
    materialize(page, "[2024-02-26...2024-03-08]", "Launch backfill")
    see(page, "Created backfill")
    # A page that polls takes the processor from the runs.
    page.goto("about:blank")
    wait_for(lambda: up.runs("dagster/backfill"))
    up.settle()
    [backfill] = up.runs("dagster/backfill")
    assert backfill["dagster/asset_partition_range_start"] == "2024-02-26"
    assert (up.cli.json("counterfactuals"), up.telegram.messages) == (results, sent)


def test_the_ui_shows_metadata_checks_and_lineage(page):
    page.goto("/assets/counterfactuals?view=partitions&partition=2024-03-08")
    see(page, "Materialized (12)", "dagster/partition_row_count", "missed_extreme_winner")
    open_tab(page, "Overview")
    see(page, "Row count", "Freshness policy", "outcome_class")
    open_tab(page, "Checks")
    see(page, "Passed", "nothing_waiting", "schema")
    open_tab(page, "Lineage")
    see(page, "price_bars", "due_skips", "Materialize all (5)")
    page.goto("about:blank")


def test_a_dead_feed_warns_with_its_cause_and_fix_and_users_text_stays_text(up, page):
    up.yahoo.fail(503)
    options = ["--price", 100, "--date", "2024-02-28", "--window", 7, "--reason", MARKUP]
    up.cli("skip", "add", "CORE", *options)
    wait_for(lambda: up.cli.json("status")["unscored_skips"].get("pending"))
    up.settle()
    page.goto("/assets/counterfactuals?view=checks&checkDetail=nothing_waiting")
    see(page, "1 skip of CORE cannot be scored", "HTTP 503", "`aftercast doctor` tests the feeds")
    open_tab(page, "Overview")
    expect(page.locator(".BaseTag[style*=background-yellow]")).to_have_text(
        "1", timeout=PATIENCE * 1000
    )
    page.goto("/assets/counterfactuals?view=partitions&partition=2024-03-06")
    see(page, "pending", MARKUP)
    page.goto("about:blank")
    assert "No answer for CORE" in shown.warnings(up.cli)["price_bars.prices_fresh"]
    assert not messages(up.telegram, "RUN FAILED")

    up.yahoo.recover()
    list_stocks(up.yahoo, {"CORE": 100})
    subprocess.run(command(up.cli, "run"), env=up.environment, check=True)
    assert shown.warnings(up.cli) == {}


def test_a_failed_run_is_told_by_the_sensor(up):
    for file in (up.cli.home / "warehouse/price_bars").rglob("*.parquet"):
        file.write_bytes(b"rubbish")
    skip(up.cli, "ACME", "2024-02-01")
    wait_for(lambda: messages(up.telegram, "RUN FAILED"))
    [told] = messages(up.telegram, "RUN FAILED — price_bars")
    assert "aftercast verify --repair" in told


@pytest.mark.skipif(sys.platform != "linux", reason="processes are found through /proc")
def test_sigterm_leaves_no_process_and_no_file_holds_the_token(up):
    assert len(up.processes()) >= 3
    up.process.send_signal(signal.SIGTERM)
    assert up.process.wait(PATIENCE) == 0
    # A process that has been killed takes a moment to go.
    wait_for(lambda: not up.processes(), seconds=5)
    assert not up.cli.json("status")["daemon"]["alive"]
    files = [file for file in up.cli.home.rglob("*") if file.is_file()]
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []
