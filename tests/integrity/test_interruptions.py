"""Faults of the kinds that the drills look for, each at the exact moment that brings it out."""

from unittest import mock

from aftercast.attribution.archive.audit import OpenLog, read_audit_log
from aftercast.engine.commit import run_stage
from aftercast.engine.stages import Update
from aftercast.registry import STAGES
from pipelines import planner


def test_a_record_that_was_cut_off_from_its_audit_row_gets_it_when_repeated(cli):
    cli.now = "2025-02-07"
    for words in (("view", "add", "view-1.yaml"), ("view", "record", "portfolios-1.csv")):
        with mock.patch.object(OpenLog, "append", side_effect=OSError(28, "No space left")):
            cli(*words, code=1)
        cli(*words)
        cli(*words)
    rows = read_audit_log(cli.home / "house-view" / "audit.jsonl")
    assert [(row["version_id"], row.get("run_id")) for row in rows] == [
        ("v1", None),
        ("v1", "2025-01-15-001"),
        ("v1", "2025-01-29-001"),
    ]


def test_days_before_the_first_partition_do_not_stay_outstanding(cli):
    cli.configure("[partitions]\ndaily_start = 2025-03-01")
    cli("skip", "import", "skips-1.csv", now="2025-02-07")
    for now in ("2025-02-07T23:00Z", "2025-03-07T23:00Z"):
        home = cli.open(now)
        (plan,) = planner.outstanding(home)
        for stage in (stage for stage in STAGES if stage.name in plan.assets):
            nothing = Update(stage.table.empty())
            run_stage(home, stage, plan.start, plan.end, lambda work, update=nothing: update)
        assert planner.outstanding(home) == []


def test_a_damaged_run_history_is_explained(lived):
    for file in lived.home.glob("dagster/history/*"):
        file.write_bytes(b"garbage" * 1000)
    refusal = lived("run", now="2025-03-08T07:00Z", code=1).stderr
    assert f"It holds no records: delete {lived.home / 'dagster'}" in refusal
