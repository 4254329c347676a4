import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from urllib.parse import quote

import dagster as dg
import pytest
import sqlalchemy as sa

from aftercast.registry import GRADERS
from pipelines.instance import open_instance
from pipelines.runner import run_backfill, run_outstanding
from tests.cluster.desk import Desk, graded, green
from tests.cluster.servers import POSTGRES_PASSWORD, REDIS_PASSWORD
from tests.integrity.world import LATE, results
from tests.waiting import wait_for

pytestmark = pytest.mark.cluster

FIRST, LAST = date(2023, 1, 1), date.fromisoformat(LATE[:10])
BACKFILL = ("backfill", "--from", str(FIRST), "--to", str(LAST))
WAITING = "SELECT count(*) FROM pg_locks WHERE NOT granted AND locktype = '{}'"


@pytest.fixture(scope="module")
def on_one_machine(copy_home):
    cli = copy_home()
    cli(*BACKFILL)
    tables = graded(cli)
    assert all(any(tables[view.table.name] for view in grader.views()) for grader in GRADERS)
    return tables, green(cli)


@pytest.fixture
def desk(copy_home, postgres, redis_url):
    with closing(Desk(copy_home(), postgres, redis_url)) as desk:
        yield desk


@pytest.fixture
def aside():
    """Calls a function of a home on another thread, which a test that fails does not wait for."""

    def call(cli, function, *arguments):
        with closing(cli.open()) as home:
            return function(home, *arguments)

    pool = ThreadPoolExecutor()
    yield lambda *arguments: pool.submit(call, *arguments)
    pool.shutdown(wait=False)


def block_commits_of_metrics(conn):
    """Their step gets as far as its commit, with its files written, and waits there."""
    conn.execute(sa.text("LOCK TABLE aftercast.waiting_metrics IN EXCLUSIVE MODE"))


def is_blocked(postgres):
    return postgres.ask(WAITING.format("relation")) != [(0,)]


def test_a_backfill_spreads_over_two_workers(desk, postgres, aside, on_one_machine):
    desk.start_workers(2)
    with closing(desk.cli.open()) as home, home.ledger.write():
        report = aside(desk.cli, run_backfill, FIRST, LAST)
        # With commits held up, both workers are found inside a step, each of a different table.
        wait_for(lambda: postgres.ask(WAITING.format("advisory")) == [(2,)], "two steps at once")
        wait_for(lambda: set(desk.working_on().values()) == set(desk.processes), "both workers")
    assert report.result(240).failures == []
    assert any("Scored" in line for line in report.result().summaries)
    assert set(desk.finished_by().values()) == set(desk.processes)
    desk.cli("run")
    assert (graded(desk.cli), green(desk.cli)) == on_one_machine

    # Everything that the UI could show, or a log could hold.
    with closing(desk.cli.open()) as home, open_instance(home) as instance:
        shown = [instance.info_str(), dg.serialize_value(instance.get_ref()), desk.printed()]
        shown += map(dg.serialize_value, instance.get_runs())
        shown += [str(instance.get_job_snapshot(r.job_snapshot_id)) for r in instance.get_runs()]
    shown += map(str, postgres.ask("SELECT event FROM aftercast_dagster.event_logs", desk.database))
    for password in (POSTGRES_PASSWORD, REDIS_PASSWORD):
        assert not any(password in text or quote(password, safe="") in text for text in shown)

    desk.close()
    assert [process.returncode for process, _ in desk.processes.values()] == [0, 0]
    assert desk.cli.json("cluster", "status") == []


def test_a_worker_killed_in_a_commit_changes_no_result(desk, postgres, aside, on_one_machine):
    desk.start_workers(2)
    with postgres.connect(desk.database) as conn:
        block_commits_of_metrics(conn)
        report = aside(desk.cli, run_backfill, FIRST, LAST)
        wait_for(lambda: is_blocked(postgres), "the commit")
        victim = desk.working_on()["holding_metrics"]
        os.kill(victim, signal.SIGKILL)
        desk.processes[victim][0].wait()
    assert report.result(240).failures == []
    assert any(f"{victim} died while" in line for line in report.result().warnings)
    assert {desk.finished_by()["holding_metrics"]} == desk.processes.keys() - {victim}
    desk.cli("run")
    assert (graded(desk.cli), green(desk.cli)) == on_one_machine
    desk.cli("verify")


