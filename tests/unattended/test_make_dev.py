"""`make dev` on a home whose machine slept through both schedules' last ticks."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
)

from pipelines.build import build_defs
from pipelines.dagster_dev import _WebServer
from tests.assets.shown import instance_of
from tests.conftest import FEW_PARTITIONS
from tests.made_up import store
from tests.unattended.running import Up
from tests.unattended.scene import skip
from tests.waiting import PATIENCE, wait_for

CHECKOUT = Path(__file__).parents[2]
BY = "dagster/schedule_name"
_TICKS = """{repositoriesOrError {... on RepositoryConnection {nodes {schedules {
    name scheduleState {ticks(dayRange: 2) {status runIds}}}}}}}"""


def sleep_through_the_ticks(cli):
    """Date the schedules back two days, and stop the sensors, which would do their work first."""
    repository = build_defs(cli.open()).get_repository_def()
    origin = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("aftercast"), repository.name)

    def state(name, *rest):
        return InstigatorState(origin.get_instigator_origin(name), *rest)

    with instance_of(cli) as instance:
        for each in repository.schedule_defs:
            since = ScheduleInstigatorData(each.cron_schedule, time.time() - 2 * 86_400)
            status = InstigatorType.SCHEDULE, InstigatorStatus.DECLARED_IN_CODE
            instance.add_instigator_state(state(each.name, *status, since))
        for each in repository.sensor_defs:
            status = InstigatorType.SENSOR, InstigatorStatus.STOPPED
            instance.add_instigator_state(state(each.name, *status))


@pytest.mark.skipif(sys.platform != "linux", reason="processes are found through /proc")
@pytest.mark.skipif(not shutil.which("make"), reason="make is not on the PATH")
def test_it_loads_both_schedules_fire_and_ctrl_c_leaves_nothing(cli, tmp_path):
    cli.configure(FEW_PARTITIONS + "[report]\nrefresh = false")
    cli.now = "2024-03-08T23:00Z"
    store(cli.open(), last="2024-03-08")
    skip(cli, "ACME")
    theory = "when BTC drops more than 5% in 24h, ETH rises within 24h"
    cli("hypothesis", "add", theory, now="2024-03-07T23:00Z")
    sleep_through_the_ticks(cli)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {
        "AFTERCAST_HOME": str(cli.home),
        "AFTERCAST_NOW": cli.now,
        "AFTERCAST_OFFLINE": "1",
        "DAGSTER_HOME": str(cli.home / "dagster"),
        "DAGSTER_WEBSERVER_PORT": str(port),
    }
    # `-o` takes this Python's environment as it is, and installs nothing.
    command = ["make", "-o", f"{sys.prefix}/.base", "dev", f"VENV={sys.prefix}"]
    log = tmp_path / "dev.log"
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "start_new_session": True}
        process = subprocess.Popen(command, cwd=CHECKOUT, env=environment, **options)
    dev = Up(cli, process, f"http://127.0.0.1:{port}", environment)

    def both_have_run():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return sum(run["status"] in ("SUCCESS", "FAILURE") for run in dev.runs(BY)) == 2

    try:
        wait_for(both_have_run)
        assert {run[BY]: run["status"] for run in dev.runs(BY)} == {
            "evening_schedule": "SUCCESS",
            "six_hourly_schedule": "SUCCESS",
        }
        [repository] = dev.ask(_TICKS)["repositoriesOrError"]["nodes"]
        firsts = [schedule["scheduleState"]["ticks"][-1] for schedule in repository["schedules"]]
        assert [(tick["status"], len(tick["runIds"])) for tick in firsts] == [("SUCCESS", 1)] * 2
        assert [row["status"] for row in cli.json("counterfactuals")] == ["scored"]
        foreign = httpx.get(dev.url, headers={"Host": "rebound.test"}, timeout=PATIENCE)
        assert foreign.status_code == 403
        os.killpg(process.pid, signal.SIGINT)
        process.wait(PATIENCE)
        wait_for(lambda: not dev.processes(), "every process to end")
    finally:
        for pid in dev.processes():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
    assert "Dagster services shut down" in log.read_text()
    assert "Traceback" not in log.read_text()


@pytest.mark.parametrize("interrupted", [True, False])
def test_a_code_server_that_has_ended_is_a_fault_unless_ctrl_c_ended_it(interrupted):
    def check():
        server.should_exit = interrupted
        raise RuntimeError("It has ended.")

    server = _WebServer(SimpleNamespace(ui=None, check=check))
    server.config.load()
    with nullcontext() if interrupted else pytest.raises(RuntimeError, match="has ended"):
        asyncio.run(server.main_loop())
    assert server.should_exit == interrupted
