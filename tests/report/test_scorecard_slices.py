"""`skip scorecard --where` and `--history`, and skips with a doubtful price."""

import json
import shutil
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from aftercast import Aftercast, InputError
from aftercast.engine.commit import commit
from aftercast.engine.stages import Update
from aftercast.plain import plain_rows
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.records import add_skips
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.scorecard.schema import SCORECARD_HISTORY
from tests.made_up import bars, store

COMMAND = ("skip", "scorecard")


@pytest.fixture(scope="module")
def desk(new_cli):
    """Two skips a week of a stock that keeps rising, and a few that have fields of their own."""
    cli, random = new_cli(now="2024-04-24T23:00Z"), np.random.default_rng(0)
    rising = bars("UP")[["date"]]
    rising["close"] = (100 * np.exp(random.normal(0.02, 0.01, len(rising)).cumsum())).round(2)
    coin = pd.DataFrame(
        {"date": pd.date_range("2024-01-01", "2024-04-23", unit="us"), "close": 9.0}
    )
    drafts = [
        SkipDraft("UP", "chased" if number < 4 else "Chased", bar.close, bar.date.date(), 7)
        for number, bar in enumerate(rising[:78:2].itertuples())
    ]
    for ticker, day, window, fields in (
        ("BRK-B", 8, 11, {"score": 8, "My Mood": "Very_Calm", "tags": ["gap", "news"]}),
        ("BRK-B", 9, 30, {"score": "8.0", "My Mood": "tired", "watched": True}),
        ("BRK-B", 22, 300, {"score": 7.5, "result": "won", "side": "left"}),
        # Its window ends on a Friday, whose bar counts only from midnight.
        ("BTC-USD", 13, 13, {}),
        ("NOPE", 10, 30, {}),
    ):
        when = pd.Timestamp(2024, 1, day).date()
        extras = {"price_basis": "close", "setup_grade": "A+", "other_fields": fields}
        drafts.append(SkipDraft(ticker, "too dear", None, when, window, **extras))
    with closing(cli.open("2024-04-24T12:00Z")) as home:
        store(home, "SPY", steps={"2024-02-01": 101})
        store(home, "BRK-B", steps={"2024-01-16": 115})
        store(home, "UP", frame=rising)
        store(home, "BTC-USD", frame=coin)
        assert not add_skips(home, drafts).rejected
    cli("run")
    return cli


@pytest.fixture
def own(desk, cli):
    shutil.copytree(desk.home, cli.home)
    cli.now = desk.now
    return cli


def where(*conditions):
    return [*COMMAND, *(word for condition in conditions for word in ("--where", condition))]


@pytest.mark.parametrize(
    ("conditions", "count"),
    [
        (["ticker=brk.b"], 3),
        (["Symbol = NYSE:BRK.B", "ticker=$nope"], 4),
        (["reason=TOO_DEAR"], 5),
        (["grade=a+", "score=8"], 2),
        (["setup-grade="], 39),
        (["score=7.50"], 1),
        (["my_mood=very calm"], 1),
        (["my mood=(not given)", "reason=too dear"], 3),
        (["tags=news"], 1),
        (["watched=yes"], 1),
        (["window=30"], 2),
        (["side=buy"], 44),
        (["own_side=left"], 1),
        (["date=2024-1-9"], 1),
        (["date=2024-01", "ticker=UP"], 11),
    ],
)
def test_where_takes_fields_and_values_as_people_write_them(desk, conditions, count):
    assert sum(row["skips"] for row in desk.json(*where(*conditions))) == count


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("colour=red", "My Mood, own_side, result, score"),
        ("outcome class=missed_winner", "chosen by how they turned out"),
        ("status=scored", "chosen by how they turned out"),
        ("score>=7", "not FIELD=VALUE"),
        ("score", "not FIELD=VALUE"),
    ],
)
def test_where_refuses_unknown_fields_and_outcomes(desk, condition, said):
    assert said in desk(*where(condition), code=2).stderr


def test_a_value_that_no_skip_has_is_told_with_those_there_are(desk):
    answer = desk(*where("my mood=angry"), "--format", "json")
    assert json.loads(answer.stdout) == []
    assert all(value in answer.stderr for value in ("'angry'", "Very_Calm", "tired"))
    assert "'angry'" in desk(*where("my mood=angry", "my mood=tired")).stdout
    assert "together" in desk(*where("ticker=UP", "score=8")).stderr