def test_a_worker_killed_while_assisting_loses_no_gains(desk, postgres, aside, on_one_machine):
    kept = "SELECT count(*) FROM aftercast.skip_gains"
    postgres.ask("DELETE FROM aftercast.skip_gains", desk.database)
    desk.start_workers(2)
    with postgres.connect(desk.database) as conn, closing(desk.cli.open()) as home:
        conn.execute(sa.text("LOCK TABLE aftercast.skip_gains IN EXCLUSIVE MODE"))
        # The step itself waits for this lock, so it is the other worker that takes the part.
        with home.lock("report"):
            report = aside(desk.cli, run_backfill, FIRST, LAST)
            wait_for(lambda: is_blocked(postgres), "the part's commit")
            victim = desk.working_on()["report (assisting)"]
        os.kill(victim, signal.SIGKILL)
        desk.processes[victim][0].wait()
        assert postgres.ask(kept, desk.database) == [(0,)]
    assert report.result(240).failures == []
    owed = "SELECT count(excess_move_pct) FROM aftercast.skip_results"
    assert postgres.ask(kept, desk.database) == postgres.ask(owed, desk.database) != [(0,)]
    desk.cli("run")
    assert graded(desk.cli) == on_one_machine[0]


def test_an_idle_worker_is_asked_to_score_parts(desk, postgres, aside, on_one_machine):
    a_part_each = "from aftercast.windows import grading; grading.INSTRUMENTS_AT_ONCE = 1"
    desk.start_workers(2, prelude=a_part_each)
    with postgres.connect(desk.database) as conn:
        conn.execute(sa.text("LOCK TABLE aftercast.skip_evidence IN EXCLUSIVE MODE"))
        report = aside(desk.cli, run_outstanding, ["due_skips", "price_bars", "counterfactuals"])
        wait_for(lambda: "counterfactuals (assisting)" in desk.working_on(), "the other worker")
    assert report.result(240).failures == []
    with closing(desk.cli.open()) as home:
        assert results(home)["counterfactuals"] == on_one_machine[0]["counterfactuals"]


def test_a_step_that_kills_its_workers_fails_and_is_owed(desk, postgres, aside, monkeypatch):
    monkeypatch.setattr("pipelines.cluster.executor.MOST_DEATHS", 1)
    desk.start_workers(1)
    with postgres.connect(desk.database) as conn:
        block_commits_of_metrics(conn)
        report = aside(desk.cli, run_outstanding, ["holding_metrics", "breaker_evaluations"])
        wait_for(lambda: is_blocked(postgres), "the commit")
        ((process, _),) = desk.processes.values()
        process.kill()
        process.wait()
    (failure,) = report.result(240).failures
    assert failure.startswith("holding_metrics failed: Its workers died")
    assert desk.cli.json("status")["outstanding"]


def test_a_worker_that_would_compute_otherwise_declines(desk, aside):
    desk.start_workers(1, "--offline")
    report = aside(desk.cli, run_outstanding, ["price_bars"]).result(240)
    assert report.failures == []
    assert any("other settings. This machine does the work" in line for line in report.warnings)
    assert desk.finished_by()["price_bars"] == os.getpid()


def test_an_interrupted_run_leaves_no_work_behind(desk):
    """The worker is busy elsewhere until the run has gone, and then drops its order."""
    from pipelines.cluster.broker import Broker

    with closing(desk.cli.open()) as home, closing(Broker(home)) as broker:
        run, log = desk.start("--now", LATE, "run")
        wait_for(lambda: broker.announce("busy:1", "") or broker.queued() >= 3, "its orders")
        run.send_signal(signal.SIGINT)
        assert run.wait(240) != 0
        assert "Traceback" not in log.read_text()
        desk.start_workers(1)
        wait_for(lambda: not broker.queued(), "the worker to take them")
        desk.close()
        with open_instance(home) as instance:
            assert {run.status.name for run in instance.get_runs(limit=2)} == {"CANCELED"}
    assert "Began" not in desk.printed()


def test_without_workers_or_redis_this_machine_does_the_work(desk, monkeypatch, on_one_machine):
    with closing(desk.cli.open()) as home:
        assert "No worker answers" in run_outstanding(home, ["due_skips"]).warnings[0]
    monkeypatch.setenv("AFTERCAST_REDIS_PASSWORD", "wrong")
    assert desk.cli(*BACKFILL).stderr.count("set AFTERCAST_REDIS_PASSWORD") == 1
    assert graded(desk.cli) == on_one_machine[0]
    assert "set AFTERCAST_REDIS_PASSWORD" in desk.cli("cluster", "worker", code=1).stderr
