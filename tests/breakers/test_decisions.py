"""Adding, reviewing and overriding from the command line. Prices are simulated."""

import subprocess
import sys
from datetime import date

import pandas as pd
import pytest

from aftercast.breakers.records.saving import Changeset, existing_breakers, save_breakers
from aftercast.breakers.rules.validation import make_breaker
from aftercast.breakers.suggestions.replay import replay
from aftercast.errors import InputError
from tests.breakers import plain
from tests.breakers.scenes import add, advance, alerts, store, walk


def rule(text):
    metric, operator, threshold = text.split()
    return "--metric", metric, "--operator", operator, "--threshold", threshold


def test_a_refused_breaker_leaves_nothing_behind(cli):
    refused = cli("breaker", "add", "ACME", *rule("rsi14 < 30"), code=1)
    assert "Did you mean rsi?" in refused.stderr
    cli("breaker", "add", "ACME", *rule("rsi < 30"), "--status", "OK", code=1)
    cli("breaker", "add", "ACME", *rule("rsi < 30"), "--since", "2999-01-01", code=1)
    assert cli.json("thesis", "list") == []


def test_adding_twice_adds_once_and_says_what_is_lacking(cli):
    first = cli("breaker", "add", "acme", *rule("dcfFairValueGapPct < -15"))
    assert "--fair-value" in first.stderr
    assert "unchanged" in cli("breaker", "add", "ACME", *rule("dcfFairValueGapPct < -15")).stdout
    (row,) = cli.json("breaker", "list")
    assert (row["threshold"], row["horizon"], row["status"]) == (-15, 3, "UNKNOWN")


def test_a_plan_is_saved_whole_or_not_at_all(home):
    good = make_breaker(home.settings.breakers, metric="rsi", operator="<", threshold=30)
    with pytest.raises(InputError, match="no breaker 'absent'"):
        save_breakers(home, Changeset("ACME", [good], statuses={"absent": "OK"}))
    assert existing_breakers(home, "ACME") == {}


def test_removing_asks_first(cli):
    cli("breaker", "add", "ACME", *rule("rsi < 30"))
    assert "--yes" in cli("breaker", "remove", "ACME", "rsi", code=2).stderr
    assert "Did you mean rsi?" in cli("breaker", "remove", "ACME", "rsii", "--yes", code=1).stderr
    cli("breaker", "remove", "ACME", "rsi", "--yes")
    assert cli.json("breaker", "list") == []


def test_triggered_breakers_come_first_by_weight(cli):
    for ticker, weight, status in (("A", 20, "OK"), ("B", 2, "TRIGGERED"), ("C", 9, "TRIGGERED")):
        cli("thesis", "set", ticker, "--weight", weight)
        cli("breaker", "add", ticker, *rule("ndr < 115"), "--status", status)
    assert [row["ticker"] for row in cli.json("breaker", "list")] == ["C", "B", "A"]


def test_a_review_falls_due_once_and_triggers_once(cli):
    cli("breaker", "add", "ACME", *rule("margin < 20"), now="2024-01-01T12:00Z")

    def due_alerts(day):
        home = cli.open(f"{day}T22:30Z")
        advance(home)
        (row,) = cli.json("breaker", "list", now=f"{day}T22:30Z")
        return row["stale"], len(alerts(home, "breaker_review_due", "queued"))

    assert due_alerts("2024-02-15") == (False, 0)
    assert due_alerts("2024-02-16") == due_alerts("2024-02-20") == (True, 1)
    for day in (21, 22):
        cli("breaker", "review", "ACME", "margin", "--status", "triggered", now=f"2024-02-{day}")
    assert len(alerts(cli.open(), "breaker_triggered", "queued")) == 1
    assert due_alerts("2024-04-07") == (False, 1)
    assert due_alerts("2024-04-08") == (True, 2)

    cli("breaker", "add", "ACME", *rule("margin < 18"), "--id", "margin")
    assert cli.json("breaker", "list")[0]["status"] == "TRIGGERED"
    assert len(cli.json("breaker", "history", "--reviews")) == 2


