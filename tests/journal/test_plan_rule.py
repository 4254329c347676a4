"""The rule for plans against a plain loop, and against figures worked by hand."""

import math

import numpy as np
import pandas as pd
import pytest

from aftercast.market.book import PriceBook
from aftercast.skips.plans.rule import follow

NAN = math.nan
DAYS = pd.bdate_range("2024-01-01", periods=120).as_unit("us")


def plain_plan(bars, side, price, stop, target, entry):
    """Return (result, exit, R). `bars` are (open, high, low, close), and what is absent is NaN."""
    if side == "short":
        mirrored = [(-o, -low, -high, -c) for o, high, low, c in bars]
        result, out, r = plain_plan(mirrored, "long", -price, -stop, -target, -entry)
        return result, -out, r
    entry = price if math.isnan(entry) else entry
    fill = price if entry == price else None

    def ended(result, out):
        return result, out, (out - fill) / (entry - stop)

    for opened, high, low, close in bars:
        if fill is None:
            if entry > price and high >= entry:
                fill = max(opened, entry)
            elif entry < price and low <= entry:
                fill = min(opened, entry)
            else:
                continue
            if close <= stop:
                return ended("stopped", stop if fill > stop else close)
            if close >= target:
                return ended("target", target if fill < target else close)
        elif opened <= stop or opened >= target:
            return ended("stopped" if opened <= stop else "target", opened)
        elif low <= stop:
            return ended("both" if high >= target else "stopped", stop)
        elif high >= target:
            return ended("target", target)
    return ("not_entered", NAN, NAN) if fill is None else ended("expired", bars[-1][3])


def book_of(bars, split_row=None):
    """Store bars that are in the first day's shares as they would have traded."""
    factor = np.where(np.arange(len(bars)) >= (split_row or len(bars)), 4.0, 1.0)
    frame = pd.DataFrame(bars, columns=["open", "high", "low", "close"]).div(factor, axis=0)
    frame = frame.assign(instrument_id=0, date=DAYS[: len(bars)], factor=factor)
    splits = pd.DataFrame({"instrument_id": 0, "date": DAYS[[split_row or -1]], "ratio": 4.0})
    return PriceBook(frame, splits, {})


@pytest.mark.parametrize("seed", range(3))
def test_the_rule_equals_a_plain_loop(seed):
    random, split = np.random.default_rng(seed), 60
    # Whole numbers, so that bars often meet a level exactly.
    walk = 200 + random.integers(-4, 5, 2 * len(DAYS)).cumsum().reshape(-1, 2)
    reach = random.integers(0, 4, (2, len(DAYS)))
    bars = np.column_stack([walk[:, 0], walk.max(1) + reach[0], walk.min(1) - reach[1], walk[:, 1]])
    plans, expected = [], []
    for _ in range(1500):
        first, sign = int(random.integers(100)), int(random.choice([1, -1]))
        last, price = first + int(random.integers(1, 20)), bars[first, 3]
        entry = price + random.integers(-8, 9)
        levels = [entry - sign * random.integers(1, 14), entry + sign * random.integers(1, 14)]
        levels = np.where(np.arange(2) == random.integers(6), NAN, levels).tolist()
        levels.append(NAN if entry == price and first % 2 else entry)
        side, shares = "long" if sign > 0 else "short", 4 if first >= split else 1
        result, out, r = plain_plan(bars[first + 1 : last + 1].tolist(), side, price, *levels)
        plans.append([DAYS[first], DAYS[last], side, *(p / shares for p in (price, *levels))])
        expected.append([result, out / shares, r])
    names = ["date", "expiry", "side", "start_price", "stop", "target", "entry"]
    found = follow(pd.DataFrame(plans, columns=names).assign(instrument_id=0), book_of(bars, split))
    expected = pd.DataFrame(expected, columns=["plan_result", "plan_exit_price", "plan_r"])
    assert expected["plan_result"].nunique() == 5
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    ("bars", "entry", "expected"),
    [
        ([(100, 111, 94, 100)], NAN, ("both", 95, -1, False)),
        ([(112, 113, 90, 100)], NAN, ("target", 112, 2.4, False)),
        # A vendor's seven digits, and a real near miss.
        ([(100, 101, 95.000004, 100)], NAN, ("stopped", 95, -1, False)),
        ([(100, 101, 95.01, 101)], NAN, ("expired", 101, 0.2, False)),
        # The filling bar's low does not count, and R is from the fill over the planned risk.
        ([(103, 104, 90, 101), (101, 110, 100, 105)], 102, ("target", 110, 1, False)),
        ([(100, 101, 99, 100)], 102, ("not_entered", NAN, NAN, False)),
        # Only a close is known, and it is past the stop.
        ([(NAN, 90, 90, 90)], NAN, ("stopped", 90, -2, True)),
    ],
)
def test_a_long_at_100_with_a_stop_at_95_and_a_target_at_110(bars, entry, expected):
    plan = {"instrument_id": 0, "date": DAYS[0], "expiry": DAYS[len(bars)], "side": "long"}
    plan |= {"start_price": 100, "stop": 95, "target": 110, "entry": entry}
    found = follow(pd.DataFrame([plan]), book_of([(100, 120, 80, 100), *bars])).iloc[0]
    names = ["plan_result", "plan_exit_price", "plan_r", "open_unknown"]
    assert tuple(found[names]) == pytest.approx(expected, nan_ok=True)
