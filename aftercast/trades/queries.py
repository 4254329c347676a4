"""What the command line, the Python API and MCP ask of trades, each with its cautions."""

from dataclasses import dataclass
from datetime import date
from typing import get_args

import pandas as pd

from aftercast.errors import UsageError
from aftercast.home import Home
from aftercast.market.instruments import lookup
from aftercast.market.symbols import normalise
from aftercast.trades import results
from aftercast.trades.cautions import about_fills, about_money
from aftercast.trades.journal import load_journal
from aftercast.trades.schemas import HORIZONS, SummaryGrouping
from aftercast.trades.scorecard.groups import FIELDS, field_named
from aftercast.trades.scorecard.tally import evidence_of, tally
from aftercast.trades.summary import summarise, valued_fills
from aftercast.wording import counted

HOW_TO_READ = (
    "An edge is what a buy gained against the benchmark, or what a sale saved. Each further "
    "grouping that you try gives luck another chance. This describes the past and "
    "proposes no trade."
)


@dataclass(frozen=True)
class Answer:
    rows: pd.DataFrame
    cautions: list[str]


@dataclass(frozen=True)
class Filter:
    ticker: str | None = None
    account: str | None = None
    since: date | None = None

    def keep(self, home: Home, rows: pd.DataFrame, day: str) -> pd.DataFrame:
        if self.ticker:
            symbol = normalise(self.ticker, home.settings)
            with home.ledger.read() as conn:
                known = lookup(conn, symbol)
            rows = rows[(rows["ticker"] == symbol) | (rows["instrument_id"] == known)]
        if self.account:
            rows = rows[rows["account"].str.casefold() == self.account.strip().casefold()]
        return rows[rows[day] >= pd.Timestamp(self.since)] if self.since else rows


def decisions(home: Home, wanted: Filter, horizon: int | None = None) -> pd.DataFrame:
    rows = wanted.keep(home, results.decisions(home), "date")
    return rows if horizon is None else rows[rows["horizon_days"] == _checked(horizon)]


def round_trips(home: Home, wanted: Filter) -> pd.DataFrame:
    return wanted.keep(home, results.round_trips(home), "opened")


def summary(home: Home, by: SummaryGrouping = "all") -> Answer:
    if by not in get_args(SummaryGrouping):
        raise UsageError(f"{by!r} is not one of year, account, ticker.")
    journal = load_journal(home, home.now())
    valued = valued_fills(home, journal, by_year=by == "year")
    cautions = [*about_fills(home, journal), *about_money(home, journal, valued)]
    return Answer(summarise(journal, valued, by), cautions)


def scorecard(home: Home, by: str, horizon: int, wanted: Filter) -> Answer:
    journal = load_journal(home, home.now())
    rows = wanted.keep(home, results.decisions(home, journal), "date")
    field, evidence = field_named(by, rows), evidence_of(rows, _checked(horizon), journal)
    made, cautions = evidence.decisions, []
    if len(stuck := made[~evidence.counts & (made["status"] != "open")]):
        last = stuck.iloc[-1]
        cautions.append(
            f"Left out: {counted(len(stuck), 'decision')} without a grade that counts. For "
            f"{last['ticker']} on {last['date']:%Y-%m-%d}, {last['detail']}."
        )
    if field in ("setup-type", "reason") or field not in FIELDS:
        cautions.append("A label that was written after the result was known proves nothing.")
    return Answer(tally(evidence, field, home.settings.report.scorecard), cautions)


def _checked(horizon: int) -> int:
    if horizon not in HORIZONS:
        raise UsageError(f"The horizon is 30, 90 or 365 days, not {horizon}.")
    return horizon
