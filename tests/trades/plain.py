"""The rules for trades as a pandas loop, a fill and a decision at a time.

It assumes sound prices in one currency, on the benchmark's own days, and long positions only.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

HORIZONS = (30, 90, 365)
DECISION_KEY = ["account", "ticker", "date", "side", "horizon_days"]


@dataclass
class Position:
    """Shares and prices are those from before any split."""

    shares: float = 0.0
    cost: float = 0.0
    # The fills of its round trip.
    fills: list = field(default_factory=list)


def grade(fills, bars, index):
    """Return the scored decisions, the closed round trips and the summary's figures."""
    prices = {ticker: _adjusted(own) for ticker, own in bars.items()}
    closes = pd.DataFrame({ticker: own["close"] for ticker, own in prices.items()}).copy()
    index = _adjusted(index)
    index["grown"] = index["close"] * (1 + index["dividend"] / index["close"]).cumprod()
    for own in prices.values():
        own["reinvested"] = own["dividend"] * index["grown"].iloc[-1] / index["grown"]
    lows, highs = (
        pd.DataFrame({t: own[n] for t, own in prices.items()}).copy() for n in ("low", "high")
    )
    decisions, trips, tally = [], [], Counter()
    for _, own in fills.groupby("account"):
        positions, sizes = defaultdict(Position), []
        for day, made in own.groupby("date"):
            began = {t: p.cost / p.shares for t, p in positions.items() if p.shares}
            today = {}
            for fill in made.itertuples():
                tally["versus_index"] += _versus_index(fill, prices[fill.ticker], index)
                _apply(fill, positions[fill.ticker], prices[fill.ticker], today, trips)
            kept = closes.columns.get_indexer(list(began.keys() - set(made["ticker"])))
            for decision in sorted(today.values(), key=lambda each: each["ticker"]):
                traded = prices[decision["ticker"]]
                decision["habits"] = _habits(decision, traded, sizes)
                sizes.append(decision["amount"])
                decisions += _grades(decision, traded, index, closes, kept)
            tally.update(_disposition(began, today, lows.loc[day], highs.loc[day]))
    gains, losses = (tally[f"realised_{each}"] for each in ("gains", "losses"))
    with np.errstate(invalid="ignore"):
        tally["pgr"] = np.divide(gains, gains + tally["paper_gains"])
        tally["plr"] = np.divide(losses, losses + tally["paper_losses"])
    return pd.DataFrame(decisions), pd.DataFrame(trips), tally


def assert_same(ours, theirs):
    (decisions, trips, summary), (their_decisions, their_trips, tally) = ours, theirs
    decisions = decisions[decisions["status"] == "scored"].sort_values(DECISION_KEY)
    their_decisions = their_decisions.sort_values(DECISION_KEY)
    for name in (*DECISION_KEY, "kind", "habits"):
        assert_array_equal(decisions[name].fillna(""), their_decisions[name])
    figures = ["quantity", "end_move_pct", "edge_pct", "versus_kept_pct"]
    assert_allclose(decisions[figures], their_decisions[figures], rtol=0, atol=1e-5)
    trips, their_trips = (
        rows.dropna(subset="closed").sort_values(["account", "ticker", "opened"], kind="stable")
        for rows in (trips, their_trips)
    )
    figures = ["cost", "pnl", "dividends", "mfe_pct", "mae_pct"]
    assert_allclose(trips[figures], their_trips[figures], rtol=0, atol=1e-5)
    for name in ("versus_index", "pgr", "plr"):
        assert_allclose(summary[name], tally[name], rtol=1e-9, atol=1e-5)


def _adjusted(bars):
    traded = bars.set_index("date")
    shares = traded["split"].cumprod()
    names = traded.columns.intersection(["high", "low", "close", "dividend"])
    return traded[names].mul(shares, axis=0).assign(shares=shares)


