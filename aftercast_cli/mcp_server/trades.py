"""Tools for trades. Like the commands, each imports pandas only when it is called."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from aftercast.home import Home
from aftercast.plain import plain
from aftercast.trades import records
from aftercast.trades.schemas import DECISIONS, ROUND_TRIPS, SCORECARD, SUMMARY, SummaryGrouping
from aftercast_cli.mcp_server.replies import (
    PAGE_ROWS,
    Explained,
    Limit,
    Offset,
    Page,
    Row,
    Ticker,
    explained,
    frame_page,
)

Horizon = Literal[30, 90, 365]
Account = Annotated[str | None, Field(description="An account's name, as results show it.")]
Since = Annotated[dt.date | None, Field(description="Only those from this date on.")]
Number = Annotated[float, Field(strict=True)]


class LoggedFill(BaseModel):
    new: bool = Field(description="False if exactly this fill was there already.")
    summary: str
    fill: Row


class CautionedPage(BaseModel):
    cautions: list[str] = Field(description="Pass these on with the figures.")
    groups: Page


def log_fill(
    home: Home,
    ticker: Ticker,
    side: Literal["buy", "sell", "short", "cover"],
    quantity: Number,
    price: Annotated[
        Number | Literal["close"],
        Field(description='As traded, or "close" for that day\'s close. Never a guess.'),
    ],
    date: Annotated[dt.date | None, Field(description="Default: today, where it trades.")] = None,
    account: Account = None,
    currency: Annotated[str | None, Field(description="If not the listing's.")] = None,
    fees: Number = 0.0,
    setup_type: str | None = None,
    reason: str | None = None,
    stop: Number | None = None,
) -> LoggedFill:
    """Record a purchase or sale that the user has already made. This places no order."""
    from pipelines.operations.trades import settle_listings

    fill, new = records.add_fill(
        *(home, ticker, side, quantity, price, date),
        account=account,
        currency=currency,
        fees=fees,
        setup_type=setup_type,
        reason=reason,
        stop=stop,
    )
    settle_listings(home, {fill["ticker"]})
    return LoggedFill(new=new, summary=records.recorded_text(fill, new), fill=plain(fill))


def trade_summary(
    home: Home, by: SummaryGrouping = "all", offset: Offset = 0, limit: Limit = PAGE_ROWS
) -> CautionedPage:
    """What the user's trades gained against the same money in the index.

    `pgr` and `plr` are the shares of gains and of losses that were realised. Nothing here is tested
    against luck: trade_scorecard does that.
    """
    from aftercast.trades import queries

    answer = queries.summary(home, by)
    groups = frame_page(answer.rows, SUMMARY, offset, limit)
    return CautionedPage(cautions=answer.cautions, groups=groups)


def trade_scorecard(
    home: Home,
    by: Annotated[
        str, Field(description="kind, habit, side, setup-type, account, year or any other field.")
    ] = "kind",
    horizon_days: Horizon = 30,
    account: Account = None,
    since: Since = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> CautionedPage:
    """Which of the user's decisions gain or lose against the index, and whether that is luck.

    Only `verdict` says what a mean amounts to.
    """
    from aftercast.trades import queries

    answer = queries.scorecard(home, by, horizon_days, queries.Filter(None, account, since))
    groups = frame_page(answer.rows, SCORECARD, offset, limit)
    return CautionedPage(cautions=[queries.HOW_TO_READ, *answer.cautions], groups=groups)


def taken_or_skipped(home: Home, offset: Offset = 0, limit: Limit = PAGE_ROWS) -> CautionedPage:
    """For each setup type, whether the trades that the user took did better than their skips."""
    from aftercast.report import taken_or_skipped as both

    groups = frame_page(both.compare(home), both.TAKEN_OR_SKIPPED, offset, limit)
    return CautionedPage(cautions=[both.HOW_TO_READ], groups=groups)


def list_trade_decisions(
    home: Home,
    ticker: Ticker | None = None,
    account: Account = None,
    since: Since = None,
    horizon_days: Horizon | None = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> Page:
    """Each day's buying or selling of a stock, newest first, with a row for each horizon.

    `edge_pct` is what a buy gained against the benchmark, or what a sale saved.
    """
    from aftercast.trades import queries

    rows = queries.decisions(home, queries.Filter(ticker, account, since), horizon_days)
    return frame_page(rows.iloc[::-1], DECISIONS, offset, limit)


def list_round_trips(
    home: Home,
    ticker: Ticker | None = None,
    account: Account = None,
    since: Since = None,
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> Page:
    """Positions from flat to flat, newest first. One without `closed` is at its last close."""
    from aftercast.trades import queries

    rows = queries.round_trips(home, queries.Filter(ticker, account, since))
    return frame_page(rows.iloc[::-1], ROUND_TRIPS, offset, limit)


def explain_trade(
    home: Home,
    ticker: Ticker,
    date: Annotated[dt.date | None, Field(description="Default: its latest decision's.")] = None,
    side: Literal["buy", "sell"] | None = None,
    account: Account = None,
) -> Explained:
    """Where a decision's grades came from: the closes and the arithmetic."""
    from aftercast.trades.report.explain import explain_decision

    return explained(explain_decision(home, ticker, date, side, account), 0, PAGE_ROWS)


READS = (
    trade_summary,
    trade_scorecard,
    taken_or_skipped,
    list_trade_decisions,
    list_round_trips,
    explain_trade,
)
WRITES = (log_fill,)
