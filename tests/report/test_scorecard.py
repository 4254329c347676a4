import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard import tally
from aftercast.skips.scorecard_interval import uncertainty_of_mean
from aftercast.skips.scorecard_text import scorecard_text
from benchmarks.scorecard_simulation import (
    FALSE_ALARM_LIMIT,
    NO_EFFECT,
    PLANTED,
    share_with_verdict,
    simulate,
)

RULES = ScorecardSettings()
MONDAY = pd.Timestamp("2024-01-01")


def weekly(moves, reason="late", each=1, **fields):
    """A week for each move, with `each` skips on its Monday whose windows end on its Friday."""
    days = MONDAY + pd.to_timedelta(np.arange(len(moves)).repeat(each), unit="W")
    rows = {"skip_date": days, "expiry": days + pd.Timedelta(days=4), "skip_reason": reason}
    rows |= dict.fromkeys(["end_move_pct", "excess_move_pct"], np.repeat(moves, each) * 1.0)
    rows |= {"side": "long", "status": "scored", "outcome_class": "neutral"}
    return pd.DataFrame(rows | fields)


def row_of(*parts, name="late"):
    card = tally(pd.concat(parts, ignore_index=True), "reason", RULES)
    return card.set_index("group").loc[name]


MOVES = [9, -2, 7, 4, 12, -1, 6, 3, 8, 0, 5, 2]


def test_independent_weeks_get_the_textbook_t_interval():
    row = row_of(weekly(MOVES))
    expected = stats.ttest_1samp(MOVES, 0).confidence_interval()
    assert (row.excess_low_pct, row.excess_high_pct) == pytest.approx(expected, abs=1e-5)
    assert (row.verdict, row.median_move_pct) == ("costing you", 4.5)


def test_skips_of_one_week_count_as_one():
    alone, together = row_of(weekly(MOVES)), row_of(weekly(MOVES, each=25))
    assert together.excess_low_pct == pytest.approx(alone.excess_low_pct)


def test_weeks_whose_windows_overlap_count_as_one():
    apart = weekly(np.repeat(MOVES, 5))
    overlapping = apart.assign(expiry=apart["skip_date"] + pd.Timedelta(days=30))
    alone = row_of(weekly(MOVES)).excess_low_pct
    assert row_of(overlapping).excess_low_pct < alone < row_of(apart).excess_low_pct


def test_the_interval_allows_for_the_rows_compared():
    weak = weekly(np.array(MOVES) - 1.6)
    others = [weekly(np.array(MOVES) - 4.4, f"other {n}") for n in range(9)]
    assert row_of(weak).verdict == "costing you"
    among_ten = row_of(weak, *others)
    expected = stats.ttest_1samp(weak["end_move_pct"], 0).confidence_interval(0.995)
    assert (among_ten.verdict, among_ten.excess_low_pct) == (
        "too early to tell",
        pytest.approx(expected.low, abs=1e-5),
    )


def test_an_end_near_zero_keeps_its_sign():
    row = row_of(weekly(np.array(MOVES) - 1.75))
    assert "from −0.04% to +5.4%" in row.why


def test_a_short_that_rose_earns_its_keep():
    row = row_of(weekly(MOVES, side="short"))
    assert (row.verdict, row.median_move_pct) == ("earning its keep", -4.5)


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (weekly([20, 21, 22, 20, 21]), "needs 10 scored skips, and it has 5"),
        (weekly([20, 21, 22], each=40), "from 4 different weeks, not 3"),
        (weekly(MOVES, excess_move_pct=np.nan), "missing for 12 of its 12"),
        (weekly(MOVES, status="incomplete"), "None of its skips is scored"),
    ],
)
def test_too_little_to_go_on_gives_no_verdict_and_says_what_is_lacking(rows, why):
    row = row_of(rows)
    assert row.verdict == "too early to tell"
    assert why in row.why


def test_rates_have_wilson_intervals():
    classes = ["missed_winner"] * 3 + ["missed_extreme_winner", "dodged_loss"] + ["neutral"] * 7
    row = row_of(weekly(MOVES, outcome_class=classes))
    for name, hits in (("missed_rate", 4), ("dodged_rate", 1)):
        expected = stats.binomtest(hits, 12).proportion_ci(method="wilson")
        assert [row[name], row[f"{name}_low"], row[f"{name}_high"]] == pytest.approx(
            [hits / 12, *expected], abs=1e-6
        )


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.floats(-20, 20))
def test_uncertainty_ignores_order_and_level(seed, shift):
    random = np.random.default_rng(seed)
    start = random.integers(0, 300, 40)
    end, moves, order = start + random.integers(1, 90, 40), random.normal(0, 8, 40), np.arange(40)
    random.shuffle(order)
    first = uncertainty_of_mean(moves, start, end)
    second = uncertainty_of_mean(moves[order] + shift, start[order], end[order])
    assert vars(second) == pytest.approx(vars(first))


def test_luck_seldom_gets_a_verdict_where_a_plain_t_test_is_often_fooled():
    journal, count = NO_EFFECT["each reason in one sector"], 120
    assert share_with_verdict(journal, count, seed=0) <= FALSE_ALARM_LIMIT
    random, fooled = np.random.default_rng(0), 0
    for _ in range(40):
        moves = simulate(journal, random).groupby("skip_reason")["excess_move_pct"]
        fooled += any(stats.ttest_1samp(own, 0).pvalue < 0.05 / 4 for _, own in moves)
    assert fooled / 40 > 3 * FALSE_ALARM_LIMIT


def test_a_large_planted_effect_is_found():
    assert share_with_verdict(PLANTED["+10% a skip, a year"], 20, seed=0) >= 0.9


def test_the_command_counts_every_skip_from_the_trades_side(journal):
    rows = {row["group"]: row for row in journal.json("skip", "scorecard")}
    assert sum(row["skips"] for row in rows.values()) == len(journal.json("skip", "list"))
    pricey = rows["too pricey"]
    counts = ("skips", "scored", "open", "incomplete", "missed_winner", "dodged_loss")
    assert [pricey[name] for name in counts] == [4, 2, 1, 1, 1, 1]
    # The short made 15% and the long lost it.
    assert (pricey["mean_move_pct"], pricey["excess_low_pct"]) == (0, None)
    shown = journal("skip", "scorecard").stdout
    assert "incomplete" in shown
    assert "proposes no trade" in shown


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        (["--by", "month"], {"2024-01": 5, "2024-02": 1}),
        (["--by", "setup_type"], {"(not given)": 6}),
        (["--by", "month", "--since", "2024-01-10"], {"2024-01": 1, "2024-02": 1}),
    ],
)
def test_other_groupings(journal, options, groups):
    rows = journal.json("skip", "scorecard", *options)
    assert {row["group"]: row["skips"] for row in rows} == groups


def test_an_empty_home_and_a_wrong_grouping(cli):
    assert cli.json("skip", "scorecard") == []
    assert "skip add" in cli("skip", "scorecard").stderr
    assert "not one of reason" in cli("skip", "scorecard", "--by", "mood", code=2).stderr


def test_the_text_for_a_chat_counts_the_rows_it_leaves_out():
    rows = pd.concat([weekly(MOVES, f"reason {n}") for n in range(3)], ignore_index=True)
    assert "with 24 skips" in scorecard_text(tally(rows, "reason", RULES), most_rows=1)
