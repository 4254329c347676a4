"""The tenfold backfill on two Celery workers against one, with real Postgres and Redis.

Each worker is held to a core of its own, as if it were a machine. The servers and the command that
directs the run have no core to themselves.
"""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import dagster as dg
from numpy.testing import assert_equal

from aftercast.store.layout import SETTINGS_FILE
from benchmarks import homes
from benchmarks.end_to_end import Desk, assert_green, assert_same
from benchmarks.meter import AFTERCAST, Cost, environment
from benchmarks.table import Row
from benchmarks.workload import BACKFILLED
from pipelines.instance import open_instance
from tests.cluster.servers import POSTGRES_PASSWORD, REDIS_PASSWORD, postgres_server, redis_server
from tests.waiting import wait_for


def two_against_one(desk: Desk) -> Row:
    # The run's time is spent in other processes, so only elapsed time says anything.
    wide = replace(desk.tenfold, meter=replace(desk.meter, cpu=False))
    entered = desk.tenfold.entered
    with postgres_server() as postgres, redis_server() as redis:
        one, database = wide.copy(entered, "one worker"), postgres.new_database()
        (one / ".env").write_text(
            f"AFTERCAST_POSTGRES_PASSWORD='{POSTGRES_PASSWORD}'\n"
            f"AFTERCAST_REDIS_PASSWORD='{REDIS_PASSWORD}'\n"
        )
        places = ("--postgres", database, "--redis", redis)
        wide.command(one, BACKFILLED, "cluster", "move", *places, "--yes")
        postgres.ask("VACUUM ANALYZE", database)
        two, name = wide.copy(one, "two workers"), database.rpartition("/")[2]
        postgres.ask(f"CREATE DATABASE {name}_two TEMPLATE {name}")
        settings = two / SETTINGS_FILE
        settings.write_text(settings.read_text().replace(database, f"{database}_two"))

        theirs, ours = _backfill(wide, one, 1), _backfill(wide, two, 2)
        for home in (one, two):
            assert_green(home, entered)
        assert_same(one, two)
    for home in (one, two):
        shutil.rmtree(home)
    what = "The tenfold backfill on two workers, with one core each"
    return Row(what, "one such worker", ours, theirs, faster=1.5)


def _backfill(desk: Desk, folder: Path, count: int) -> Cost:
    """Time the first run, and check that the workers did all of it, and each of them some."""
    with ExitStack() as running:
        cores = sorted(os.sched_getaffinity(0))
        pids = {running.enter_context(_worker(folder, cores[number])) for number in range(count)}
        cost = desk.command(folder, BACKFILLED, "run")
    with homes.opened(folder, BACKFILLED) as home, open_instance(home) as instance:
        done_by = {
            entry.get_dagster_event().pid
            for run_id in instance.get_run_ids()
            for entry in instance.all_logs(run_id, dg.DagsterEventType.STEP_SUCCESS)
        }
    assert_equal(done_by, pids, "the processes that did the steps")
    return cost


@contextmanager
def _worker(folder: Path, core: int) -> Iterator[int]:
    log = folder.with_name(f"{folder.name} {core}.log")
    words = ["taskset", "-c", str(core), AFTERCAST, "--home", str(folder), "--offline"]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*words, "cluster", "worker"], stdout=output, stderr=output, env=environment()
        )
    try:
        wait_for(lambda: "ready" in log.read_text() or process.poll(), "a worker")
        if process.poll():
            raise RuntimeError(log.read_text())
        yield process.pid
    finally:
        process.terminate()
        process.wait()
