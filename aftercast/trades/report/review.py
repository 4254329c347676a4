"""All that the page and `review` say of the trades, read once."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from aftercast.home import Home
from aftercast.market.calendars import as_days
from aftercast.trades import results
from aftercast.trades.cautions import about_fills, about_money
from aftercast.trades.journal import Journal, load_journal
from aftercast.trades.schemas import HORIZONS
from aftercast.trades.scorecard.tally import Evidence, evidence_of, tally
from aftercast.trades.summary import summarise, valued_fills


@dataclass(frozen=True)
class Review:
    journal: Journal
    # The fills as `valued_fills` gives them, and their one row of `SUMMARY`, if there are any.
    valued: pd.DataFrame
    summary: Any
    # Over every horizon.
    decisions: pd.DataFrame
    # Over the shortest, as are the scorecards, which are by their field.
    evidence: Evidence
    cards: dict[str, pd.DataFrame]
    # The decisions that count there, with `value`: what each added, in the base currency.
    scored: pd.DataFrame
    round_trips: pd.DataFrame
    cautions: list[str]


def read_review(home: Home) -> Review:
    journal = load_journal(home, home.now())
    valued, decisions = valued_fills(home, journal), results.decisions(home, journal)
    evidence = evidence_of(decisions, HORIZONS[0], journal)
    fields = ["side", "habit", "kind", *["setup-type"] * int(decisions["setup_type"].notna().any())]
    scored = evidence.decisions[evidence.counts]
    rate = journal.rates.of_rows(
        scored["currency"], journal.base_currency, as_days(scored["expiry"])
    )
    return Review(
        journal,
        valued,
        next(summarise(journal, valued).itertuples(), None),
        decisions,
        evidence,
        {field: tally(evidence, field, home.settings.report.scorecard) for field in fields},
        scored.assign(value=scored["value_added"] * rate),
        results.round_trips(home, journal),
        [*about_fills(home, journal), *about_money(home, journal, valued)],
    )
