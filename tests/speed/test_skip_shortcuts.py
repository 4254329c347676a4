"""What skips do to save time and memory changes no result."""

import pytest
from pandas.testing import assert_frame_equal

from aftercast.engine.commit import commit, run_stage
from aftercast.engine.stages import Update
from aftercast.skips import update
from aftercast.skips.records import reopen_skips, void_skips
from aftercast.skips.results import NOT_RUN, counterfactuals
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.stages import COUNTERFACTUAL_STAGE, DUE_STAGE
from aftercast.store.schema import Scope
from aftercast.windows import grading
from benchmarks import homes
from benchmarks.workload import BACKFILLED, Size

SIZE = Size(5, 0.5, holdings=1, hypotheses=0, coins=1, coin_years=0.01, chain_holdings=1)


def graded(folder):
    homes.enter(folder, SIZE)
    with homes.opened(folder, BACKFILLED) as home:
        today = DUE_STAGE.cadence.partition_of(BACKFILLED)
        run_stage(home, DUE_STAGE, today, today, lambda work: update.update_due_skips(home, work))
        run_stage(
            home,
            COUNTERFACTUAL_STAGE,
            today,
            today,
            lambda work: update.update_counterfactuals(home, work),
        )
        return home


@pytest.fixture
def home(tmp_path):
    opened = graded(tmp_path / "whole")
    yield opened
    opened.close()


def test_scoring_two_instruments_at_a_time_equals_scoring_all_at_once(home, tmp_path, monkeypatch):
    monkeypatch.setattr(grading, "INSTRUMENTS_AT_ONCE", 2)
    whole = counterfactuals(home)
    assert whole["excess_move_pct"].count() > 30
    assert_frame_equal(counterfactuals(graded(tmp_path / "parts")), whole, check_exact=True)


def test_an_old_result_is_not_shown_once_voided_reopened_or_lost(home):
    voided, reopened, lost, *_ = before = counterfactuals(home)["skip_id"].tolist()
    void_skips(home, [voided])
    reopen_skips(home, {reopened: "a wrong price"})

    def waiting():
        rows = counterfactuals(home)
        assert rows["skip_id"].tolist() == before[1:]
        return rows.loc[rows["detail"] == NOT_RUN, "skip_id"].tolist()

    assert waiting() == [reopened]
    commit(
        home, COUNTERFACTUALS, Update(COUNTERFACTUALS.empty(), [Scope(where={"skip_id": [lost]})])
    )
    assert waiting() == [reopened, lost]
