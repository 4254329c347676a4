"""Loading the fills with their prices, in the form that the rules take."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
import pandas as pd
import sqlalchemy as sa

from aftercast.engine.sharing import shared
from aftercast.home import Home
from aftercast.market.book import PriceBook, load_book
from aftercast.market.calendars import as_days
from aftercast.market.conversion import ExchangeRates, Pair, load_rates
from aftercast.market.instruments import Directory, describe
from aftercast.market.schemas import PRICE_BARS
from aftercast.store.frames import read_frame
from aftercast.store.tables.trades import fills as stored
from aftercast.trades.live import IS_LIVE, TOPIC
from aftercast.trades.needs import WARM_UP
from aftercast.trades.rules.decisions import gather_decisions
from aftercast.trades.rules.habits import label_habits
from aftercast.trades.rules.positions import follow_positions
from aftercast.trades.rules.same_money import Growth
from aftercast.windows.benchmark import benchmark_of
from aftercast.windows.causes import mismatch_text
from aftercast.windows.scoring import score

_READ = (
    *("account", "instrument_id", "ticker", "date", "time", "sequence", "side", "nature", "short"),
    *("quantity", "price", "currency", "fees", "fees_currency"),
    *("setup_type", "reason", "stop", "other_fields"),
)


@dataclass(frozen=True)
class Journal:
    """The fills made by `now`, sorted by position and time, with a plain row index.

    Beyond the stored columns, and those of `follow_positions`, they have:

    - `currency`: the listing's, which `price`, `stop`, `fees`, `amount` and `outlay` are in.
    - `position` and `account_number`: numbers for grouping. `minute` orders a day's fills.
    - `sign`: 1 for a buy. `splits`: that day's shares for each share before any split.
    - `at_close`: no price was given. `problem`: why the price cannot be used, if it cannot.
    - `benchmark`, and `benchmark_id` in the book, or -1.
    """

    fills: pd.DataFrame
    book: PriceBook
    rates: ExchangeRates
    now: datetime
    base_currency: str

    @cached_property
    def decisions(self) -> pd.DataFrame:
        return gather_decisions(self.fills)

    @cached_property
    def habits(self) -> "pd.Series[str]":
        """Label the decisions, sized in their account's first currency, which later fills keep."""
        made, days = self.decisions, as_days(self.decisions["date"])
        earliest = made[["account", "date", "currency"]].sort_values("date", kind="stable")
        first = made["account"].map(earliest.groupby("account")["currency"].first()).astype("str")
        own = self.rates.of_rows(made["currency"], self.base_currency, days)
        usual = self.rates.of_rows(first, self.base_currency, days)
        sizes = made["amount"].to_numpy() * np.where(made["currency"] == first, 1, own / usual)
        return label_habits(made, sizes, self.book)

    @cached_property
    def benchmark_ids(self) -> "pd.Series[int]":
        """Give each traded instrument's `benchmark_id`."""
        return self.fills.groupby("instrument_id")["benchmark_id"].first()

    @cached_property
    def growth(self) -> Growth:
        return Growth(self.book, self.benchmark_ids)


def load_journal(home: Home, now: datetime) -> Journal:
    """Load the live fills whose symbol is known, and the bars and rates that they need.

    The page sums up every fill, so a run loads them all, once, for it and the three stages.
    """
    # A Friday's digest is of the week's end, and must not push the present's journal out.
    name = "journal" if home.now() - now < timedelta(minutes=1) else "earlier journal"
    return shared(home, name, (TOPIC, PRICE_BARS.name), now, lambda: _load(home, now))


