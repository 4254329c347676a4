"""A home that has moved to the servers, and its workers, each a process of the real command."""

import os
import subprocess
import sys
from contextlib import closing

import dagster as dg

from pipelines.instance import open_instance
from tests.integrity.world import results
from tests.waiting import wait_for


def graded(cli):
    """Every public table, and the alerts."""
    with closing(cli.open()) as home:
        tables = results(home)
    alerts = [(alert["kind"], alert["text"]) for alert in cli.json("alerts")]
    return tables | {"alerts": sorted(alerts)}


def green(cli):
    with closing(cli.open()) as home, open_instance(home) as instance:
        keys = instance.all_asset_keys()
        return {key.path[0]: instance.get_materialized_partitions(key) for key in keys}


class Desk:
    def __init__(self, cli, postgres, redis_url):
        self.cli, self.database = cli, postgres.new_database()
        self.shared = cli.home.with_name("shared")
        self.processes = {}
        places = ("--postgres", self.database, "--redis", redis_url)
        cli("cluster", "move", *places, "--shared-folder", self.shared, "--yes")

    def start(self, *words, prelude=""):
        """The command in a process of its own. Returns it and the file that it prints to."""
        log = self.shared.with_name(f"{len(self.processes)}.log")
        with log.open("w") as output:
            program = f"{prelude}\nfrom aftercast_cli.main import main\nmain()"
            command = [sys.executable, "-c", program, "--home", self.shared, *words]
            process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ)
        self.processes[process.pid] = process, log
        return process, log

    def start_workers(self, count, *options, prelude=""):
        started = [self.start(*options, "cluster", "worker", prelude=prelude) for _ in range(count)]
        for process, log in started:
            wait_for(lambda p=process, f=log: "ready" in f.read_text() or p.poll(), "a worker")
            assert process.poll() is None, log.read_text()

    def working_on(self):
        """The process id of each busy worker, by its asset."""
        rows = self.cli.json("cluster", "status")
        return {row["asset"]: int(row["worker"].split(":")[1]) for row in rows if row["asset"]}

    def finished_by(self):
        """For each asset, the process in which its steps succeeded, as Dagster has it."""
        with closing(self.cli.open()) as home, open_instance(home) as instance:
            logs = [
                entry
                for run_id in instance.get_run_ids()[::-1]
                for entry in instance.all_logs(run_id, dg.DagsterEventType.STEP_SUCCESS)
            ]
        return {entry.step_key: entry.dagster_event.pid for entry in logs}

    def printed(self):
        return "".join(log.read_text() for _, log in self.processes.values())

    def close(self):
        """A worker leaves Redis when it is asked to stop, and needs no more asking."""
        for process, _ in self.processes.values():
            process.terminate()
        for process, _ in self.processes.values():
            try:
                process.wait(120)
            finally:
                process.kill()
