import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from aftercast.evidence.portfolio import DailyGains
from aftercast.settings.report import ScorecardSettings
from aftercast.skips.scorecard.tally import tally
from aftercast.skips.scorecard.text import interval_text, scorecard_text
from aftercast.windows.scoring import trade_side
from benchmarks import placebo, scorecard_simulation
from benchmarks.scorecard_simulation import (
    FALSE_ALARM_LIMIT,
    NO_EFFECT,
    POWER_TARGET,
    WITHIN_A_YEAR,
    journals_with_verdict,
    simulate,
)

RULES = ScorecardSettings()
MONDAY = pd.Timestamp("2024-01-01")
MOVES = [9, -2, 7, 4, 12, -1, 6, 3, 8, 0, 5, 2] * 3


def weekly(moves, reason="late", each=1, **fields):
    """A week for each move, with `each` skips on its Monday whose windows end on its Friday."""
    days = MONDAY + pd.to_timedelta(np.arange(len(moves)).repeat(each), unit="W")
    rows = {"skip_date": days, "expiry": days + pd.Timedelta(days=4), "skip_reason": reason}
    rows |= dict.fromkeys(["end_move_pct", "excess_move_pct"], np.repeat(moves, each) * 1.0)
    rows |= {"side": "long", "status": "scored", "outcome_class": "neutral"}
    return pd.DataFrame(rows | {"price_doubtful": False} | fields)


def card_of(*parts):
    """Each move comes whole on its window's first day."""
    rows = pd.concat(parts, ignore_index=True)
    values = np.outer(trade_side(rows), [1, 0, 0, 0]).ravel().astype(np.float32)
    dates, days = rows["skip_date"].to_numpy().astype("datetime64[D]"), np.full(len(rows), 4)
    return tally(rows, DailyGains(dates, days, days.cumsum() - days, values), "reason", RULES)


def row_of(*parts, name="late"):
    return card_of(*parts).set_index("group").loc[name]


def by_hand(moves, each=1, rows=4):
    squares, rho = sum((each * move) ** 2 for move in moves), 25 * 2 * 4
    bound = math.sqrt((squares + rho) * (2 * math.log(rows / 0.05) + math.log(1 + squares / rho)))
    total, count = each * sum(moves), each * len(moves)
    return pytest.approx(((total - bound) / count, (total + bound) / count), abs=1e-5)


def test_the_interval_is_the_mixture_bound_around_the_mean():
    row = row_of(weekly(MOVES))
    assert (row.excess_low_pct, row.excess_high_pct) == by_hand(MOVES)
    assert (row.verdict, row.median_move_pct) == ("costing you", 4.5)


def test_skips_that_move_together_count_as_one():
    weak = np.array(MOVES) - 3
    row = row_of(weekly(weak, each=25))
    assert (row.excess_low_pct, row.excess_high_pct) == by_hand(weak, each=25)
    assert row.verdict == "too early to tell"


def test_the_interval_allows_for_the_rows_that_are_tested():
    others = [weekly(MOVES, f"other {n}") for n in range(9)]
    row = row_of(weekly(MOVES), *others, weekly([1, 2], "too few to test"))
    assert (row.excess_low_pct, row.excess_high_pct) == by_hand(MOVES, rows=10)


def test_an_end_near_zero_keeps_its_sign():
    row = row_of(weekly(MOVES)).copy()
    row["excess_low_pct"] = -0.04
    assert interval_text(row).startswith("−0.04% to +")


def test_a_doubtful_skip_is_counted_apart_and_changes_no_figure():
    typo = weekly([-80], price_doubtful=True, outcome_class="dodged_disaster")
    still_open = weekly([np.nan], price_doubtful=True, status="open", outcome_class=None)
    alone, beside = row_of(weekly(MOVES)), row_of(weekly(MOVES), typo, still_open)
    assert beside[beside != alone].dropna().to_dict() == {"skips": 38, "open": 1, "doubtful": 1}
    text = scorecard_text(card_of(weekly(MOVES), typo))
    assert "36 scored, 1 doubtful" in text
    assert "`aftercast skip confirm ID`" in text


def test_a_short_that_rose_earns_its_keep():
    row = row_of(weekly(MOVES, side="short"))
    assert (row.verdict, row.median_move_pct) == ("earning its keep", -4.5)


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (weekly([20, 21, 22, 20, 21]), "needs 10 scored skips, and it has 5"),
        (weekly([20, 21, 22], each=40), "from 4 different weeks, not 3"),
        (weekly(MOVES, excess_move_pct=np.nan), "missing for 36 of its 36"),
        (weekly(MOVES, status="incomplete"), "None of its skips is scored"),
        (weekly(MOVES, price_doubtful=True), "with a doubtful price"),
    ],
)
def test_too_little_to_go_on_gives_no_verdict_and_says_what_is_lacking(rows, why):
    row = row_of(rows)
    assert row.verdict == "too early to tell"
    assert why in row.why
    assert np.isnan(row.excess_low_pct)


def test_rates_have_wilson_intervals():
    classes = ["missed_winner"] * 3 + ["missed_extreme_winner", "dodged_loss"] + ["neutral"] * 7
    row = row_of(weekly(MOVES[:12], outcome_class=classes))
    for name, hits in (("missed_rate", 4), ("dodged_rate", 1)):
        expected = stats.binomtest(hits, 12).proportion_ci(method="wilson")
        assert [row[name], row[f"{name}_low"], row[f"{name}_high"]] == pytest.approx(
            [hits / 12, *expected], abs=1e-6
        )


@pytest.fixture(scope="module")
def simulated():
    return placebo.simulated()


def test_weekly_looks_seldom_give_luck_a_verdict_where_a_t_test_is_often_fooled(simulated):
    journal = NO_EFFECT["One sector for each reason"]
    assert journals_with_verdict(journal, simulated, 60, seed=0) <= 60 * FALSE_ALARM_LIMIT
    random, fooled = np.random.default_rng(0), 0
    for _ in range(20):
        moves = simulate(journal, simulated, random)[0].groupby("skip_reason")["excess_move_pct"]
        fooled += any(stats.ttest_1samp(own, 0).pvalue < 0.05 / 4 for _, own in moves)
    assert fooled > 20 * 3 * FALSE_ALARM_LIMIT


def test_a_planted_effect_is_found_within_a_year_on_real_prices(market):
    real = placebo.real(market / "daily")
    assert journals_with_verdict(WITHIN_A_YEAR, real, 60, seed=0) >= 60 * POWER_TARGET


@pytest.mark.parametrize(("planted_pct", "code"), [(15, 0), (0.1, 1)])
def test_the_benchmark_names_its_prices_and_fails_on_a_miss(planted_pct, code, monkeypatch, capsys):
    journal = replace(WITHIN_A_YEAR, planted_pct=planted_pct)
    settings = {"NO_EFFECT": {}, "PLANTED": {"planted": journal}, "WITHIN_A_YEAR": journal}
    for name, value in settings.items():
        monkeypatch.setattr(scorecard_simulation, name, value)
    monkeypatch.delenv("AFTERCAST_MARKET", raising=False)
    monkeypatch.setattr("sys.argv", ["benchmark", "--journals", "5"])
    assert scorecard_simulation.main() == code
    assert "from simulated prices" in capsys.readouterr().out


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
    assert "No skip has a field 'mood'" in cli("skip", "scorecard", "--by", "mood", code=2).stderr


def test_the_text_for_a_chat_counts_the_rows_it_leaves_out():
    rows = [weekly(MOVES, f"reason {n}") for n in range(3)]
    assert "with 72 skips" in scorecard_text(card_of(*rows), most_rows=1)
