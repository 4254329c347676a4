import logging
import re
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import dagster as dg
import pytest
import sqlalchemy as sa
from dagster._core.storage.event_log import (
    ConsolidatedSqliteEventLogStorage,
    SqlEventLogStorage,
    SqliteEventLogStorage,
)
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage

from aftercast.home import Home
from pipelines.instance import open_instance
from resources.dagster_instance.event_log import FastEventLog
from resources.dagster_instance.instance import STOCK_VARIABLE
from resources.dagster_instance.local_storage import internals_are_known, storage_folder
from resources.dagster_instance.tables import EVENTS_FILE, TABLES_BY_FILE
from tests.scale.runs import bars, colours, days, grades, run

# Run ids, data versions, times, durations, process ids and the ids of rows.
VARYING = re.compile(
    r"[0-9a-f-]{36,64}|\d+\.\d+(e-\d+)?m?s?|\d+m?s\b|pid\W+\d+|(pointer/bars|storage_id)\W+\d+"
    r"|log_key\W+\w+"
)


def stored(instance, run_id):
    """What Dagster can be asked about a run."""
    events = [dg.serialize_value(entry) for entry in instance.all_logs(run_id)]
    return instance.get_run_by_id(run_id).status, [VARYING.sub("", event) for event in events]


def indexed(instance, asset):
    """What Dagster can be asked about an asset, with each tag's link to its event checked."""
    records = instance.fetch_materializations(asset.key, 5000, ascending=True).records
    for record in (records[0], records[len(records) // 2], records[-1]):
        (tags,) = instance.get_event_tags_for_asset(asset.key, filter_event_id=record.storage_id)
        assert tags.items() <= record.asset_materialization.tags.items()
    (entry,) = (record.asset_entry for record in instance.get_asset_records([asset.key]))
    assert entry.last_materialization_storage_id == records[-1].storage_id
    checks = instance.event_log_storage.get_asset_check_execution_history(
        dg.AssetCheckKey(asset.key, "schema"), 5000
    )
    return (
        [record.partition_key for record in records],
        [sorted(tags) for tags in instance.get_event_tags_for_asset(asset.key)],
        colours(instance, asset),
        [check.status.name for check in checks],
    )


def start(home, *arguments):
    command = [sys.executable, "-m", "tests.scale.runs", str(home.path), *map(str, arguments)]
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]
    )
    with process.stdout:
        assert process.stdout.readline() == b"ready\n"
    return process


def test_it_stores_what_the_stock_log_stores(tmp_path, monkeypatch):
    monkeypatch.setattr("resources.dagster_instance.instance.BATCH_SIZE", 4)
    seen = {}
    for stock in "01":
        monkeypatch.setenv(STOCK_VARIABLE, stock)
        with open_instance(Home.open(tmp_path / stock)) as instance:
            runs = [run(instance, 0, 8), run(instance, 7, 11, fails=True), run(instance, 11, 11)]
            seen[type(instance.event_log_storage)] = (
                [stored(instance, run_id) for run_id in runs],
                [indexed(instance, asset) for asset in (bars, grades)],
            )
    assert seen[FastEventLog] == seen[SqliteEventLogStorage]
    of_bars, of_grades = seen[FastEventLog][1]
    assert of_bars[2:] == ((days(0, 11), []), ["SUCCEEDED"] * 3)
    assert of_grades[2] == (days(0, 8) + days(11, 11), days(7, 10))


def test_a_longer_range_takes_no_more_transactions(home):
    with open_instance(home) as instance:
        run(instance, 0, 1)
        commits, counts = [], []
        sa.event.listen(instance.event_log_storage._engine, "commit", commits.append)
        for last in (120, 400):
            commits.clear()
            run(instance, 0, last)
            counts.append(len(commits))
    assert counts[0] == counts[1] < 100


def test_runs_at_once_on_a_new_home_lose_nothing(home):
    processes = [start(home, 0, 299), start(home, 200, 499)]
    for process in processes:
        process.stdin.close()
    assert [process.wait(300) for process in processes] == [0, 0]
    with open_instance(home) as instance:
        for asset in (bars, grades):
            partitions, tags, (green, red), _ = indexed(instance, asset)
            assert sorted(partitions) == sorted(days(0, 299) + days(200, 499))
            assert (len(tags), green, red) == (600, days(0, 499), [])


def test_a_kill_inside_a_batch_leaves_whole_batches(home):
    process = start(home, 0, 1099, "dies")
    process.stdin.close()
    assert process.wait(300) == -signal.SIGKILL
    with closing(sqlite3.connect(storage_folder(home.path / "dagster") / EVENTS_FILE)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with open_instance(home) as instance:
        partitions, tags, *_ = indexed(instance, bars)
        assert (partitions, len(tags)) == (days(0, 999), 1000)
        run(instance, 1000, 1099)
        assert colours(instance, bars) == (days(0, 1099), [])


@pytest.mark.parametrize("change", ["a method has changed", "a module has gone"])
def test_the_stock_log_takes_over_when_dagster_differs(home, monkeypatch, caplog, change):
    with open_instance(home) as instance:
        run(instance, 0, 2)
    if change == "a module has gone":
        monkeypatch.setitem(sys.modules, "resources.dagster_instance.event_log", None)
    else:
        original = SqlEventLogStorage._event_to_row
        monkeypatch.setattr(SqlEventLogStorage, "_event_to_row", lambda s, e: original(s, e))
    internals_are_known.cache_clear()
    try:
        with open_instance(home) as instance:
            assert type(instance.event_log_storage) is ConsolidatedSqliteEventLogStorage
            run(instance, 3, 4)
            assert colours(instance, grades) == (days(0, 4), [])
    finally:
        internals_are_known.cache_clear()
    assert "slower event log" in caplog.text


def test_new_databases_are_those_that_dagster_makes(home, tmp_path):
    def described(file):
        with closing(sqlite3.connect(file)) as db:
            queries = (
                "SELECT sql FROM sqlite_master ORDER BY name",
                "SELECT name FROM secondary_indexes WHERE migration_completed ORDER BY name",
                "PRAGMA journal_mode",
            )
            # Dagster's event log never commits its own revision.
            queries += () if file.name == EVENTS_FILE else ("SELECT * FROM alembic_version",)
            return [db.execute(query).fetchall() for query in queries]

    open_instance(home).dispose()
    SqliteRunStorage.from_local(str(tmp_path))
    SqliteScheduleStorage.from_local(str(tmp_path))
    ConsolidatedSqliteEventLogStorage(str(tmp_path))
    for name in TABLES_BY_FILE:
        assert described(storage_folder(home.path / "dagster") / name) == described(tmp_path / name)


def test_the_ui_hears_of_new_events(home):
    with open_instance(home) as watching, open_instance(home) as running:
        run_id, heard = run(running, 0, 0), Event()
        cursor = watching.get_records_for_run(run_id).cursor
        watching.watch_event_logs(run_id, cursor, lambda *_: heard.set())
        running.report_engine_event("More.", running.get_run_by_id(run_id))
        assert heard.wait(60)


def test_a_run_does_not_wait_for_another_threads_logging(home):
    handler = logging.StreamHandler()
    with open_instance(home) as instance, ThreadPoolExecutor(1) as other, handler.lock:
        assert other.submit(run, instance, 0, 0).result(120)
