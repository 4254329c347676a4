"""Each kind of damage is named, with its fix, and what can be rebuilt is."""

import pytest

from aftercast.breakers.evaluation import recompute
from aftercast.breakers.grader import BreakersGrader
from aftercast.engine.commit import commit
from aftercast.engine.stages import Update
from aftercast.integrity import checks
from aftercast.integrity.archive import check_archive
from aftercast.registry import STAGES
from pipelines.runner import run_outstanding
from tests.integrity.homes import contents, execute, file_of, findings, flip_a_bit, tables

TABLES = {stage.name: stage.table for stage in STAGES}
# A column of each result, and a wrong value for it.
WRONG = {
    "counterfactuals": ("end_move_pct", 1.5),
    "hypothesis_events": ("entry_price", 1.5),
    "hypothesis_verdicts": ("confirmed", 99),
    "holding_metrics": ("close", 1.5),
    "breaker_evaluations": ("streak", 99),
    "attribution_segments": ("sectors_bps", 1.5),
}


def test_a_sound_home_passes_whenever_it_is_checked_and_is_left_as_it_was(lived, monkeypatch):
    monkeypatch.setattr(checks, "CUT_OFF_DAYS", 3)
    before = contents(lived.home)
    lived.offline = True
    assert lived("verify", now="2031-01-01").stdout.startswith("No damage")
    assert contents(lived.home) == before


def test_a_new_home_passes(cli):
    assert findings(cli, code=0) == []


def test_damaged_results_are_named_never_read_and_rebuilt(lived, sound):
    damaged = [file_of(lived, table) for table in ("due_skips", *WRONG)]
    for path, damage in zip(damaged, [flip_a_bit, lambda path: path.unlink()] * 4, strict=False):
        damage(path)
    found = findings(lived, code=1)
    assert {lived.home / "warehouse" / each["subject"] for each in found} == set(damaged)
    assert {each["fix"] for each in found} == {"aftercast verify --repair"}
    for command in ("counterfactuals", "hypothesis status", "breaker list"):
        refusal = lived(*command.split(), code=1)
        assert (refusal.stdout, "verify --repair" in refusal.stderr) == ("", True)

    alerts = lived.json("alerts")
    assert "Repaired 7 faults." in lived("verify", "--repair").stderr
    assert (tables(lived), lived.json("alerts")) == (sound, alerts)


def test_wrong_results_with_good_checksums_are_found_and_rebuilt(lived, sound):
    home = lived.open()
    for name, (column, value) in WRONG.items():
        row = home.warehouse.read(TABLES[name]).head(1)
        commit(home, TABLES[name], Update(row.assign(**{column: value})))
        # Damage leaves no note of itself, as a commit does.
        execute(lived, f"DELETE FROM changes WHERE topic = '{name}'")
    execute(lived, "DELETE FROM unscored_skips WHERE skip_id = 'SIMUP-2025-03-03'")
    found = {each["part"]: each for each in findings(lived, code=1)}
    assert found.keys() == {*WRONG, "ledger"}
    for name, (column, _) in WRONG.items():
        assert (found[name]["kind"], found[name]["detail"].split()[0]) == ("damage", column)
    assert findings(lived, "--repair", code=0) == []
    assert tables(lived) == sound


def test_damaged_prices_are_fetched_again_and_imported_ones_are_said_to_be_gone(lived, sound):
    bars = [file_of(lived, table) for table in ("price_bars", "crypto_bars")]
    for path in bars:
        flip_a_bit(path)
    assert all("backup" in each["fix"] for each in findings(lived, code=1))
    lost = [each for each in findings(lived, "--repair", code=1) if each["kind"] == "damage"]
    assert [each["detail"].endswith("imported ones are gone") for each in lost] == [True, True]
    assert all(path.with_suffix(".damaged").exists() for path in bars)
    now = tables(lived)
    changed = [
        row for name in sound.keys() - {"price_bars"} for row in sound[name] if row not in now[name]
    ]
    assert {row["ticker"] for row in changed} == {"SIMFILE"}
    assert "scored" not in {row.get("status") for row in changed}


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda file: file.unlink(), "missing or empty"),
        (lambda file: file.write_bytes(b""), "missing or empty"),
        (lambda file: file.write_bytes(b"garbage" * 1000), "not a database"),
        (lambda file: file.write_bytes(file.read_bytes()[:100_000]), "malformed"),
        ("DROP TABLE skip_voids", "skip_voids is gone"),
        ("DELETE FROM store_format", "format version"),
        ("DELETE FROM skips WHERE ticker = 'SIMDOWN'", "skip_results refer to rows that are gone"),
        ("UPDATE skip_evidence SET bars = x'00'", "bars kept with"),
    ],
)
def test_a_damaged_ledger_calls_for_a_backup_and_nothing_is_swept(lived, damage, words):
    execute(lived, damage) if isinstance(damage, str) else damage(lived.home / "ledger.sqlite")
    files = contents(lived.home / "warehouse")
    (found,) = findings(lived, "--repair", code=1)
    assert (found["part"], words in found["detail"]) == ("ledger", True)
    assert found["fix"] == "aftercast --home NEW_FOLDER restore BACKUP"
    assert contents(lived.home / "warehouse") == files


@pytest.mark.parametrize("content", [b"", b"garbage" * 1000], ids=["empty", "garbage"])
def test_other_commands_say_to_restore_into_a_new_home(lived, content):
    (lived.home / "ledger.sqlite").write_bytes(content)
    for command in ("run", "skip list"):
        assert "--home NEW_FOLDER restore" in lived(*command.split(), code=1).stderr


def edit(old, new):
    return lambda path: path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("file", "damage", "words"),
    [
        ("house-view/audit.jsonl", edit("save", "seen"), "audit.jsonl, line 2"),
        ("house-view/view.yaml", edit("energy: -1", "energy: 2"), "view_hash does not match"),
        ("house-view/.archive/*/view.yaml", lambda path: path.unlink(), "Version v1"),
        ("reasoning-chains/2025-01/*-29-001.yaml", edit(":", "["), "2025-01-29-001.yaml"),
        ("reports/*/report.md", edit("+", "-"), "report.md does not match"),
    ],
)
def test_damage_to_views_chains_reports_and_their_log_is_named(lived, file, damage, words):
    damage(next(lived.home.glob(file)))
    (problem,) = check_archive(lived.open())
    assert words in problem


def test_the_text_names_the_damage_and_the_fix(lived):
    file_of(lived, "due_skips").unlink()
    edit("+", "-")(next(lived.home.glob("reports/*/report.md")))
    heading, file, report = lived("verify", code=1).stdout.splitlines()
    assert heading == "Damaged (2):"
    assert file.endswith(".parquet: is missing. Fix: aftercast verify --repair")
    assert report.endswith("Fix: copy it back from a backup, which is a zip file")


def test_a_write_in_the_middle_of_a_check_is_not_taken_for_damage(lived, monkeypatch):
    compute, pending = recompute.compute_metrics, [["--fair-value", "70", "--date", "2025-02-03"]]

    def with_a_write(*arguments):
        if pending:
            lived("thesis", "set", "SIMDOWN", *pending.pop())
            run_outstanding(lived.open(), only=["holding_metrics"])
        return compute(*arguments)

    monkeypatch.setattr(recompute, "compute_metrics", with_a_write)
    monkeypatch.setattr(checks, "GRADERS", [BreakersGrader()])
    found = checks.verify(lived.open())
    assert (pending, [each for each in found if each.kind == "damage"]) == ([], [])
