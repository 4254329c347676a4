"""`status` and `doctor`."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from aftercast import daemon
from tests import made_up
from tests.standins.telegram import TOKEN
from tests.standins.tiingo import KEY, TiingoStandIn
from tests.unattended.scene import NO_WAITING, skip


def doctor(cli, code):
    printed = cli("doctor", "--format", "json", code=code).stdout
    assert TOKEN not in printed
    return {check["check"]: check for check in json.loads(printed)}


def problems(cli):
    checks = doctor(cli, code=1).items()
    return {name: f"{c['detail']} {c['fix']}" for name, c in checks if c["state"] == "problem"}


def test_status_says_what_ran_what_waits_and_why(online, yahoo):
    assert "Last run     never" in online("status").stdout
    online.now = "2024-03-08T23:00Z"
    skip(online, "ACME")
    assert "have not been graded. `aftercast run` sees to it." in online("status").stdout
    yahoo.fail(503)
    online("run")

    found = online.json("status")
    assert (found["last_run_at"], found["unscored_skips"]) == (
        "2024-03-08T23:00:00Z",
        {"pending": 1},
    )
    assert found["daemon"] == {"alive": False, "seen_at": None, "url": None}
    shown = online("status").stdout
    assert "counterfactuals: Could not score: 1 due: 1 pending (Yahoo answered" in shown
    assert "yahoo: down since 2024-03-08 23:00 UTC" in shown
    assert "1 queued, 0 failed, 0 sent, 0 muted. Telegram is not set up." in shown
    assert online("status", "--format", "csv").stdout.startswith("subject,state\n")


def test_a_daemon_is_alive_only_while_it_holds_its_lock_and_its_sensors_tick(cli, home):
    def alive():
        return cli.json("status")["daemon"]["alive"]

    daemon.beat(home.path, "http://127.0.0.1:3000")
    assert not alive()
    with home.lock(daemon.LOCK):
        assert alive()
        os.utime(daemon.heartbeat_file(home.path), (0, 0))
        assert not alive()


def test_status_and_alerts_load_neither_dagster_nor_pandas(online):
    skip(online, "ACME")
    code = (
        "import sys; from aftercast_cli.main import app\n"
        "for command in ('status', 'alerts'):\n"
        "    app(['--home', sys.argv[1], command], standalone_mode=False)\n"
        "print({'dagster', 'pandas'} & {*sys.modules})"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, online.home], text=True)
    assert printed.splitlines()[-1] == "set()"


def test_doctor_passes_a_sound_home_and_sends_nothing(online, telegram, monkeypatch):
    with TiingoStandIn() as tiingo:
        tiingo.add("SPY", [])
        monkeypatch.setenv("AFTERCAST_TIINGO_URL", tiingo.url)
        monkeypatch.setenv("TIINGO_API_KEY", KEY)
        checks = doctor(online, code=0)
        assert {name for name, check in checks.items() if check["state"] == "ok"} >= {
            *("settings", "home", "ledger", "warehouse", "yahoo", "tiingo", "telegram")
        }
        monkeypatch.setenv("TIINGO_API_KEY", "mistyped")
        assert "Check TIINGO_API_KEY" in problems(online)["tiingo"]
    assert telegram.messages == []


def test_offline_doctor_asks_no_feed(online, yahoo):
    online.offline = True
    assert (doctor(online, code=0)["feeds"]["state"], yahoo.count()) == ("note", 0)


def test_doctor_names_a_feed_that_is_down(online, yahoo):
    yahoo.fail(503)
    assert list(problems(online)) == ["yahoo"]
    assert "PROBLEM  yahoo      Yahoo answered with an error" in online("doctor", code=1).stdout


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("TELEGRAM_BOT_TOKEN", "1:mistyped", "Check TELEGRAM_BOT_TOKEN"),
        ("TELEGRAM_CHAT_ID", "1", "Check TELEGRAM_CHAT_ID"),
        ("TELEGRAM_CHAT_ID", "", "without TELEGRAM_CHAT_ID"),
        ("AFTERCAST_TELEGRAM_URL", "nowhere", "AFTERCAST_TELEGRAM_URL"),
    ],
)
def test_doctor_names_the_fix_for_telegram(cli, telegram, monkeypatch, name, value, fix):
    cli.configure(NO_WAITING)
    monkeypatch.setenv(name, value)
    assert fix in problems(cli)["telegram"]


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ("[alerts]\nmuted_kind = []", "muted_kinds"),
        ('[alerts]\nmuted_kinds = ["digests"]', "Write digest."),
        ('[schedule]\nevening = "18:00"', "from 22:00 on"),
        ("[alerts\n", "line 1"),
    ],
)
def test_doctor_names_the_fix_for_settings(cli, settings, fix):
    cli.configure(settings)
    assert fix in problems(cli)["settings"]


def test_doctor_finds_a_damaged_warehouse_and_a_damaged_ledger(cli, home):
    made_up.store(home)
    next((home.path / "warehouse").rglob("*.parquet")).write_bytes(b"rubbish")
    assert "aftercast verify --repair" in problems(cli)["warehouse"]
    home.close()
    (home.path / "ledger.sqlite").write_bytes(b"rubbish" * 1000)
    assert "restore" in problems(cli)["ledger"]


def test_doctor_says_to_restore_into_a_new_home_as_this_one_would_be_refused(cli):
    cli("skip", "list")
    with closing(sqlite3.connect(cli.home / "ledger.sqlite", isolation_level=None)) as ledger:
        ledger.execute("CREATE TABLE lost (cell)")
        ledger.execute("PRAGMA writable_schema = ON")
        ledger.execute("DELETE FROM sqlite_master WHERE name = 'lost'")
    found = doctor(cli, code=1)["ledger"]
    assert found["detail"] == "It is damaged."
    assert "--home NEW_FOLDER restore" in found["fix"]
