import json

import numpy as np
import pandas as pd
import pytest

from aftercast.errors import UsageError
from aftercast.trades.scorecard.groups import field_named, group_by
from benchmarks import placebo, trade_simulation


def rows_of(groups):
    return {
        name: groups.decision[groups.row == at].tolist() for at, name in enumerate(groups.names)
    }


def test_a_decision_is_in_a_row_for_each_habit_and_each_tag():
    own = [{"tags": ["Gap up", "gap_up", "ER"]}, {"tags": "Gap up"}, {"size": 1.5}]
    made = pd.DataFrame({"habits": ["chased oversized", "chased", None]})
    made["other_fields"] = list(map(json.dumps, own))
    assert rows_of(group_by(made, "habit")) == {
        "chased": [0, 1],
        "oversized": [0],
        "(no habit)": [2],
    }
    by_tag = rows_of(group_by(made, field_named("Tags", made)))
    assert by_tag == {"Gap up": [0, 1], "ER": [0], "(not given)": [2]}


@pytest.mark.parametrize("field", ["Realized P/L", "pnl", "value_added", "status"])
def test_a_field_that_tells_the_outcome_is_refused(field):
    made = pd.DataFrame({"other_fields": [json.dumps({"Realized P/L": 5, "pnl": 5, "mood": "ok"})]})
    with pytest.raises(UsageError, match=r"how they turned out.* all, mood\.$"):
        field_named(field, made)


def test_random_trading_gets_no_verdict_and_a_costly_habit_does():
    returns, random = placebo.simulated(), np.random.default_rng(0)
    chaser = trade_simulation.Trader(120, chases=True)
    assert [trade_simulation.verdicts(chaser, returns, random) for _ in range(3)] == [set()] * 3
    planted = trade_simulation.Trader(120, chases=True, planted_pct=10)
    assert (30, "chased", True) in trade_simulation.verdicts(planted, returns, random)


def test_a_word_that_only_contains_an_outcomes_is_a_label_and_numbers_stay_apart():
    made = pd.DataFrame({"other_fields": [json.dumps({"bargain": n}) for n in (1.5, 15, -15)]})
    assert sorted(group_by(made, field_named("Bargain", made)).names) == ["-15", "1.5", "15"]
