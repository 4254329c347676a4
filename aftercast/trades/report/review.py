"""All that the page and `review` say of the trades, read once."""

import math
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
    # Every horizon's rows of `trade_decisions`.
    decisions: pd.DataFrame
    # Over the shortest horizon, where a verdict comes soonest.
    evidence: Evidence
    # Over the horizon nearest to how long positions are held, where the money is made or lost.
    held: Evidence
    # Scorecards by their field. That by side is of `held`.
    cards: dict[str, pd.DataFrame]
    # The decisions that count in `held`, with `value`: what each added, in the base currency.
    scored: pd.DataFrame
    round_trips: pd.DataFrame
    cautions: list[str]


def read_review(home: Home) -> Review:
    journal = load_journal(home, home.now())
    valued, decisions = valued_fills(home, journal), results.decisions(home, journal)
    trips, rules = results.round_trips(home, journal), home.settings.report.scorecard
    evidence = held = evidence_of(decisions, HORIZONS[0], journal)
    if (horizon := _holding_horizon(decisions, trips)) != evidence.horizon:
        held = evidence_of(decisions, horizon, journal)
    fields = ["habit", "kind", *["setup-type"] * int(decisions["setup_type"].notna().any())]
    cards = {"side": tally(held, "side", rules)} | {f: tally(evidence, f, rules) for f in fields}
    scored = held.decisions[held.counts]
    ended = as_days(scored["expiry"])
    rate = journal.rates.of_rows(scored["currency"], journal.base_currency, ended)
    return Review(
        journal,
        valued,
        next(summarise(journal, valued).itertuples(), None),
        decisions,
        evidence,
        held,
        cards,
        scored.assign(value=scored["value_added"] * rate),
        trips,
        [*about_fills(home, journal), *about_money(home, journal, valued)],
    )


def _holding_horizon(decisions: pd.DataFrame, trips: pd.DataFrame) -> int:
    """Choose the horizon nearest to the median trip, of those with most decisions scored."""
    days = (trips["closed"].fillna(trips["valued_on"]) - trips["opened"]).dt.days.dropna()
    usual = max(days.median(), 1) if len(days) else 1
    reached = (decisions["status"] == "scored").groupby(decisions["horizon_days"]).mean()
    usable = [horizon for horizon in HORIZONS if reached.get(horizon, 0) > 0.5] or HORIZONS[:1]
    return min(usable, key=lambda horizon: abs(math.log(horizon / usual)))