def test_a_slice_comes_with_its_cautions(desk):
    assert "another chance" not in desk(*COMMAND).stdout
    by_ticker = desk(*where("ticker=UP"), "--format", "csv").stderr
    assert "another chance" in by_ticker
    assert "hindsight" not in by_ticker
    assert "If score was filled in with hindsight" in desk(*where("score=8")).stdout
    assert "result sounds like an outcome" in desk(*where("result=won")).stdout


@pytest.mark.parametrize(
    ("zone", "options", "hours"), [("UTC", [], 22), ("Asia/Tokyo", ["--by", "month"], -2)]
)
def test_each_friday_has_the_rows_that_its_evening_showed(own, zone, options, hours):
    own.configure(f'timezone = "{zone}"')
    history = own.json(*COMMAND, "--history", *options)
    fridays = pd.date_range("2024-01-05", "2024-04-19", freq="W-FRI")
    shown = [
        {"as_of": f"{friday:%Y-%m-%d}", **row}
        for friday in fridays
        for row in own.json(*COMMAND, *options, now=f"{friday + pd.Timedelta(hours=hours)}")
    ]
    assert history == shown
    assert history[0]["skips"] == 2


def test_a_friday_is_what_a_home_that_knew_nothing_later_showed(desk, cli):
    cli.now = "2024-03-22T22:00Z"
    with closing(desk.open()) as later, closing(cli.open()) as home:
        prices = Aftercast(later.path, now=cli.now).table("price_bars")
        for symbol in ("SPY", "UP"):
            store(home, symbol, frame=prices.loc[prices["symbol"] == symbol, ["date", "close"]])
    known = [
        s for s in desk.json("skip", "list") if s["ticker"] == "UP" and s["date"] < "2024-03-23"
    ]
    with Aftercast(cli.home, now=cli.now) as journal:
        journal.import_skips(pd.DataFrame(known))
    cli("run")
    [then] = [r for r in desk.json(*where("ticker=UP"), "--history") if r["as_of"] == "2024-03-22"]
    assert [then] == [{"as_of": "2024-03-22", **row} for row in cli.json(*COMMAND)]
    assert then["verdict"] == "costing you"


def test_the_table_says_when_a_verdict_came(desk):
    history = desk.json(*COMMAND, "--history")
    came = next(row["as_of"] for row in history if row["verdict"] == "costing you")
    shown = desk(*COMMAND, "--history").stdout
    assert f"Chased: costing you since {came}." in shown
    assert [came in line for line in shown.splitlines() if "← changed" in line] == [True]
    assert "No Friday" in desk(*COMMAND, "--history", now="2024-01-04T23:00Z").stderr


def test_the_api_takes_the_same_slice_and_history(desk):
    with Aftercast(desk.home, now=desk.now) as api:
        history = api.scorecard(where={"score": [8, 7.5]}, history=True)
        with pytest.raises(InputError, match="Its values are"):
            api.scorecard(where={"score": 1})
    expected = desk.json(*where("score=8", "score=7.5"), "--history")
    assert plain_rows(history, SCORECARD_HISTORY) == expected


def test_a_doubtful_skip_is_no_miss_on_the_page(own):
    with closing(own.open()) as home:
        rows = home.warehouse.read(COUNTERFACTUALS)
        missed = rows["outcome_class"].str.startswith("missed")
        marked = rows.index == rows["end_move_pct"].where(missed).idxmax()
        skip = rows[marked].iloc[0]
        rows.loc[marked, ["price_doubtful", "detail"]] = True, "the price is doubtful"
        commit(home, COUNTERFACTUALS, Update(rows))
    [row] = own.json(*where(f"skip id={skip.skip_id}"))
    assert (row["doubtful"], row["scored"], row["mean_move_pct"]) == (1, 0, None)
    assert "aftercast skip confirm ID" in own(*COMMAND).stdout
    own("report")
    page = (own.home / "report.html").read_text()
    assert f"{skip.skip_id}: the price is doubtful" in page
    assert f"aftercast explain {skip.skip_id}" not in page
    assert f"{missed.sum() - 1} missed a winner" in page
