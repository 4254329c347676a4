import pytest

from tests.explained import explanation
from tests.made_up import store


def test_a_skip_across_a_split_can_be_worked_out_from_what_is_shown(journal):
    told = explanation(journal, "skip", "SPLT", "2024-01-08")
    (result,) = (row for row in journal.json("counterfactuals") if row["ticker"] == "SPLT")
    last = told["bars"][-1]
    assert (last["close"], last["times"], last["source"]) == (65, 2, "file")
    assert (len(told["bars"]), result["end_price"]) == (result["window_days"], 130)
    assert told["record"]["price_at_skip"] == 100
    assert "split on 2024-01-16 (source: user)" in told["adjustments"][0]
    assert "130 / 100 − 1 = +30.0000%" in told["steps"][2]
    assert "102 / 100 − 1 = +2.0000%, so the excess is +28.0000%" in told["steps"][-1]
    assert told["decision"].startswith(
        "missed_extreme_winner: the long's move of +30.0000% is over"
    )


@pytest.mark.parametrize(
    ("skip", "decision"),
    [
        ("DOWN-2024-01-08", "missed_winner: the short's move of +15.0000%"),
        ("DOWN-2024-01-10", "price_mismatch: the price 1000 does not fit"),
        ("DOWN-2024-02-26", "open: its window has not ended"),
        ("GONE", "incomplete"),
    ],
)
def test_every_status_is_explained(journal, skip, decision):
    assert journal("explain", skip).stdout.splitlines()[-1].strip().startswith(decision)


def test_a_final_result_is_explained_by_the_bars_and_thresholds_it_kept(own_journal):
    before = explanation(own_journal, "skip", "DOWN-2024-01-09")
    store(own_journal.open(), "DOWN", steps={"2024-01-22": 99}, replace=True)
    own_journal.configure("[skips.thresholds]\nlarge_pct = 18")
    assert explanation(own_journal, "skip", "DOWN-2024-01-09") == before


def test_no_bar_from_after_now_is_shown(journal):
    told = explanation(journal, "skip", "SPLT", now="2024-01-12T23:00Z")
    assert told["decision"].startswith("open")
    assert told["bars"][-1]["date"] == "2024-01-12"
    assert told["adjustments"] == []


def test_an_event_can_be_worked_out_from_what_is_shown(demo):
    events = demo.cli.json("hypothesis", "events", 1)
    for result in ("confirmed", "refuted"):
        event = next(event for event in events if event["result"] == result)
        told = explanation(demo.cli, "event", 1, event["triggered_at"])
        start, trigger, entry, exit = (bar["price"] for bar in told["bars"])
        assert 100 * (trigger / start - 1) == pytest.approx(event["trigger_move_pct"], abs=1e-6)
        assert (entry, exit) == (event["entry_price"], event["exit_price"])
        assert (exit > entry) == (result == "confirmed")
        assert told["decision"].startswith(result)
    assert events[-1]["triggered_at"] in demo.cli("explain", "event", 1).stdout.splitlines()[0]


def test_a_breakers_day_shows_the_split_and_the_streak(journal):
    told = explanation(journal, "breaker", "SPLT", "rich", "2024-01-30")
    assert told["bars"] == [
        {"date": "2024-01-30", "close": 65, "adjusted_close": 65, "source": "file"}
    ]
    assert "divided by 2" in told["adjustments"][0]
    assert "(50.0000 / 65.0000 − 1) × 100 = -23.076923%" in told["steps"][-1]
    assert told["decision"].startswith("WATCHING")
    assert "2 trading days in a row" in told["decision"]


def test_the_text_has_each_part_and_the_csv_has_the_bars(journal):
    shown = journal("explain", "SPLT").stdout.splitlines()
    assert [line for line in shown if line and not line.startswith(" ")] == [
        "Skip SPLT-2024-01-08",
        "The record",
        "The prices used",
        "Splits applied",
        "The arithmetic",
        "The rule that decided",
    ]
    table = journal("explain", "SPLT", "--format", "csv").stdout.splitlines()
    assert (table[0], len(table)) == ("date,high,low,close,times,source", 22)


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["NOPE"], 1, "no skip NOPE"),
        (["DOWN"], 1, "DOWN has 4 skips"),
        (["event", 7], 1, "7"),
        (["event", 1, "last week"], 2, "not a date"),
        (["breaker", "SPLT", "nope"], 1, "nope"),
        (["breaker", "SPLT", "rich", "2024-01-06"], 1, "no evaluation on 2024-01-06"),
    ],
)
def test_what_does_not_exist_is_named(journal, words, code, cause):
    assert cause in journal("explain", *words, code=code).stderr
