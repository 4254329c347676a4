import dagster as dg
import pytest
import sqlalchemy as sa

from pipelines.instance import open_instance
from resources.dagster_instance import pruning
from resources.dagster_instance.local_storage import storage_folder
from tests.scale.runs import CHART, bars, colours, days, grades, run


@pytest.fixture(autouse=True)
def _keep_few(monkeypatch):
    monkeypatch.setattr(pruning, "KEPT_RUNS", 2)
    monkeypatch.setattr(pruning, "SLACK", 2)


def results(instance):
    return instance.fetch_materializations(bars.key, 1000, ascending=True).records


def test_the_files_stop_growing_and_partitions_stay_green(home):
    sizes = []
    for first in (0, 8):
        with open_instance(home) as instance:
            # Each run also does the day before again, as a run before the close leads to.
            runs = [run(instance, day, day + 1) for day in range(first, first + 8)]
        sizes.append(sum(f.stat().st_size for f in storage_folder(home.path / "dagster").iterdir()))
    # Eight more runs, each with a chart, left less than one chart behind.
    assert sizes[1] - sizes[0] < len(CHART)
    with open_instance(home) as instance:
        assert instance.get_run_ids() == runs[:-3:-1]
        assert colours(instance, bars) == colours(instance, grades) == (days(0, 16), [])
        old = [record for record in results(instance) if record.run_id not in runs]
        assert [record.partition_key for record in old] == days(0, 13)
        assert {tuple(record.asset_materialization.metadata) for record in old} == {("rows",)}
        assert results(instance)[-1].asset_materialization.metadata["chart"].value == CHART
        assert len(instance.get_event_tags_for_asset(bars.key)) == len(results(instance))
        with instance.run_storage.connect() as conn:
            assert conn.scalar(sa.text("SELECT count(*) FROM snapshots")) == 2
        key = dg.AssetCheckKey(bars.key, "schema")
        assert len(instance.event_log_storage.get_asset_check_execution_history(key, 99)) == 2


def test_backfilling_again_leaves_one_event_for_each_old_partition(home):
    with open_instance(home) as instance:
        for last in (30, 30, 30, 30, 0, 0):
            run(instance, 0, last)
        kept = [record.partition_key for record in results(instance) if not record.run_id]
        assert kept == days(1, 30)


def test_pruning_that_is_cut_short_fails_no_run_and_is_finished_later(home, monkeypatch, caplog):
    def fail(*_):
        raise sa.exc.OperationalError("DELETE", None, OSError("disk I/O error"))

    with open_instance(home) as instance:
        with monkeypatch.context() as patch:
            patch.setattr(instance.run_storage, "delete_run", fail)
            for day in range(4):
                run(instance, day, day)
        assert "not pruned: (builtins.OSError) disk I/O error" in caplog.text
        run(instance, 4, 4)
        assert instance.get_runs_count() == 2
        assert colours(instance, grades) == (days(0, 4), [])


def test_only_the_latest_event_without_a_partition_stays(home):
    with open_instance(home) as instance:
        for day in range(4):
            instance.report_runless_asset_event(
                dg.AssetMaterialization(bars.key, None, {"day": day})
            )
            run(instance, day, day)
        [kept] = [each for each in results(instance) if each.partition_key is None]
        assert kept.asset_materialization.metadata["day"].value == 3
