"""Faults in vendors' prices: what each holds back, what settles it, and what it leaves alone."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from aftercast.clock import parse_time
from aftercast.market.book import load_book
from aftercast.market.events import add_event
from aftercast.market.instruments import describe
from aftercast.market.schemas import PRICE_BARS
from aftercast.market.suspects import Suspect
from tests.made_up import bars, store

DAY, NEXT = "2024-02-15", "2024-02-16"


def listing(frame, **columns):
    """Give each column its value on some days, and 0 on the others."""
    days = frame["date"].dt.strftime("%Y-%m-%d")
    return frame.assign(**{name: days.map(on).fillna(0.0) for name, on in columns.items()})


def suspects(home, start=None):
    book = load_book(home, [1], home.now(), start).bars
    found = book[book["suspect_step"]]
    return {f"{bar.date:%Y-%m-%d}": Suspect(bar.suspect) for bar in found.itertuples()}


def why(home):
    book = load_book(home, [1], home.now())
    flagged = book.bars[["suspect_step", "suspect_bar", "suspect_range"]].any(axis=1)
    return book.why_suspect(flagged.argmax())


def end_price(home):
    return load_book(home, [1], home.now()).adjusted("close")[-2]


@pytest.mark.parametrize(
    ("steps", "paid", "expected"),
    [
        ({}, {DAY: 35}, {DAY: Suspect.PAYOUT_NOT_SHOWN}),
        ({DAY: 98}, {DAY: 7}, {DAY: Suspect.PAYOUT_NOT_SHOWN}),
        ({}, {DAY: 147}, {DAY: Suspect.PAYOUT_NOT_SHOWN}),
        ({DAY: 93, NEXT: 88}, {DAY: 7, NEXT: 7}, {NEXT: Suspect.PAYOUT_LISTED_TWICE}),
        ({DAY: 80}, {DAY: 0.2}, {DAY: Suspect.PAYOUT_TOO_SMALL}),
        ({NEXT: 85}, {DAY: 15}, {DAY: Suspect.PAYOUT_NOT_SHOWN, NEXT: Suspect.PAYOUT_MISDATED}),
        ({DAY: 88}, {DAY: 20}, {}),
        ({DAY: 80}, {DAY: 1}, {}),
        ({}, {DAY: 5}, {}),
    ],
)
def test_a_payout_is_believed_only_where_the_prices_show_it(home, steps, paid, expected):
    store(home, frame=listing(bars(steps=steps), dividend=paid))
    assert suspects(home) == expected


def test_an_unshown_payout_is_called_a_dividend_and_moves_no_price(cli, home):
    store(home, frame=listing(bars(), dividend={DAY: 64.6}))
    assert "lists a dividend of 64.6 on 2024-02-15, 65% of its price" in why(home)
    assert end_price(home) == 100
    assert max(bar["dividend"] for bar in cli.json("prices", "show", "ACME")) == 64.6


@pytest.mark.parametrize(("words", "paid"), [("--dividend 0.646", 0.646), ("--real-move", 0)])
def test_the_users_word_settles_an_unshown_payout(cli, home, words, paid):
    store(home, frame=listing(bars(), dividend={DAY: 64.6}))
    cli("prices", "event", "add", "ACME", DAY, *words.split())
    assert (suspects(home), end_price(home)) == ({}, 100)
    assert load_book(home, [1], home.now()).bars["dividend"].sum() == paid


def test_the_users_payout_stands_against_a_days_move_but_not_against_a_wrong_date(home):
    store(home)
    add_event(home, "ACME", date(2024, 2, 15), "spinoff", 8)
    add_event(home, "ACME", date(2024, 3, 15), "spinoff", 60)
    assert suspects(home) == {"2024-03-15": Suspect.PAYOUT_NOT_SHOWN}


@pytest.mark.parametrize("listed", ["2024-02-07", "2024-02-16", "2024-02-23"])
def test_the_fall_of_a_misdated_payout_is_held_until_its_own_day_is_settled(home, listed):
    store(home, frame=listing(bars(steps={DAY: 85}), dividend={listed: 15}))
    add_event(home, "ACME", date.fromisoformat(listed), "dividend", 0)
    assert "moved −15.0% on 2024-02-15, like a dividend" in why(home)
    add_event(home, "ACME", date(2024, 2, 15), "dividend", 15)
    assert not load_book(home, [1], home.now()).bars["suspect"].any()
    assert end_price(home) == pytest.approx(100)


@pytest.mark.parametrize("prices", [{"high": 1000, "close": 1000}, {"low": 10.3, "close": 10.3}])
def test_a_close_with_a_slipped_digit_is_suspect_on_its_own_day(home, prices):
    frame = bars(last=DAY)
    frame.loc[frame["date"] == DAY, list(prices)] = list(prices.values())
    store(home, frame=frame)
    assert suspects(home) == {DAY: Suspect.BAD_CLOSE}


@pytest.mark.parametrize("ratio", [0.44, 1.25, 1.5, 2.6])
def test_a_split_applied_to_only_some_days_is_suspect_on_both_sides_of_them(home, ratio):
    restated = bars(steps={DAY: 103 * ratio, "2024-02-20": 100})
    store(home, frame=listing(restated, split={"2024-03-01": ratio}), basis=None)
    assert suspects(home) == dict.fromkeys([DAY, "2024-02-20"], Suspect.SPLIT_ON_SOME_DAYS)
    assert "applied to only some days" in why(home)


@pytest.mark.parametrize("level", [100 / 1.5, 52, 950, 31.6])
def test_more_is_taken_for_a_split_where_the_source_lists_none(home, level):
    frame = bars(steps={DAY: level})
    store(home, frame=frame)
    assert suspects(home) == {DAY: Suspect.UNLISTED_SPLIT}
    assert store(home, frame=frame.assign(split=0.0)).replaced == 0
    assert suspects(home) == {}


@pytest.mark.parametrize(("symbol", "level"), [("ACME", 70), ("SOL-USD", 66.7), ("^VIX", 150)])
def test_a_large_move_that_no_split_could_be_is_a_move(home, symbol, level):
    store(home, symbol, steps={DAY: level})
    assert suspects(home) == {}


@pytest.mark.parametrize(
    ("prices", "flag"),
    [
        ({"high": 10_000}, "suspect_range"),
        ({"low": 1}, "suspect_range"),
        ({"low": 50}, "suspect_range"),
        ({"high": 250}, "suspect_range"),
        ({"close": 103}, "suspect_bar"),
        ({"high": 80, "low": 80}, "suspect_bar"),
        ({"high": 140}, None),
        ({"open": 1}, None),
        ({"open": 200, "close": 101}, None),
        # Mid quotes around the one trade of a thin day.
        ({"high": 96, "low": 96}, None),
    ],
)
def test_a_bar_is_suspect_for_a_price_that_a_grade_uses(home, prices, flag):
    frame = bars()
    frame.loc[frame["date"] == DAY, list(prices)] = list(prices.values())
    store(home, frame=frame)
    book = load_book(home, [1], home.now()).bars
    raised = [name for name in ("suspect_step", "suspect_bar", "suspect_range") if book[name].any()]
    assert raised == ([flag] if flag else [])


@pytest.mark.parametrize("none", [0, np.nan])
def test_a_halt_leaves_the_book_from_its_fifth_day_however_little_is_loaded(home, none):
    frame = bars(first="2023-12-01")
    store(home, frame=frame.assign(volume=np.where(frame["date"] <= "2023-12-04", 900, none)))
    for start in (None, date(2024, 3, 1)):
        assert str(load_book(home, [1], home.now(), start).days[-1]) == "2023-12-08"


def test_no_flag_on_a_close_depends_on_later_bars_or_on_how_much_is_loaded(cli, home, market):
    names = ("ABDP.L", "KAP.IL", "SCR.TO", "NVT.L", "CNE.L", "DEX.AX")
    cli("prices", "import", *(market / f"faulty/broken/{name}.csv" for name in names))
    ids, flags = range(1, 7), ["suspect_step", "suspect_bar", "untraded"]

    def flagged(now, start=None):
        book = load_book(home, ids, parse_time(now), start, keep_halts=True).bars
        return book.set_index(["instrument_id", "date"])[flags]

    whole = flagged("2025-01-01T00:00Z")
    assert whole["suspect_step"].sum() > 10
    for day in np.random.default_rng(1).choice(pd.date_range("2022-03-01", "2024-08-01"), 8):
        day = pd.Timestamp(day)
        part = flagged(f"{day:%Y-%m-%d}T23:00Z", (day - pd.Timedelta(days=45)).date())
        part = part[part.index.get_level_values("date") > day - pd.Timedelta(days=30)]
        pd.testing.assert_frame_equal(part, whole.loc[part.index])


def test_sound_real_prices_have_nothing_suspect(cli, home, market):
    cli("prices", "import", market / "daily")
    with home.ledger.read() as conn:
        ids = describe(conn)
    book = load_book(home, ids, home.now()).bars
    assert len(book) == len(home.warehouse.read(PRICE_BARS)) > 100_000
    assert not book[["suspect_step", "suspect_bar", "suspect_range"]].any(axis=None)
