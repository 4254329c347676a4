"""Attribution in plain loops over dictionaries: the oracle for the vectorised rules."""

from datetime import timedelta
from itertools import pairwise, permutations, product

from aftercast.attribution.rules.taxonomy import GROUPS

MULTIPLIER = {-2: 0.5, -1: 0.75, 1: 1.25, 2: 1.5}
WEEK = timedelta(days=7)


def scaled(weights):
    total = sum(weights.values())
    return {symbol: weight / total for symbol, weight in weights.items()}


def capped(weights, neutral):
    weights, full = dict(weights), set()
    while over := [s for s in weights if s not in full and weights[s] > 2 * neutral[s]]:
        excess = sum(weights[symbol] - 2 * neutral[symbol] for symbol in over)
        full.update(over)
        free = sum(weight for symbol, weight in weights.items() if symbol not in full)
        for symbol in weights:
            grown = weights[symbol] * (1 + excess / free)
            weights[symbol] = 2 * neutral[symbol] if symbol in full else grown
    return weights


def neutral_of(chain):
    exact = all(holding.score and holding.score > 0 for holding in chain.holdings)
    return scaled({holding.symbol: holding.score if exact else 1 for holding in chain.holdings})


def applies(tilt, classes, every_tilt):
    if tilt.group != "regions":
        return tilt.key in classes.keys(tilt.group)
    tilted = {other.key for other in every_tilt if other.group == "regions"}
    return tilt.key == next((key for key in classes.keys("regions") if key in tilted), None)


def model_return(chain, classes, returns, tilts):
    neutral = neutral_of(chain)
    weights = dict(neutral)
    for symbol, tilt in product(weights, tilts):
        if applies(tilt, classes[symbol], chain.view.tilts):
            weights[symbol] *= MULTIPLIER[tilt.size]
    weights = capped(scaled(weights), neutral)
    kept = scaled({symbol: neutral[symbol] for symbol in returns})
    weights = capped(scaled({symbol: weights[symbol] for symbol in returns}), kept)
    return sum(weights[symbol] * returns[symbol] for symbol in returns)


def average_gain(orders, worth):
    """What each player adds on arriving, averaged over the orders."""
    gains = dict.fromkeys(orders[0], 0.0)
    for order in orders:
        for at, player in enumerate(order):
            gains[player] += (worth(order[: at + 1]) - worth(order[:at])) / len(orders)
    return gains


def by_group(chain, classes, returns):
    def worth(groups):
        tilts = [tilt for tilt in chain.view.tilts if tilt.group in groups]
        return model_return(chain, classes, returns, tilts)

    return average_gain(list(permutations(GROUPS)), worth)


def by_tilt(chain, classes, returns):
    inner = {g: list(permutations(t for t in chain.view.tilts if t.group == g)) for g in GROUPS}
    orders = [
        sum(parts, ())
        for groups in permutations(GROUPS)
        for parts in product(*(inner[group] for group in groups))
    ]
    return average_gain(orders, lambda tilts: model_return(chain, classes, returns, tilts))


def holding_return(bars, rates, decided, next_decided, window):
    """`bars` maps a day to (close, dividend, split). `rates` is None for the base currency."""
    days = sorted(day for day in bars if day <= window.end)
    carried = [day for day in days if decided < day < window.start and window.start - day <= WEEK]
    eve = max(decided, window.start - timedelta(1))
    fresh = [day for day in days if eve < day <= eve + WEEK]
    if not carried and not fresh:
        return None
    entry, end = carried[-1] if carried else fresh[0], days[-1]
    if next_decided:
        sale = [day for day in days if next_decided < day <= next_decided + WEEK]
        end = sale[0] if sale else max(day for day in days if day <= next_decided)

    growth = 1.0
    for before, day in pairwise(days):
        if entry < day <= end:
            close, dividend, split = bars[day]
            growth *= (close + dividend) * split / bars[before][0]
    if rates is not None:
        first, last = (max((d for d in rates if d <= day), default=None) for day in (entry, end))
        if first is None or entry - first > WEEK:
            return None
        growth *= rates[last][0] / rates[first][0]
    return growth - 1


def period_returns(world, chain, following):
    returns = {
        holding.symbol: holding_return(
            world.bars.get(holding.symbol, {}),
            world.bars["EURUSD=X"] if holding.symbol.endswith(".PA") else None,
            chain.decided,
            following and following.decided,
            world.window,
        )
        for holding in chain.holdings
    }
    return {symbol: value for symbol, value in returns.items() if value is not None}


def active_return(chain, returns):
    recorded = scaled({h.symbol: h.weight for h in chain.holdings if h.symbol in returns})
    neutral = scaled({symbol: neutral_of(chain)[symbol] for symbol in returns})
    return sum((recorded[symbol] - neutral[symbol]) * returns[symbol] for symbol in returns)
