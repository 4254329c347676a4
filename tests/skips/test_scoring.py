from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from aftercast.clock import parse_time
from aftercast.market.book import build_book
from aftercast.market.events import Event, add_event
from aftercast.market.instruments import Instrument
from aftercast.market.renaming import rename
from aftercast.settings.skips import SkipSettings
from aftercast.windows.scoring import score
from tests.made_up import bars, store
from tests.skips.plain_scoring import plain_score


@pytest.mark.parametrize(
    ("close", "long", "short"),
    [
        (120.01, "missed_extreme_winner", "dodged_disaster"),
        (120, "missed_winner", "dodged_loss"),
        (110.01, "missed_winner", "dodged_loss"),
        (110, "neutral", "validated_skip"),
        (105, "validated_skip", "validated_skip"),
        (95, "validated_skip", "validated_skip"),
        (90, "validated_skip", "neutral"),
        (80, "dodged_loss", "missed_winner"),
        (79.99, "dodged_disaster", "missed_extreme_winner"),
    ],
)
def test_each_class_ends_exactly_at_its_threshold(home, graded, close, long, short):
    store(home, steps={"2024-02-15": close})
    assert graded()["outcome_class"] == long
    assert graded(day="2024-02-02", side="short")["outcome_class"] == short


def test_a_flat_end_after_a_wide_swing_is_neutral(home, graded):
    store(home, steps={"2024-02-12": 106, "2024-02-15": 100})
    assert graded()["outcome_class"] == "neutral"


def test_the_skip_days_own_range_is_not_in_the_window(home, graded):
    frame = bars()
    frame.loc[frame["date"] == "2024-02-01", "high"] = 119
    store(home, frame=frame)
    assert graded()["peak_price"] == 100


@pytest.mark.parametrize(
    ("symbol", "before", "at"),
    [
        ("ACME", "2024-03-01T21:59Z", "2024-03-01T22:00Z"),
        ("BTC-USD", "2024-03-01T23:59Z", "2024-03-02T00:00Z"),
    ],
)
def test_a_skip_is_open_until_its_last_bar_counts(home, graded, symbol, before, at):
    store(home, symbol)
    early = graded(symbol, window=29, now=before)
    assert early["status"] == "open"
    assert np.isnan(early["end_move_pct"])
    assert graded(symbol, window=29, now=at)["status"] == "scored"


def test_a_hole_waits_a_week_and_then_is_incomplete_until_it_is_filled(home, graded):
    store(home, gaps=[("2024-02-05", "2024-02-09")])
    assert graded(now="2024-03-09T23:00Z")["status"] == "pending"
    assert graded(now="2024-03-10T00:00Z")["status"] == "incomplete"
    store(home)
    assert graded()["status"] == "scored"


def test_four_missing_days_are_no_hole(home, graded):
    store(home, gaps=[("2024-02-05", "2024-02-08")])
    assert graded()["status"] == "scored"


def test_a_later_bar_stands_in_for_the_last_day_only_after_a_week(home, graded):
    store(home, gaps=[("2024-03-01", "2024-03-01")])
    assert graded(now="2024-03-06T23:00Z")["status"] == "pending"
    assert graded()["status"] == "scored"


def test_without_a_calendar_a_later_bar_does_at_once(home, graded):
    store(home, "ACME.ZZ")
    assert graded("ACME.ZZ", now="2024-03-03T23:00Z")["status"] == "pending"
    assert graded("ACME.ZZ", now="2024-03-04T23:00Z")["status"] == "scored"


def test_an_unlisted_split_waits_until_the_user_names_it(home, graded):
    store(home, steps={"2024-02-15": 25.5})
    waiting = graded()
    assert waiting["status"] == "pending"
    assert "prices event add ACME 2024-02-15" in waiting["detail"]
    add_event(home, "ACME", date(2024, 2, 15), "split", 4)
    assert graded()["end_move_pct"] == 2


def test_a_halving_that_the_user_confirms_is_graded(home, graded):
    store(home, steps={"2024-02-15": 50})
    add_event(home, "ACME", date(2024, 2, 15), "real_move")
    assert graded()["outcome_class"] == "dodged_disaster"


def test_a_split_that_the_bars_do_not_show_waits(home, graded):
    store(home)
    add_event(home, "ACME", date(2024, 2, 15), "split", 2)
    assert "do not step there" in graded()["detail"]
    add_event(home, "ACME", date(2024, 2, 15), "split", 1)
    assert graded()["end_move_pct"] == 0


def test_pence_mixed_with_pounds_waits(home, graded):
    store(home, "ACME.L", steps={"2024-02-15": 1.07, "2024-02-16": 100})
    assert "pence" in graded("ACME.L")["detail"]


def test_a_close_far_outside_its_bar_waits(home, graded):
    frame = bars()
    frame.loc[frame["date"] == "2024-02-15", "close"] = 103
    frame.loc[frame["date"] == "2024-03-15", "close"] = 102
    store(home, frame=frame)
    assert "outside that day's range" in graded()["detail"]
    assert graded(day="2024-03-01")["peak_price"] == 102