def test_an_override_is_graded_when_its_time_comes_and_is_then_final(cli):
    closes = pd.Series(100.0, walk("ACME", 1).index)
    closes["2024-01-22":], closes["2024-03-01":] = 85, 122
    store(cli.open(), ACME=closes)
    cli.now = "2024-01-10T15:00Z"
    add(cli.open(), "ACME", "rsi < 60", id="low")
    add(cli.open(), "ACME", "rsi > 60", id="high")
    advance(cli.open())
    refused = cli("breaker", "override", "ACME", "high", "--rationale", "Noise", code=1)
    assert "is OK" in refused.stderr
    for _ in range(2):
        cli("breaker", "override", "ACME", "low", "--rationale", "Noise")

    def grades(now):
        advance(cli.open(now))
        rows = cli.json("breaker", "history", "--overrides", now=now)
        assert {(row["value"], row["streak"], row["rationale"]) for row in rows} == {
            (50, 6, "Noise")
        }
        return [(row["status"], row["end_move_pct"], row["verdict"]) for row in rows]

    still_open, at_30 = ("open", None, None), ("scored", -15, "the breaker was right")
    assert grades("2024-02-09T21:30Z") == [still_open, still_open]
    assert grades("2024-02-09T22:30Z") == [at_30, still_open]
    closes["2024-02-09"] = 90
    store(cli.open(), replace=True, ACME=closes)
    assert grades("2024-04-09T22:30Z") == [at_30, ("scored", 22, "holding paid off handsomely")]
    home = cli.open("2024-04-09T22:30Z")
    assert len(alerts(home, "breaker_override_graded", "queued")) == 2

    cli.now = "2024-04-09T22:30Z"
    [told] = [alert["text"] for alert in cli.json("alerts") if alert["kind"] == "grade_revised"]
    assert "-15.00% is -10.00% on today's prices" in told
    assert "replaces 1 grade" in cli("breaker", "rescore", "ACME", "--yes").stdout
    assert [move for _, move, _ in grades(cli.now)] == [-10, 22]


def test_a_replay_counts_what_a_plain_loop_counts(cli):
    home, closes = cli.open("2024-06-28T22:30Z"), walk("ACME", 5, first=date(2017, 1, 3))
    store(home, ACME=closes)
    closes = closes[:"2024-06-28"]
    rsi = pd.Series(plain.rsi(closes.tolist()), closes.index)["2019-06-28":]
    streaks = plain.streaks((rsi < 40).tolist(), 3)
    fired = [day for day, (streak, _) in zip(rsi.index, streaks, strict=True) if streak == 3]

    breaker = make_breaker(
        home.settings.breakers, metric="rsi", operator="<", threshold=40, horizon=3
    )
    result = replay(home, "ACME", breaker)
    assert [firing.date for firing in result.firings] == [day.date() for day in fired] != []
    for firing, day in zip(result.firings, fired, strict=True):
        due = day + pd.Timedelta(days=30)
        move = (closes[:due].iloc[-1] / closes[day] - 1) * 100 if due <= closes.index[-1] else None
        assert firing.move_after_pct == pytest.approx(move)
    assert (result.holds_now, result.streak) == (rsi.iloc[-1] < 40, streaks[-1][0])
    assert f"In the last 5 years it would have fired {len(fired)} times" in result.sentences()[0]
    assert "no prices are stored" in replay(home, "NONE", breaker).sentences()[0]


def test_a_fair_value_set_after_the_close_is_replayed_against_that_close_only(cli):
    cli.now = "2024-06-28T22:30Z"
    home, closes = cli.open(), walk("ACME", 5)
    store(home, ACME=closes)
    cli("thesis", "set", "ACME", "--fair-value", 0.8 * closes["2024-06-28"])
    gap = make_breaker(
        home.settings.breakers, metric="dcfFairValueGapPct", operator="<", threshold=-15
    )
    result = replay(home, "ACME", gap)
    assert (result.known_days, result.holds_now, result.value) == (1, True, pytest.approx(-20))
    assert "not applied to the days before" in result.sentences()[1]


def test_commands_that_only_touch_the_ledger_import_no_pandas(cli):
    script = f"""
import sys
from aftercast_cli.main import app
for words in (
    "thesis set ACME --fair-value 10", "breaker add ACME --metric ndr --operator < --threshold 1",
    "breaker review ACME ndr --status TRIGGERED", "thesis list", "thesis export",
    "breaker remove ACME ndr --yes", "thesis close ACME",
):
    assert not app(["--home", {str(cli.home)!r}, *words.split()], standalone_mode=False)
assert not {{"pandas", "dagster"}} & sys.modules.keys()
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
