"""Reasons, and the scorecard's rows by any field."""

import numpy as np
import pandas as pd
import pytest

from aftercast.evidence.portfolio import DailyGains
from aftercast.labels import label_key
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard.cards import Scorecard
from aftercast.skips.scorecard.tally import tally
from aftercast.skips.week import verdict_lines


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Too extended.", "too-extended", True),
        ("didn't trust it!", "didn’t_trust it", True),
        ("A+", "A", False),
        ("A-", "A", False),
        ("RSI > 70", "RSI < 70", False),
        ("risk 1.5", "risk 15", False),
        ("?", "!", False),
    ],
)
def test_labels_ignore_punctuation_that_means_nothing(one, other, same):
    assert (label_key(one) == label_key(other)) == same


def counts(cli, *options, field="skips"):
    return {row["group"]: row[field] for row in cli.json("skip", "scorecard", *options)}


def test_reasons_are_suggested_merged_and_split_without_touching_a_record(cli, sheet):
    reasons = ["too extended", "too extended", "Too extended.", "too extendd", "extended"]
    reasons += ["not extended", "RSI > 70", "RSI < 70", "overvalued", "undervalued"]
    rows = (f"UP,2024-01-{day},100,{reason}" for day, reason in enumerate(reasons, 10))
    cli("skip", "import", sheet("ticker,date,price,reason", *rows))
    records, apart = cli.json("skip", "list"), counts(cli)
    listed = cli.json("skip", "reasons")
    assert listed[0]["spellings"] == ["too extended", "Too extended."]
    assert [row["reason"] for row in listed if row["similar_to"]] == ["extended", "too extendd"]

    cli("skip", "reasons", "--merge-suggested", "--yes")
    assert counts(cli)["too extended"] == 5
    cli("skip", "reasons", "--merge", "TOO EXTENDED", "--into", "late")
    assert counts(cli, "--where", "reason=late") == {"late": 5}
    assert len(cli.json("counterfactuals", "--reason", "late")) == 5
    assert len(cli.json("counterfactuals", "--reason", "valued")) == 2
    cli("skip", "reasons", "--split", "extended")
    assert (counts(cli)["late"], counts(cli)["extended"]) == (4, 1)
    cli("skip", "reasons", "--split", "late")
    assert counts(cli) == apart
    assert cli.json("skip", "list") == records
    said = cli("skip", "reasons", "--merge", "overvalud", "--into", "dear", code=1).stderr
    assert "Did you mean “overvalued”?" in said


def test_rows_by_any_field_with_a_total_and_the_labels_of_hindsight(cli, add, grade):
    add("UP", "--tag", "gap", "--tag", "Earnings", "--field", "mood=calm")
    add("DOWN", "--tag", "gap", reason="weak")
    add("SPY", reason="weak")
    add("UP", day="yesterday", price=108, reason="weak")
    grade()
    assert counts(cli, "--by", "tag", field="mean_move_pct") == {
        "gap": 5,
        "Earnings": 25,
        "(not given)": 0,
    }
    assert counts(cli, "--by", "earnings") == {"Earnings": 1, "not Earnings": 3}
    assert counts(cli, "--by", "Mood") == {"calm": 1, "(not given)": 3}
    assert counts(cli, "--by", "ticker") == {"UP": 2, "DOWN": 1, "SPY": 1}
    assert counts(cli, "--by", "all") == {"all skips": 4}
    assert "all skips" in cli("skip", "scorecard").stdout
    assert "part of a skip's result" in cli("skip", "scorecard", "--by", "plan_r", code=2).stderr

    cli("skip", "edit", "UP", "yesterday", "--reason", "chased")  # It is still open.
    cli("skip", "edit", "SPY", "--reason", "Weak.")
    assert set(counts(cli, field="relabelled").values()) == {0}
    cli("skip", "edit", "DOWN", "--reason", "chased", "--untag", "GAP")
    assert counts(cli, field="relabelled") == {"chased": 1, "Weak.": 1}
    assert counts(cli, "--by", "tag", field="relabelled")["gap"] == 1
    assert "1 skip moved into or out of it after" in cli("skip", "scorecard").stdout
    assert cli.json("skip", "scorecard", "--history", "--by", "tag")[-1]["skips"]


def journal_of(edges, count):
    """Make one-day skips whose excess moves are 6 above and below their reason's edge, in turn."""
    reason = np.repeat(np.arange(len(edges)), count)
    moves = np.repeat(edges, count) + np.resize([6.0, -6.0], len(reason))
    dates = np.datetime64("2000-01-03") + np.arange(len(reason)) * 7
    columns = {"skip_reason": reason.astype(str), "side": "long", "status": "scored"}
    columns |= {"outcome_class": "neutral", "price_doubtful": False, "plan_result": None}
    columns["skip_id"] = dates.astype(str)
    results = pd.DataFrame(columns | {"end_move_pct": moves, "excess_move_pct": moves})
    days = np.ones(len(reason), np.int64)
    gains = DailyGains(dates, days, days.cumsum() - 1, moves.astype(np.float32))
    return results, gains


def card_of(edges, count):
    card = tally(*journal_of(edges, count), "reason", ScorecardSettings())
    return card.set_index("group").sort_index()


@pytest.mark.parametrize(
    ("edges", "verdicts"),
    [
        ([5, 5.5, 4.5], ["like all skips"] * 3),
        ([-5, -5], ["like all skips"] * 2),
        ([5, 0, 0], ["costing you", "too early to tell", "too early to tell"]),
        ([20, 5, 5], ["costing you"] * 3),
        ([5], ["costing you"]),
    ],
)
def test_no_reason_is_blamed_for_what_all_skips_share(home, edges, verdicts):
    assert card_of(edges, 80)["verdict"].tolist() == verdicts
    card, alike = Scorecard(home, *journal_of(edges, 80)), "like all skips" in verdicts
    week = " ".join(verdict_lines(card))
    for said in (" ".join(card.notes()), week):
        assert ("the benchmark by 5.0% alike" in said) == alike
    assert ("” is " in week) != alike


def test_a_row_gets_its_verdict_with_about_as_many_more_skips_as_it_was_told():
    more = card_of([2], 40)["more_needed"].item()
    assert card_of([2], 40 + more + more % 2)["verdict"].item() == "costing you"
    assert card_of([2], 2 * round(0.45 * (40 + more)))["verdict"].item() == "too early to tell"
    assert card_of([2], 4)["more_needed"].item() == 6
    assert "over 10,000 more" in card_of([0], 40)["why"].item()
