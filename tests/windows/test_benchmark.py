"""A skip of 1 February 2024 that ends on Saturday 2 March, up 15%, against a SPY that is up 4%."""

import pandas as pd
import pytest

from aftercast.clock import parse_time
from aftercast.windows.grading import with_excess
from tests.made_up import store

SOON, LATER = "2024-03-05T23:00Z", "2024-03-10T23:00Z"


@pytest.mark.parametrize(
    ("shape", "now", "excess"),
    [
        ({}, SOON, 11),
        ({"last": "2024-03-01"}, SOON, 11),
        ({"gaps": [("2024-02-05", "2024-02-23")]}, SOON, 11),
        ({"gaps": [("2024-02-01", "2024-02-01")]}, SOON, None),
        ({"gaps": [("2024-02-01", "2024-02-01")]}, LATER, 11),
        ({"gaps": [("2024-03-01", "2024-03-01")]}, SOON, None),
        ({"gaps": [("2024-03-01", "2024-03-01")]}, LATER, 11),
        ({"gaps": [("2024-02-26", "2024-03-01")]}, LATER, None),
        ({"first": "2024-02-02"}, LATER, None),
        ({"last": "2024-02-29"}, LATER, None),
        ({"steps": {"2024-02-15": 50}}, LATER, None),
    ],
)
def test_the_excess_waits_for_the_benchmarks_two_closes_and_no_others(home, shape, now, excess):
    store(home, "SPY", **{"steps": {"2024-02-15": 104}, **shape})
    days = {"date": pd.Timestamp("2024-02-01"), "expiry": pd.Timestamp("2024-03-02")}
    scored = pd.DataFrame([{**days, "benchmark": "SPY", "end_move_pct": 15.0}])
    [found] = with_excess(home, scored, parse_time(now))["excess_move_pct"]
    assert pd.isna(found) if excess is None else found == excess
