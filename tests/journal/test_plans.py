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
    assert "(avg +0.8R)" in alerts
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
    said = cli("skip", "import", file, code=1).output
    assert "1 plan kept but not followed (line 3: the stop 'below the low'" in said
    assert "line 4: A long's stop must be below" in said
    rows = grade()
    assert plan_of(rows[UP]) == ["stopped", 93, pytest.approx(-7 / 4.5, abs=1e-6), None]
    for skip_id, cause in (("UP-2024-02-02", "not a price"), ("DOWN-2024-02-02", "must be below")):
        assert (rows[skip_id]["status"], rows[skip_id]["plan_result"]) == ("scored", None)
        assert cause in rows[skip_id]["plan_detail"]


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
