"""Round trips: each position from flat to flat, with its result and its best and worst prices."""

import numpy as np
import pandas as pd

from aftercast.arrays import Floats, Rows
from aftercast.market.book import PriceBook, sort_keys
from aftercast.market.calendars import as_days
from aftercast.stats import percent_move
from aftercast.trades.rules.positions import DUST, NEVER, starts

NO_PRICES = "there are no prices for it, so its splits and dividends are unknown"
FROM_A_CLOSE = "shares that came without a price are counted from that day's close"
_LEG = ["position", "instrument_id", "date", "sign", "splits", "price", "stop"]


def find_round_trips(fills: pd.DataFrame, book: PriceBook) -> pd.DataFrame:
    """Return a row for each round trip. An open one is valued at the book's last close."""
    legs = _legs(fills)
    is_first = starts(legs["trip"])
    first, last = legs[is_first], legs[np.roll(is_first, -1)]
    opener, closer = fills.iloc[first["fill"]], fills.iloc[last["fill"]]
    ids, side = first["instrument_id"].to_numpy(), first["sign"].to_numpy()
    is_open = last["opens"].to_numpy() | (closer["after"].to_numpy() * side > 0)
    opened, closed = as_days(first["date"]), as_days(last["date"])
    end = book.last_row(ids, np.where(is_open, NEVER, closed))
    is_valued = ~is_open | ((end >= 0) & (book.day_of(end) >= closed))

    def total(values: "pd.Series[float] | Floats") -> Floats:
        return np.bincount(legs["trip"], values, len(first)).astype(np.float64)

    # The bars strictly between its dates; for an open one, all after its first.
    since = np.searchsorted(book.keys, sort_keys(ids, opened), side="right")
    until = np.where(is_open, end + 1, np.searchsorted(book.keys, sort_keys(ids, closed)))
    suspect = _first_suspects(book, since, end + 1)
    problem = _first_of(fills["problem"], legs)
    is_sound = (suspect < 0) & problem.isna().to_numpy() & (end >= 0)

    splits_now = book.factor_at(ids, book.day_of(end), splits_only=True)
    held = np.where(is_open, closer["after"], 0)
    close = np.where(is_sound & is_valued, np.append(book.bars["close"], np.nan)[end], np.nan)
    cost = total(legs["amount"].where(legs["opens"], 0))
    pnl = np.where(is_open, held * splits_now * close, 0)
    pnl -= total(legs["sign"] * legs["amount"] + legs["fees"])
    # A suspect step may be a split, and so may a sale of too many shares where there are no prices.
    steps = np.append(0, book.bars["suspect_step"].to_numpy().cumsum())
    is_oversold = (closer["shares"].abs() > closer["closing"] * (1 + DUST)).to_numpy()
    pnl[np.where(end < 0, is_oversold, steps[end + 1] > steps[since])] = np.nan
    paid = _paid_so_far(book)
    own_last = book.last_row(legs["instrument_id"], legs["date"])
    dividends = total(legs["sign"] * legs["shares"] * (paid[end][legs["trip"]] - paid[own_last]))

    start, low, high, risk = _decisions(legs, book)
    low = np.fmin(low, _fold(np.minimum, book.adjusted("low"), since, until))
    high = np.fmax(high, _fold(np.maximum, book.adjusted("high"), since, until))
    up, down = (np.where(is_sound, percent_move(start, price), np.nan) for price in (high, low))
    trips = opener[["account", "ticker", "currency", "position", "instrument_id"]]
    trips = trips.reset_index(drop=True)
    trips = trips.assign(
        side=pd.Series(np.where(side > 0, "long", "short"), dtype="str"),
        opened=opened.astype("datetime64[us]"),
        closed=pd.Series(closed.astype("datetime64[us]")).mask(is_open),
        cost=cost,
        fees=total(legs["fees"]),
        pnl=pnl,
        dividends=np.where(is_sound, dividends, np.nan),
        return_pct=pnl / np.where(cost > 0, cost, np.nan) * 100,
        r_multiple=pnl / risk,
        mfe_pct=np.where(side > 0, up, -down),
        mae_pct=np.where(side > 0, down, -up),
        valued_on=pd.Series(book.day_of(end).astype("datetime64[us]")).where(is_open & (close > 0)),
    )
    trips["number"] = trips.groupby(["position", "opened"]).cumcount() + 1
    given = fills["nature"].isin(["opening", "transfer"]) & fills["at_close"]
    notes = (
        pd.Series(suspect).map({row: book.why_suspect(row) for row in set(suspect) - {-1}}),
        pd.Series(NO_PRICES, trips.index).where(end < 0),
        pd.Series("there is no close since its last fill", trips.index).mask(is_valued),
        _first_of(pd.Series(FROM_A_CLOSE, fills.index).where(given), legs),
    )
    for note in notes:
        problem = problem.fillna(note.astype("str"))
    figures = trips.select_dtypes("float").round(6) + 0.0
    return trips.assign(**figures, detail=problem)