def _apply(fill, position, bars, today, trips):
    splits = bars.at[fill.date, "shares"]
    shares, amount = fill.quantity / splits, fill.quantity * fill.price
    start = {name: getattr(fill, name) for name in DECISION_KEY[:-1]}
    start["average"] = position.cost / position.shares if position.shares else np.nan
    start |= {"quantity": 0, "amount": 0, "kind": "add" if position.shares else "open"}
    decision = today.setdefault((fill.ticker, fill.side), start)
    decision["quantity"] += fill.quantity
    decision["amount"] += amount
    decision["start"] = decision["amount"] / decision["quantity"] * splits
    position.fills.append((fill, shares, amount))
    if fill.side == "buy":
        position.shares, position.cost = (
            position.shares + shares,
            position.cost + amount + fill.fees,
        )
    elif shares < position.shares * (1 - 1e-9):
        position.cost *= 1 - shares / position.shares
        position.shares, decision["kind"] = position.shares - shares, "trim"
    else:
        trips.append(_round_trip(position.fills, bars))
        position.shares, position.cost, position.fills, decision["kind"] = 0, 0, [], "close"


def _round_trip(fills, bars):
    first, last, day = fills[0][0], fills[-1][0], pd.Timedelta(days=1)
    trip, made = Counter(), defaultdict(lambda: np.zeros(2))
    for fill, shares, amount in fills:
        sign = 1 if fill.side == "buy" else -1
        trip["cost"] += amount * (sign > 0)
        trip["pnl"] -= sign * amount + fill.fees
        trip["dividends"] += sign * shares * bars["dividend"].loc[fill.date + day : last.date].sum()
        made[fill.date, fill.side] += (amount, shares)
    prices = [amount / shares for amount, shares in made.values()]
    between = bars.loc[first.date + day : last.date - day]
    best, worst = max([*prices, *between["high"]]), min([*prices, *between["low"]])
    names = {"account": first.account, "ticker": first.ticker}
    moves = {"mfe_pct": _move(prices[0], best), "mae_pct": _move(prices[0], worst)}
    return names | {"opened": first.date, "closed": last.date} | dict(trip) | moves


def _habits(decision, bars, sizes):
    earlier = bars["close"].loc[: decision["date"] - pd.Timedelta(days=1)]
    run = _move(earlier.iloc[-21], earlier.iloc[-1]) if len(earlier) > 20 else 0
    gain, is_buy = _move(decision["average"], decision["start"]), decision["side"] == "buy"
    habits = {
        "chased": is_buy and run > 10,
        "bought_the_dip": is_buy and run < -10,
        "averaged_down": is_buy and gain < 0,
        "sold_a_winner": not is_buy and gain > 0,
        "sold_a_loser": not is_buy and gain < 0,
        "oversized": len(sizes) >= 20 and decision["amount"] > 2.00000001 * np.median(sizes[-20:]),
    }
    return " ".join(name for name, holds in habits.items() if holds)


def _grades(decision, bars, index, closes, kept):
    day, is_buy = decision["date"], decision["side"] == "buy"
    for horizon in HORIZONS:
        expiry = day + pd.Timedelta(days=horizon)
        if expiry > index.index[-1]:
            return
        move = _move(decision["start"], bars["close"].loc[day:expiry].iloc[-1])
        benchmark = index["close"].loc[day:expiry]
        excess, versus_kept = move - _move(benchmark.iloc[0], benchmark.iloc[-1]), np.nan
        if len(kept) and not is_buy:
            window = closes.loc[day:expiry].to_numpy()
            versus_kept = _move(window[0, kept], window[-1, kept]).mean() - move
        yield decision | {
            "horizon_days": horizon,
            "end_move_pct": move,
            "edge_pct": excess if is_buy else -excess,
            "versus_kept_pct": versus_kept,
        }


def _versus_index(fill, bars, index):
    sign, grown = 1 if fill.side == "buy" else -1, index["grown"]
    dividends = bars["reinvested"].loc[fill.date + pd.Timedelta(days=1) :].sum()
    worth = fill.quantity / bars.at[fill.date, "shares"] * (bars["close"].iloc[-1] + dividends)
    paid = sign * fill.quantity * fill.price + fill.fees
    return sign * worth - paid * grown.iloc[-1] / grown.at[fill.date]


def _disposition(began, today, lows, highs):
    sold = {ticker: each for (ticker, side), each in today.items() if side == "sell"}
    if not sold or len({*began, *sold}) < 2:
        return
    for each in sold.values():
        if gain := _move(each["average"], each["start"]):
            yield "realised_gains" if gain > 0 else "realised_losses"
    for ticker in began.keys() - sold.keys():
        if lows[ticker] > began[ticker]:
            yield "paper_gains"
        elif highs[ticker] < began[ticker]:
            yield "paper_losses"


def _move(start, end):
    return np.round((end / start - 1) * 100, 6)