@pytest.mark.parametrize(
    ("listed", "said"),
    [({"dividend": 30}, False), ({}, True), ({"dividend": 30}, True), ({"split": 100 / 70}, True)],
)
def test_a_spin_off_is_no_loss_and_counts_once_however_it_is_told(home, graded, listed, said):
    frame = bars(steps={"2024-02-15": 70})
    for column, value in listed.items():
        frame[column] = np.where(frame["date"] == "2024-02-15", value, 0)
    store(home, frame=frame)
    if said:
        add_event(home, "ACME", date(2024, 2, 15), "spinoff", 30)
    assert graded()["end_move_pct"] == 0


def test_a_renamed_ticker_is_followed_and_its_old_symbol_can_be_reused(home, graded):
    store(home, "OLD", last="2024-02-14")
    store(home, "NEW", first="2024-02-15", price=115)
    assert graded("OLD")["status"] == "incomplete"
    rename(home, "OLD", "NEW", date(2024, 2, 15))
    store(home, "OLD", first="2024-02-20", price=7)
    assert graded("OLD")["end_move_pct"] == 15
    assert graded("OLD", "2024-03-01", price=7)["status"] == "scored"


def test_a_symbol_taken_over_from_another_company_keeps_that_companys_past(home, graded):
    store(home, "OLD", last="2024-02-14")
    store(home, "NEW", price=9, steps={"2024-02-15": 115})
    graded("NEW", "2024-01-03", price=9, window=7)
    rename(home, "OLD", "NEW", date(2024, 2, 15))
    assert graded("OLD")["end_move_pct"] == 15
    assert graded("NEW", "2024-01-03", price=9, window=7)["end_price"] == 9


@pytest.mark.parametrize(
    ("price", "looks"),
    [
        (1, "pence"),
        (25, "split of 4 (a price"),
        (400, "split of 4 (for restated bars"),
        (140, "another"),
    ],
)
def test_a_price_that_does_not_fit_says_what_it_looks_like(home, graded, price, looks):
    store(home)
    result = graded(price=price)
    assert result["status"] == "price_mismatch"
    assert looks in result["detail"]


def test_a_price_from_a_restated_chart_is_put_back_in_that_days_shares(home, graded):
    store(home, steps={"2024-04-01": 25})
    add_event(home, "ACME", date(2024, 4, 1), "split", 4)
    assert graded(price=25, price_basis="adjusted")["start_price"] == 100


def test_the_close_stands_for_a_price_only_if_it_is_that_days(home, graded):
    store(home, price=80, steps={"2024-02-05": 88}, gaps=[("2024-02-01", "2024-02-01")])
    assert graded(day="2024-02-03", price_basis="close")["end_move_pct"] == 10
    missing = graded(price_basis="close")
    assert missing["status"] == "no_data"
    assert "no close" in missing["detail"]


@pytest.mark.parametrize("seed", range(6))
def test_it_equals_the_plain_loop_on_ragged_markets(seed):
    random = np.random.default_rng(seed)
    instruments = {n: Instrument(n, s, "USD") for n, s in enumerate(["A", "B", "C", "D-USD"], 1)}
    today, frames, splits = date(2024, 6, 20), [], {}
    for number, instrument in instruments.items():
        frame = bars(instrument.symbol, last="2024-06-19").assign(instrument_id=number)
        close = 100 * np.exp(np.cumsum(random.normal(0, 0.03, len(frame))))
        row, ratio = random.integers(1, len(frame)), float(random.choice([0.1, 2, 3]))
        splits[number] = {frame["date"][row].date(): ratio}
        close[row:] /= ratio
        frame = frame.assign(open=close, high=close * 1.02, low=close * 0.98, close=close)
        for start in random.integers(0, len(frame), 4):
            frame = frame.drop(range(start, start + random.integers(1, 9)), errors="ignore")
        frames.append(frame.assign(dividend=0.0, volume=1.0, source="file", lists_splits=True))
    events = {n: [Event(d, "split", r, "file") for d, r in s.items()] for n, s in splits.items()}
    now = parse_time("2024-06-20T00:00Z")
    book = build_book(pd.concat(frames), events, instruments, now)

    records = []
    for number in random.integers(1, 5, 150):
        day, own = date(2023, 12, 20) + timedelta(int(random.integers(180))), frames[number - 1]
        near = own["close"].iloc[min(own["date"].searchsorted(pd.Timestamp(day)), len(own) - 1)]
        records.append(
            {
                "instrument_id": number,
                "date": day,
                "expiry": day + timedelta(int(random.choice([1, 3, 14, 30]))),
                "side": random.choice(["long", "short"]),
                "price": near * random.choice([1, 1, 1, 1.1, 1.4]),
            }
        )
    results = score(pd.DataFrame(records), book, now, SkipSettings())

    assert results["status"].nunique() >= 4
    for skip, result in zip(records, results.to_dict("records"), strict=True):
        number = skip["instrument_id"]
        own = {b.date.date(): (b.high, b.low, b.close) for b in frames[number - 1].itertuples()}
        expected = plain_score(skip, own, splits[number], instruments[number].market, today)
        assert {name: result[name] for name in expected} == pytest.approx(expected, abs=2e-6)