def _legs(fills: pd.DataFrame) -> pd.DataFrame:
    """Cut fills into the parts that are in round trips. One that reverses a position has two."""
    sizes = fills[["closing", "opening"]].to_numpy()
    fill, opens = np.nonzero(sizes)
    shares, whole = sizes[fill, opens], fills.iloc[fill]
    part = shares / whole["shares"].abs().to_numpy()
    begins = (opens == 1) & ((whole["before"] == 0) | (whole["closing"] > 0)).to_numpy()
    return (
        whole[_LEG]
        .reset_index(drop=True)
        .assign(
            fill=fill,
            trip=begins.cumsum() - 1,
            opens=opens == 1,
            shares=shares,
            amount=whole["amount"].to_numpy() * part,
            fees=whole["fees"].to_numpy() * part,
        )
    )


def _decisions(legs: pd.DataFrame, book: PriceBook) -> tuple[Floats, Floats, Floats, Floats]:
    """Give each trip's first, lowest and highest decision price, adjusted, and its first risk.

    The risk is what the first decision would have lost at its stop.
    """
    each = legs.assign(quantity=legs["shares"] * legs["splits"])
    grouped = each.groupby(["trip", "date", "sign"], sort=False)
    made = grouped[["amount", "quantity"]].sum().join(grouped[["instrument_id", "stop"]].first())
    made = made.reset_index()
    made["price"] = (made["amount"] / made["quantity"]).where(made["amount"] > 0)
    made["adjusted"] = made["price"] * book.factor_at(made["instrument_id"], made["date"])
    first, prices = made[starts(made["trip"])], made.groupby("trip")["adjusted"]
    risk = (first["price"] - first["stop"]) * first["sign"] * first["quantity"]
    start, low, high = first["adjusted"], prices.min(), prices.max()
    return start.to_numpy(), low.to_numpy(), high.to_numpy(), risk.where(risk > 0).to_numpy()


def _paid_so_far(book: PriceBook) -> Floats:
    """Add up what a share from before any split was paid, spin-offs at their value. Row -1 is 0."""
    bars = book.bars
    spun_off = bars["close"] * (bars["split"] / bars["listed_split"] - 1)
    paid = (bars["dividend"] + spun_off).to_numpy().copy()
    rows = np.flatnonzero(paid)
    paid[rows] *= book.factor_at(book.ids[rows], book.days[rows], splits_only=True)
    return np.append(pd.Series(paid).groupby(book.ids).cumsum(), 0)


def _fold(extreme: np.ufunc, prices: Floats, first: Rows, stop: Rows) -> Floats:
    """Give the extreme of the prices from each `first` up to its `stop`, or NaN for none."""
    if not len(first):
        return np.empty(0)
    # In order of `first`, the unwanted folds between the spans are short.
    order = np.argsort(first)
    folded = np.empty(len(first))
    folded[order] = extreme.reduceat(prices, np.column_stack([first, stop])[order].ravel())[::2]
    return np.where(stop > first, folded, np.nan)


def _first_suspects(book: PriceBook, first: Rows, stop: Rows) -> Rows:
    flags = book.bars[["suspect_step", "suspect_bar", "suspect_range"]].any(axis=1)
    flagged = np.append(np.flatnonzero(flags), len(flags))
    rows = flagged[np.searchsorted(flagged, first)]
    return np.where(rows < stop, rows, -1)


def _first_of(notes: "pd.Series[str]", legs: pd.DataFrame) -> "pd.Series[str]":
    """Give each trip the first note that any of its fills has."""
    own = notes.iloc[legs["fill"]].set_axis(pd.Index(legs["trip"]))
    given = own.dropna()
    return given[~given.index.duplicated()].reindex(range(own.index.nunique()))
