"""Plans from the command line to the results, alerts, explanations and checks."""

import json
from contextlib import closing

import pandas as pd
import pytest

from aftercast.store.tables.skips import skip_results, skips
from tests.made_up import bars, store

UP = "UP-2024-02-01"
PLAN = ("--stop", 95, "--target", 110, "--size", 10)


def plan_of(row):
    return [row[f"plan_{name}"] for name in ("result", "exit_price", "r", "pnl")]


def test_the_worked_case(cli, grade, market, cases):
    cli.now = "2022-12-30T23:00Z"
    expected = pd.read_csv(cases / "plans" / "expected.csv")
    files = [market / "daily" / f"{ticker}.csv" for ticker in expected["ticker"].unique()]
    cli("prices", "import", *files)
    cli("skip", "import", cases / "plans" / "skips.csv")
    found = expected[["ticker", "skip_date"]].merge(pd.DataFrame(grade().values()), "left")
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-4, rtol=0)


def test_a_winner_that_was_stopped_out_first_shows_so_everywhere(cli, add, grade):
    assert "Plan: stop 95, target 110, size 10." in add("UP", *PLAN)
    add("DOWN", "--side", "short", "--stop", 105, "--target", 90, "--size", 10)
    rows = grade()
    assert rows[UP]["outcome_class"] == "missed_extreme_winner"
    assert plan_of(rows[UP]) == ["stopped", 93, -1.4, -70]
    assert plan_of(rows["DOWN-2024-02-01"]) == ["target", 85, 3, 150]
    assert "stopped −1.4R −70.00 USD" in cli("counterfactuals", "up").stdout
    alerts = " ".join(alert["text"] for alert in cli.json("alerts"))
    assert "Your plan: stopped out, −1.4R" in alerts
    assert "; mean +0.8R" in alerts
    assert "(93 − 100) / (100 − 95) = −1.4000R" in cli("explain", "UP").stdout
    [card] = cli.json("skip", "scorecard")
    names = ("plans", "plans_stopped", "plans_target", "mean_plan_r", "plan_pnl", "plan_currency")
    assert [card[name] for name in names] == [2, 1, 1, 0.8, 80, "USD"]
    cli("report")
    page = (cli.home / "report.html").read_text()
    assert "Plan: stopped out, −1.4R" in page
    assert "line grey dashed" in page

    with closing(cli.open()) as home, home.ledger.write() as conn:
        conn.execute(skip_results.update().filter_by(skip_id=UP).values(plan_r=2))
    findings = json.loads(cli("verify", "--format", "json", code=1).stdout)
    assert {finding["subject"] for finding in findings} == {UP}
    assert findings[-1]["detail"] == "plan_r is 2.0, and the bars that it kept give -1.4"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--stop", 105), "A long's stop must be below its price of 100"),
        (("--side", "short", "--target", 110), "A short's target must be below"),
        (("--entry", 104, "--target", 103), "above its entry of 104"),
        (("--stop", "tight"), "The stop 'tight' is not a price"),
        (("--stop", 95, "--size", "$5000"), "is not a number of shares"),
        (("--stop", 0), "must be above zero"),
        (("--entry", -5), "must be above zero"),
        (("--stop", 95, "--size", "1,500"), "could be two numbers"),
    ],
)
def test_a_plan_that_cannot_be_one_is_refused(cli, add, options, cause):
    assert cause in add("UP", *options, code=1)
    assert cli.json("skip", "list") == []


def test_a_sheets_plans_are_read_as_they_were_saved(cli, grade, sheet):
    file = sheet(
        "Symbol;Open Date;Price;Why;Stop Loss;TP;Size ($)",
        "UP;2024-02-01;100,0;chased;95,5;110;5000",
        "UP;2024-02-02;100,0;chased;below the low;110;",
        "DOWN;2024-02-01;100,0;chased;104;;",
        "DOWN;2024-02-02;close;chased;104;;",
    )
    said = cli("skip", "import", file).output
    assert "2 plans kept but not followed (line 3: the stop 'below the low'" in said
    assert "line 4: a long's stop must be below" in said
    rows = grade()
    assert plan_of(rows[UP]) == ["stopped", 93, pytest.approx(-7 / 4.5, abs=1e-6), None]
    for skip_id, cause in (("UP-2024-02-02", "not a price"), ("DOWN-2024-02-02", "must be below")):
        assert (rows[skip_id]["status"], rows[skip_id]["plan_result"]) == ("scored", None)
        assert cause in rows[skip_id]["plan_detail"]


def test_a_size_that_could_be_two_numbers_does_not_stop_an_import(cli, sheet):
    file = sheet("Symbol,Date,Price,Why,Stop,Shares", 'UP,2024-02-01,100,late,95,"1,000"')
    assert "'1,000' could be two numbers" in cli("skip", "import", file).output