def _load(home: Home, now: datetime) -> Journal:
    query = sa.select(*stored.c[_READ]).where(IS_LIVE, stored.c.instrument_id.is_not(None))
    with home.ledger.read() as conn:
        fills, instruments, directory = read_frame(conn, query), describe(conn), Directory(conn)
    own = [instruments[each] for each in fills["instrument_id"].unique()]
    today = {one.id: pd.Timestamp(one.market.today(now)) for one in own}
    fills = _in_order(fills[fills["date"] <= pd.to_datetime(fills["instrument_id"].map(today))])

    ids = fills["instrument_id"]
    benchmarks = {one.id: benchmark_of(one.symbol, home.settings) for one in own}
    known = {each: directory.lookup(symbol or "") or -1 for each, symbol in benchmarks.items()}
    listed = ids.map({one.id: one.currency for one in own}).astype("str")
    paid_in = fills["currency"].fillna(listed)
    fills = fills.assign(
        benchmark=ids.map(benchmarks).astype("str"),
        benchmark_id=ids.map(known).astype("int64"),
        currency=listed,
        price_currency=paid_in,
        fees_currency=fills["fees_currency"].fillna(paid_in),
    )
    first = (fills["date"].min().date() if len(fills) else now.date()) - WARM_UP
    book = load_book(home, {*known, *known.values()} - {-1}, now, first, keep_halts=True)
    base = home.settings.attribution.base_currency
    rates = load_rates(home, _pairs(fills, base), first, now)
    return Journal(follow_positions(_priced(home, fills, book, rates, now)), book, rates, now, base)


def _in_order(fills: pd.DataFrame) -> pd.DataFrame:
    """Sort by position and time. Opening positions come first in their day."""
    fills = fills.assign(
        account_number=pd.factorize(fills["account"], sort=True)[0],
        minute=pd.factorize(fills["time"], sort=True)[0],
        later=fills["nature"] != "opening",
    )
    position = ["account_number", "instrument_id"]
    keys = [fills[name] for name in (*position, "date", "later", "sequence", "minute")]
    fills = fills.iloc[np.lexsort(keys[::-1])].drop(columns=["later", "time", "sequence"])
    return fills.assign(position=fills.groupby(position).ngroup()).reset_index(drop=True)


def _pairs(fills: pd.DataFrame, base: str) -> set[Pair]:
    kinds = fills[["currency", "price_currency", "fees_currency"]].drop_duplicates().to_numpy()
    return {pair for own, *paid in kinds for pair in ((own, base), *((p, own) for p in paid))}


def _priced(
    home: Home, fills: pd.DataFrame, book: PriceBook, rates: ExchangeRates, now: datetime
) -> pd.DataFrame:
    """Put each fill's money in its listing's currency, and check its price against that day's."""
    ids, days, listed = fills["instrument_id"], as_days(fills["date"]), fills["currency"]
    rate = rates.of_rows(fills["price_currency"], listed, days)
    fees = fills["fees"] * rates.of_rows(fills["fees_currency"], listed, days)
    fees, at_close = fees.mask(fills["fees"] == 0, 0), ~(fills["price"] > 0)
    quoted = (fills["price"] * rate).mask(at_close)
    that_day = fills[["instrument_id", "date", "side"]].assign(expiry=fills["date"], price=quoted)
    checked = score(that_day, book, now, home.settings.skips)
    price = quoted.mask(at_close & (checked["suspect_row"] < 0), checked["start_price"])

    problem = pd.Series(None, fills.index, "str")
    problem[at_close & price.isna()] = "there is no sound close for that day to take as its price"
    for name, lacking in (("fees", fees.isna()), ("price", price.isna() & ~at_close)):
        pair = fills.loc[lacking, f"{name}_currency"] + " to " + listed[lacking]
        problem[lacking] = "there is no exchange rate from " + pair + " for that day"
    # Shares that were brought in may have been bought long before their date.
    misfit = ~checked["price_fits"] & ~at_close & ~fills["nature"].isin(["opening", "transfer"])
    misfit &= book.day_of(book.last_row(ids, days + 7)) >= days
    problem[misfit] = [
        mismatch_text(book.instruments[each].symbol, paid, paid / ratio)
        for each, paid, ratio in zip(ids[misfit], price[misfit], checked["price_ratio"][misfit])  # noqa: B905
    ]
    sign = np.where(fills["side"] == "buy", 1, -1)
    splits, amount = book.factor_at(ids, days, splits_only=True), fills["quantity"] * price
    return fills.drop(columns=["price_currency", "fees_currency"]).assign(
        price=price,
        stop=fills["stop"] * rate,
        fees=fees,
        at_close=at_close,
        problem=problem,
        sign=sign,
        splits=splits,
        shares=sign * fills["quantity"] / splits,
        amount=amount,
        outlay=sign * amount + fees,
    )
