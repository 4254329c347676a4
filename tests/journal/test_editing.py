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


@pytest.mark.parametrize("row", ["UP,2024-02-02,100,late,long", "UP,2024-02-01,100,weak,short"])
def test_an_update_does_not_add_a_skip_that_it_no_longer_recognises(cli, sheet, row):
    top = ("Symbol,Date,Price,Why,Side", "DOWN,2024-02-01,100,late,long")
    cli("skip", "import", sheet(*top, "UP,2024-02-01,100,late,long"))
    said = cli("skip", "import", sheet(*top, row), "--update", code=1).output
    assert f"It could be {UP} or another setup" in said
    assert len(cli.json("skip", "list")) == 2
    # A sheet of new setups alone says nothing of the old ones.
    assert "1 added" in cli("skip", "import", sheet(top[0], row), "--update").stdout


def test_corrections_are_graded_again_and_stored_once(cli, add, grade):
    changes = {
        UP: ("--price", 101),
        f"{UP}-2": ("--window", "2m"),
        f"{UP}-3": ("--window", "1y"),
        f"{UP}-4": ("--date", "2024-01-10"),
        f"{UP}-5": ("--price", 111),
    }
    for setup, price in zip("abcde", (100, 100, 100, 100, 110), strict=True):
        add("UP", "--stop", 95, "--setup-type", setup, price=price)
    cli("skip", "confirm", f"{UP}-5")
    grade()
    alerts = [a for a in cli.json("alerts") if a["kind"] == "counterfactual"]
    for skip_id, change in changes.items():
        assert "grades it again" in cli("skip", "edit", skip_id, *change, "--why", "typo").stdout
    assert {row["end_move_pct"] for row in cli.json("counterfactuals")} == {None}
    rows = grade()
    assert [rows[id]["end_move_pct"] for id in changes] == [23.762376, 8, None, -6, 12.612613]
    assert rows[f"{UP}-5"]["price_doubtful"], "what was confirmed was the old price"
    with closing(cli.open()) as home:
        assert [len(home.warehouse.read(t)) for t in (COUNTERFACTUALS, DUE_SKIPS)] == [5, 4]
    told = " ".join(cli("explain", UP).stdout.split())
    assert "after its result was known: price_at_skip 100 → 101 (typo)" in told
    assert "it had been missed_extreme_winner, +25.0000%" in told
    assert cli.json("verify") == []
    assert [a for a in cli.json("alerts") if a["kind"] == "counterfactual"] == alerts


def test_cutting_an_open_window_short_at_a_past_day_is_hindsight(cli, add):
    cli.now = "2024-02-01T23:00Z"
    add("UP")
    cli.now = "2024-02-15T23:00Z"
    for window, known in ((20, False), (7, True)):
        cli("skip", "edit", "UP", "--window", window)
        assert cli.json("skip", "history")[-1]["after_result"] is known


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


def test_a_weeks_pattern_is_not_told_again_under_a_new_name(cli, grade, sheet):
    head, row = "ticker,date,price,reason,setup", "UP,2024-02-01,100,{0},{0} {1}".format
    cli("skip", "import", sheet(head, *(row(why, n) for why in ("late", "weak") for n in "abc")))
    grade()
    cli("skip", "reasons", "--merge", "late", "--into", "chased")
    for number in (4, 5, 6):
        cli("skip", "edit", f"{UP}-{number}", "--reason", "thin")
    cli("skip", "import", sheet(head, row("chased", "d"), row("thin", "d")))
    assert len(grade()) == 8
    assert sum("missed winners out of" in alert["text"] for alert in cli.json("alerts")) == 2