def test_a_sheets_size_is_read_as_its_other_numbers_are_and_never_loses_a_row(cli, grade, sheet):
    sizes = ('"1,000"', "20 shares", '"$5,000"', "5k", "0")
    days = ("01-29", "01-30", "01-31", "02-01", "02-02")
    rows = (f"UP,2024-{day},100.00,late,95,{size}" for day, size in zip(days, sizes, strict=True))
    file = sheet("Symbol,Date,Price,Why,Stop,Shares", *rows)
    assert "3 plans in R only (line 4: the size '$5,000'" in cli("skip", "import", file).output
    results = grade().values()
    assert [row["plan_pnl"] for row in results] == [-7000, -140, None, None, None]
    assert {row["plan_r"] for row in results} == {-1.4}

    # An earlier release stored the cell as it was written.
    with closing(cli.open()) as home, home.ledger.write() as conn:
        stored = json.dumps({"stop": 95, "shares": "1,000"})
        conn.execute(skips.update().filter_by(skip_id="UP-2024-01-29").values(other_fields=stored))
    assert "5 already known" in cli("skip", "import", file).stdout
    assert "size 1,000 → 1000" in cli("skip", "import", file, "--update").stdout


def test_an_edit_to_a_restated_price_means_the_chart_of_its_own_day(cli, add, grade):
    frame = bars("SPLIT", price=200, steps={"2024-02-06": 186, "2024-04-01": 93})
    with closing(cli.open()) as home:
        store(home, "SPLIT", frame.assign(split=(frame["date"] == "2024-04-01") * 2.0))
    today, cli.now = cli.now, "2024-02-01T23:00Z"
    add("SPLIT", price=199)
    cli.now = today
    cli("skip", "edit", "SPLIT", "--price", 100, "--basis", "adjusted")
    result = grade()["SPLIT-2024-02-01"]
    assert (result["status"], result["start_price"]) == ("scored", 200)
    cli("verify")


def test_the_week_shows_a_plan_beside_the_class_and_as_it_stands(cli, add, grade):
    add("UP", *PLAN)
    add("DOWN", "--side", "short", "--stop", 105)
    grade()

    def plans(day):
        rows = cli.json("week", day)
        return [(row["kind"], row["plan"], row["plan_r"]) for row in rows if row["plan"]]

    assert plans("2024-02-02") == [
        ("open", "running +0.0R", 0),
        ("open", "running +0.0R", 0),
    ]
    assert plans("2024-02-16") == [
        ("open", "running +3.0R", 3),
        ("open", "stopped −1.4R −70.00 USD", -1.4),
    ]
    printed = " ".join(cli("week", "2024-03-08").stdout.split())
    assert "missed_extreme_winner stopped −1.4R −70.00 USD chased" in printed
    assert "Biggest: UP +25.0% (chased). Its plan: stopped out, −1.4R" in printed


def test_levels_off_a_restated_chart_are_restated_with_the_price(cli, add, grade):
    frame = bars("SPLIT", price=200, steps={"2024-02-06": 186, "2024-04-01": 93})
    with closing(cli.open()) as home:
        store(home, "SPLIT", frame.assign(split=(frame["date"] == "2024-04-01") * 2.0))
    add("SPLIT", "--basis", "adjusted", *PLAN)
    assert plan_of(grade()["SPLIT-2024-02-01"]) == ["stopped", 186, -1.4, -70]


def test_results_from_before_plans_get_theirs_from_their_kept_bars(cli, add, grade):
    """Their levels are among their other fields, under whatever names the sheet gave them."""
    with closing(cli.open()) as home:
        store(home, "BARE", bars("BARE", steps={"2024-02-12": 85})[["date", "close"]])
        add("UP")
        add("BARE")
        before = grade()
        with home.ledger.write() as conn:
            conn.execute(skips.update().values(other_fields=json.dumps({"stop_loss": "$95.00"})))
        store(home, "UP", replace=True, steps={"2024-02-12": 80})
    cli.configure("[skips]\ngrace_days = 8")  # Outdates everything, as an upgrade does.
    after = grade()
    assert plan_of(after[UP]) == ["stopped", 93, -1.4, None]
    assert after[UP]["plan_detail"] is None
    assert plan_of(after["BARE-2024-02-01"]) == ["stopped", 85, -3, None]
    assert "has no open" in after["BARE-2024-02-01"]["plan_detail"]
    for skip_id, row in before.items():
        assert all(after[skip_id][name] == row[name] for name in row if "plan_" not in name)
    findings = json.loads(cli("verify", "--format", "json", code=None).stdout)
    assert [finding["kind"] for finding in findings] == ["revision"]
