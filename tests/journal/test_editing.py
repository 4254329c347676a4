"""`skip edit` and `skip import --update`."""

import csv
import io
from contextlib import closing

import pytest

from aftercast.skips.schemas import COUNTERFACTUALS, DUE_SKIPS
from tests.made_up import store

UP = "UP-2024-02-01"
LABELS = ("skip_reason", "setup_type", "setup_grade")
MESSY = (
    "Symbol,Open Date,Entry,Why,Setups,Stop,Mood",
    "UP,2024-02-01,100,Too extended.,Breakout,95,calm",
    "UP,2024-02-01,100,too extended,swing,90,",
    "up,2/2/2024,100,too-extended,swing,95,",
    "$UP,2024-02-01,100,too extendd,gap,,tired",
    "DOWN,2024-02-01,100,,pullbak,,",
)
TIDY = (
    "Symbol,Open Date,Entry,Why,Setups,Stop,Mood,Tags",
    "DOWN,2024-02-01,100,weak,pullback,,,",
    "UP,2024-02-01,100,late,breakout,95,,a; b",
    "UP,2024-02-01,100,late,swing,90,,",
    "UP,2024-02-01,100,late,gap up,,tired,",
    "UP,2024-02-02,100,late,swing,95,,",
)


def grades(rows):
    return {id: {k: v for k, v in row.items() if k not in LABELS} for id, row in rows.items()}


def test_a_tidied_sheet_changes_no_id_grade_or_alert(cli, grade, sheet):
    cli("skip", "import", sheet(*MESSY), "--month-first")
    before, alerts = grade(), cli.json("alerts")
    assert len(before) == 5
    assert before["DOWN-2024-02-01"]["skip_reason"] == "not given"

    assert (
        "0 added, 0 already known, 5 rejected" in cli("skip", "import", sheet(*TIDY), code=1).stdout
    )
    assert "5 updated" in cli("skip", "import", sheet(*TIDY), "--update", "--dry-run").stdout
    assert cli.json("skip", "history") == []
    assert "0 added, 5 updated" in cli("skip", "import", sheet(*TIDY), "--update").stdout
    at_once = {row["skip_id"]: row for row in cli.json("counterfactuals")}
    after = grade()
    assert after == at_once
    assert grades(after) == grades(before)
    assert {row["skip_reason"] for row in after.values()} == {"late", "weak"}
    assert after[f"{UP}-3"]["setup_type"] == "gap up"
    assert cli.json("alerts") == alerts
    assert cli.json("verify") == []
    for again in ((), ("--update",)):
        assert "5 already known" in cli("skip", "import", sheet(*TIDY), *again).stdout
    first = cli.json("skip", "list")[1]
    assert (first["skip_id"], first["tags"], first["mood"]) == (UP, ["a", "b"], None)


def test_a_listing_is_matched_by_id(cli, add, sheet):
    add("UP", "--tag", "gap", "--field", "My Mood=calm", "--stop", 95)
    add("DOWN", price="close")
    rows = list(csv.reader(io.StringIO(cli("skip", "list", "--format", "csv").stdout)))

    def update(code=0):
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return cli("skip", "import", sheet(text.getvalue()), "--update", code=code).output

    assert "0 updated, 2 already known" in update()
    rows[2][rows[0].index("date")] = "2024-02-02"
    rows[1][rows[0].index("ticker")] = "SPY"
    said = update(code=1)
    assert f"{UP}: date 2024-02-01 → 2024-02-02" in said
    assert "a ticker cannot be edited" in said


def test_a_row_that_could_be_either_of_two_skips_is_refused(cli, add, sheet):
    for setup in ("a", "b"):
        add("UP", "--setup-type", setup)
    file = sheet("ticker,date,price,reason,setup", "UP,2024-02-01,100,chased,c")
    assert "give its id" in cli("skip", "import", file, "--update", code=1).output


@pytest.mark.parametrize(
    ("change", "status", "move"),
    [
        (("--price", 101), "scored", 23.762376),
        (("--window", "2m"), "scored", 8),
        (("--window", "1y"), "open", None),
        (("--date", "2024-01-10"), "scored", -6),
    ],
)
def test_a_correction_is_graded_again_and_stored_once(cli, add, grade, change, status, move):
    add("UP", "--stop", 95)
    grade()
    assert "grades it again" in cli("skip", "edit", "UP", *change, "--why", "typo").stdout
    assert cli.json("counterfactuals")[0]["end_move_pct"] is None
    row = grade()[UP]
    assert (row["status"], row["end_move_pct"]) == (status, move)
    with closing(cli.open()) as home:
        stored = [len(home.warehouse.read(table)) for table in (COUNTERFACTUALS, DUE_SKIPS)]
    assert stored == [1, status == "scored"]
    told = cli("explain", UP).stdout
    assert "after its result was known" in told
    assert "it had been missed_extreme_winner, +25.0000%" in " ".join(told.split())
    assert cli.json("verify") == []
    assert [alert["kind"] for alert in cli.json("alerts")].count("counterfactual") == 1


def test_an_id_stays_taken_after_its_skip_moves(cli, add):
    add()
    cli("skip", "edit", UP, "--date", "2024-02-02")
    assert f"Logged {UP}-2." in add()
    assert "already has that date" in cli("skip", "edit", UP, "--date", "2024-02-01", code=1).stderr


def test_a_new_plan_is_followed_on_the_kept_bars(cli, add, grade):
    add("UP", "--stop", 95)
    grade()
    with closing(cli.open()) as home:
        store(home, "UP", replace=True, steps={"2024-02-06": 80})
    cli("skip", "edit", UP, "--stop", 90)
    assert cli.json("counterfactuals")[0]["plan_result"] is None
    row = grade()[UP]
    assert (row["end_move_pct"], row["plan_result"], row["plan_r"]) == (25, "expired", 2.5)
    assert "1 skip had its plan written or changed" in cli("skip", "scorecard").stdout
    assert "must be below" in cli("skip", "edit", UP, "--stop", 101, code=1).stderr
    cli("skip", "edit", UP, "--stop", "")
    assert grade()[UP]["plan_result"] is None
    history = [(e["old_value"], e["new_value"]) for e in cli.json("sql", "from skip_edits")]
    assert history == [("95", "90"), ("90", None)]


def test_a_corrected_price_needs_its_own_confirmation(cli, add, grade):
    add(price=110)
    cli("skip", "confirm", UP)
    assert not grade()[UP]["price_doubtful"]
    cli("skip", "edit", UP, "--price", 111)
    assert grade()[UP]["price_doubtful"]


@pytest.mark.parametrize("regroup", ["edit", "merge"])
def test_a_weeks_pattern_is_not_told_again_under_a_new_name(cli, add, grade, regroup):
    for setup in "abc":
        add("UP", "--setup-type", setup)
    grade()
    if regroup == "merge":
        cli("skip", "reasons", "--merge", "chased", "--into", "late")
    else:
        for skip in cli.json("skip", "list"):
            cli("skip", "edit", skip["skip_id"], "--reason", "late")
    add("UP", "--setup-type", "d", reason="late")
    grade()
    assert sum("missed winners out of" in alert["text"] for alert in cli.json("alerts")) == 1
