"""The rows of `counterfactuals` are stored as the rules made them, or not at all."""

import pytest

from aftercast.skips.grading import grade_in_full
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.selection import read_final, read_live
from aftercast.skips.writing import table_rows
from tests.made_up import store


def test_a_missing_column_or_a_fraction_of_a_bar_is_refused(home, graded):
    store(home, "ACME")
    graded()
    with home.ledger.read() as conn:
        scored, _ = grade_in_full(home, read_live(conn), home.now())
        no_final = read_final(conn)

    def rows(results):
        return table_rows(results, results[:0], [no_final], no_final, no_final)

    assert rows(scored).dtypes.equals(COUNTERFACTUALS.empty().dtypes)
    with pytest.raises(KeyError, match="data_available"):
        rows(scored.rename(columns={"data_available": "has_data"}))
    with pytest.raises(TypeError, match="cannot safely cast"):
        rows(scored.assign(window_days=2.7))
