"""Prices and company figures, for every grader that needs them."""

from collections.abc import Sequence

import dagster as dg

from aftercast.breakers.evaluation.needs import figure_needs
from aftercast.breakers.stages import FIGURES_STAGE
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from aftercast.hypotheses.stages import BARS_STAGE
from aftercast.market.coverage import Need
from aftercast.market.freshness import outages, stale_prices, suspect_steps
from aftercast.registry import PRICE_STAGE, price_needs
from assets.checks import Problem, WarningCheck, nothing_waiting, waiting
from assets.display import Display
from assets.stage import Results, materialize, table_options
from resources.feeds.resource import Feeds
from resources.store import Store

_NOT_ASKED = "no record calls for any, or a feed has not answered: see the checks."
DAILY = Display(
    PRICE_STAGE,
    ("instrument_id", "close", "date", "open", "high", "low", "volume", "source"),
    f"No bars: the exchanges were shut, {_NOT_ASKED}",
)
HOURLY = Display(
    BARS_STAGE,
    ("instrument_id", "close", "time", "source"),
    f"No prices: {_NOT_ASKED}",
)
FIGURES = Display(
    FIGURES_STAGE,
    ("instrument_id", "revenue_growth_pct", "gross_margin_pct", "revenue", "quarter_end", "form"),
    "No watched company filed the day before, or the SEC has not answered: see the checks.",
)
HOURLY_FRESH = WarningCheck(
    "prices_fresh",
    "The feeds have answered for every coin that a hypothesis names.",
    lambda home, _: waiting(home, BARS_STAGE),
)
ALL_FILED = nothing_waiting(
    FIGURES_STAGE, fix="`aftercast doctor` tests the SEC's feed. It is asked again by itself."
)


def _price_checks(needs: Sequence[Need] = ()) -> tuple[WarningCheck, WarningCheck]:
    def not_fresh(home: Home, _: Update) -> list[Problem]:
        fix = "Import newer ones with `aftercast prices import FILE`, or " + (
            "run without --offline."
            if home.offline
            else "check the symbol: `aftercast prices rename` follows one that changed."
        )
        stale = [Problem(cause, fix) for cause in stale_prices(home, needs)]
        return [*map(Problem, outages(home, needs)), *stale]

    def suspect(home: Home, _: Update) -> list[Problem]:
        fix = "Import corrected bars, or say what happened with `aftercast prices event add`."
        return [Problem(cause, fix) for cause in suspect_steps(home, needs)]

    return (
        WarningCheck(
            "prices_fresh",
            "A feed has answered for every symbol in use, and their bars reach the last few days.",
            not_fresh,
        ),
        WarningCheck(
            "no_suspect_step",
            "No symbol in use has a step that looks like an error, such as an unlisted split, in "
            "the last 90 days or where a skip waits.",
            suspect,
        ),
    )


@dg.asset(group_name="market", **table_options(PRICE_STAGE, *_price_checks()))
def price_bars(context: dg.AssetExecutionContext, store: Store, feeds: Feeds) -> Results:
    """Fetch the daily bars that the records call for and the store lacks.

    A partition has the bars of that day, by each exchange's own date.
    """
    needs: list[Need] = []

    def fetch(home: Home, work: Work) -> Update:
        needs.extend(price_needs(home, work.now))
        # Whatever the partitions: undoing splits takes a request that runs through today anyway.
        return feeds.daily_update(home, needs, work.now)

    yield from materialize(context, store, DAILY, fetch, *_price_checks(needs))


@dg.asset(group_name="market", **table_options(BARS_STAGE, HOURLY_FRESH))
def crypto_bars(context: dg.AssetExecutionContext, store: Store, feeds: Feeds) -> Results:
    """Fetch the hourly prices that the hypotheses call for and the store lacks.

    A partition has the prices of the six hours from its start, in UTC.
    """
    yield from materialize(context, store, HOURLY, feeds.hourly_update, HOURLY_FRESH)


@dg.asset(group_name="market", **table_options(FIGURES_STAGE, ALL_FILED))
def company_figures(context: dg.AssetExecutionContext, store: Store, feeds: Feeds) -> Results:
    """Fetch the filings that may be due for the companies whose figures a breaker watches.

    A partition has the figures that became known on that day, the one after their filing.
    """

    def fetch(home: Home, work: Work) -> Update:
        # Whatever the partitions: the SEC's one reply has a company's whole history.
        return feeds.figures_update(home, figure_needs(home))

    yield from materialize(context, store, FIGURES, fetch, ALL_FILED)
