"""SIGKILL for each process of a real `aftercast up`, and for Postgres, in mid-run and mid-delivery.

Nobody helps it recover, except that `up` itself is started again, as systemd would.
"""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from aftercast import daemon
from aftercast.engine.progress import read_progress
from aftercast.errors import AftercastError
from aftercast.store import dispatch
from pipelines import planner
from tests.cluster.servers import POSTGRES_PASSWORD, has_postgres, postgres_server
from tests.drills.processes import forked
from tests.integrity.world import LATE, SETTINGS
from tests.waiting import wait_for

# What tells each process from the others, in its command line.
PROCESSES = {
    "up": "aftercast_cli",
    "dagster": "pipelines.dagster_dev",
    "code-server": "api\0grpc",
    "run": "spawn_main",
}
IMPATIENT = "[schedule]\ncheck_seconds = 2\nfirst_retry_minutes = 0.05\n"
PATIENCE = 180


def drills(rig, quick):
    if quick:
        return
    for victim in PROCESSES:
        yield f"daemon/{victim}", lambda random, v=victim: _kill_process(rig, random, v)
    if has_postgres():
        yield "postgres/server", lambda random: _kill_postgres(rig, random)
    else:
        print("Postgres is not installed, so its drill is left out.")


class Up:
    """`aftercast up` on the rig's home. It has no Telegram token until the home's `.env` has."""

    def __init__(self, rig):
        self.rig, self.process = rig, None

    def start(self):
        options = ["--home", self.rig.home, "--now", LATE, "up", "--port", "0"]
        environment = os.environ | {
            "AFTERCAST_HOME": str(self.rig.home),
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "TELEGRAM_BOT_TOKEN": "",
        }
        with (self.rig.scratch / "up.txt").open("w") as said:
            command = [sys.executable, "-m", "aftercast_cli", *options]
            self.process = subprocess.Popen(command, env=environment, stdout=said, stderr=said)

    def pids(self, words=""):
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                ours = (
                    f"AFTERCAST_HOME={self.rig.home}\0".encode()
                    in (folder / "environ").read_bytes()
                )
                if ours and words in (folder / "cmdline").read_text():
                    found.append(int(folder.name))
        return found

    def kill(self, victim):
        pids = self.pids(PROCESSES[victim])
        assert pids, f"There is no {victim} process to kill."
        for pid in pids:
            os.kill(pid, signal.SIGKILL)

    def revive(self):
        self.process.wait()
        wait_for(lambda: not self.pids(), "Dagster to end with `up`", PATIENCE)
        self.start()

    def wait_for(self, question, what):
        """Waits until a question about the home is answered with yes."""

        def answer():
            assert self.process.poll() is None, (self.rig.scratch / "up.txt").read_text()
            with suppress(AftercastError), closing(self.rig.cli.open()) as home:
                return question(home)

        wait_for(answer, what, PATIENCE, longest_pause=0.2)

    def close(self):
        self.process.terminate()
        self.process.wait()
        wait_for(lambda: not self.pids(), "every process to end", 10)


def _kill_process(rig, random, victim):
    _begin(rig)
    with closing(Up(rig)) as up:
        # No run takes part in a delivery.
        in_delivery = None if victim == "run" else lambda: up.kill(victim)
        revive = up.revive if victim == "up" else lambda: None
        noted = _disturb(up, random, lambda: up.kill(victim), in_delivery, revive)
    _check(rig)
    return noted


def _kill_postgres(rig, random):
    _begin(rig)
    with postgres_server() as postgres, ExitStack() as restarts:
        (rig.home / ".env").write_text(f"AFTERCAST_POSTGRES_PASSWORD='{POSTGRES_PASSWORD}'\n")
        database = postgres.new_database()
        forked(lambda: rig.cli("cluster", "move", "--postgres", database, "--yes").output)

        def revive():
            # Long enough for the run and a few ticks to find it gone.
            time.sleep(random.uniform(3, 8))
            restarts.enter_context(postgres.started_again())

        with closing(Up(rig)) as up:
            noted = _disturb(up, random, postgres.kill, postgres.kill, revive)
        _check(rig)
    return noted


def _begin(rig):
    rig.start_from("recorded")
    (rig.home / "aftercast.toml").write_text(SETTINGS + IMPATIENT)


def _disturb(up, random, in_run, in_delivery, revive):
    """Kills after a few of the run's assets, and then as Telegram takes one of the alerts."""
    rig, assets, struck = up.rig, random.randint(1, 6), threading.Event()
    with closing(rig.cli.open()) as home:
        before = _progress(home)
    up.start()
    up.wait_for(lambda home: len(_progress(home) - before) >= assets, "the run to begin")
    assert up.pids(PROCESSES["run"]), "No run is under way."
    with closing(rig.cli.open()) as home:
        assert planner.outstanding(home), "The run ended before the kill."
    in_run()
    revive()
    up.wait_for(lambda home: not planner.outstanding(home), "the run to be done again")

    telegram, messages = rig.services["telegram"], random.randint(0, 2)

    def strike(request):
        if len(telegram.messages) == messages and not struck.is_set():
            in_delivery()
            struck.set()
        # It is no fault: Telegram takes the message, and its answer is what gets lost.
        return False

    with ExitStack() as stack:
        stack.callback(telegram.recover)
        if in_delivery:
            telegram.fail(None, match=strike)
        with (rig.home / ".env").open("a") as secrets:
            secrets.write(f"TELEGRAM_BOT_TOKEN={telegram.environment['TELEGRAM_BOT_TOKEN']}\n")
        if in_delivery:
            assert struck.wait(PATIENCE), "No delivery began."
            revive()
        up.wait_for(_is_delivered, "the alerts")
    up.wait_for(lambda home: daemon.read_daemon(home).alive, "`status` to see the daemon")
    return Counter({"killed in mid-run": 1, "killed in mid-delivery": int(struck.is_set())})


def _progress(home):
    with home.ledger.read() as conn:
        return set(read_progress(conn).values())


def _is_delivered(home):
    with home.ledger.read() as conn:
        return not dispatch.queued(conn)


def _check(rig):
    log = (rig.home / "dagster/up.log").read_text()
    assert not re.search(r"\bDEBUG\b", log), "up.log has DEBUG lines."
    outcome = forked(rig.inspect)
    # The user is rightly told of a run that died.
    told = [key for key in outcome.alerts if key.startswith("run_failed")]
    assert all(outcome.alerts.pop(key)[0] == "sent" for key in told)
    rig.check(outcome)
