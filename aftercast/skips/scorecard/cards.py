"""The scorecard of a home's skips: its rows, its total, and what to say beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from aftercast.evidence.portfolio import DailyGains
from aftercast.home import Home
from aftercast.skips.history import CORRECTION, PLAN, edited_late
from aftercast.skips.results import counterfactuals
from aftercast.skips.scorecard import text as words
from aftercast.skips.scorecard.groups import Groups, find_groups
from aftercast.skips.scorecard.kept_gains import read_gains
from aftercast.skips.scorecard.slices import Slice
from aftercast.skips.scorecard.tally import fridays, made_by, tally, tally_history
from aftercast.skips.scorecard.verdicts import are_alike
from aftercast.store.frames import is_among


@dataclass
class Scorecard:
    """Rows of `counterfactuals`, summed up. Each part is worked out when it is first asked for."""

    home: Home
    results: pd.DataFrame
    gains: DailyGains
    by: str = "reason"

    @cached_property
    def groups(self) -> Groups:
        return find_groups(self.home, self.results, self.by)

    @cached_property
    def rows(self) -> pd.DataFrame:
        return tally(self.results, self.gains, self.groups, self.home.settings.report.scorecard)

    @cached_property
    def total(self) -> pd.DataFrame:
        """Give the one row of all these skips, or no row if there are none."""
        return tally(self.results, self.gains, "all", self.home.settings.report.scorecard)

    @property
    def alike(self) -> bool:
        """Tell whether the total has a verdict that no row stands out from."""
        return not self.total.empty and are_alike(self.rows, self.total.iloc[0])

    def history(self) -> pd.DataFrame:
        when, rules = fridays(self.home, self.results), self.home.settings.report.scorecard
        return tally_history(self.results, self.gains, when, self.groups, rules)

    def notes(self) -> Sequence[str]:
        """Say whether the rows are all alike, and what else was changed in hindsight."""
        notes = [words.alike_text(self.total.iloc[0])] if self.alike else []
        counted_in = {
            PLAN: self.results["plan_result"].notna(),
            CORRECTION: self.results["status"] == "scored",
        }
        with self.home.ledger.read() as conn:
            for kind, rows in counted_in.items():
                late = pd.Series(edited_late(conn, kind), dtype="str")
                if count := is_among(self.results["skip_id"][rows], late).sum():
                    notes.append(words.late_edits_text(kind, count))
        return notes


def scorecard_of(home: Home, results: pd.DataFrame, by: str = "reason") -> Scorecard:
    results = made_by(results, home.now())
    return Scorecard(home, results, read_gains(home, results), by)


def read_scorecard(home: Home, by: str = "reason", chosen: Slice | None = None) -> Scorecard:
    """Sum up the home's skips, or a slice of them."""
    results = counterfactuals(home, chosen.since if chosen else None)
    if chosen and chosen.skip_ids is not None:
        results = results[is_among(results["skip_id"], chosen.skip_ids)]
    return scorecard_of(home, results, by)
