"""What people type, at the command line, in a chat, through an agent and in Python."""

import asyncio
from contextlib import closing
from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from aftercast import Aftercast, InputError
from aftercast.clock import parse_day
from aftercast.market.importing import import_prices
from aftercast.market.series import PriceSeries
from pipelines.chat.answers import answer
from pipelines.chat.skip_words import read_skip


@pytest.mark.parametrize(
    ("text", "day"),
    [("Yesterday", 29), ("tue", 30), ("last tuesday", 23), ("friday", 26), ("2w ago", 16)],
)
def test_days_in_words(text, day):
    assert parse_day(text, date(2024, 4, 30)) == date(2024, 4, day)


def test_dates_windows_and_second_setups(cli, add, grade):
    # It is 1 May in Tokyo already.
    assert "7203.T-2024-04-30. Its window runs through 2024-05-14" in add(
        "7203.T", "--window", "2w", day="yesterday"
    )
    assert "like 14, or a span" in add("UP", "--window", "soon", code=1)
    add()
    assert "Logged UP-2024-02-01-2." in add("UP", "--side", "short", "--window", "12w")
    assert "skip edit" in add(reason="other", code=1)
    assert "Scored: 2 skipped setups" in (grade() and cli.json("alerts")[-1]["text"])
    due = cli.json("counterfactuals", "--due-since", "1w")
    assert [row["skip_id"] for row in due] == ["UP-2024-02-01-2"]
    assert "it must be a whole number" in cli("skip", "void", "--import", "x", code=2).output


def hourly(home, symbol, first, last):
    """Store hours that close at 100 on 1 February, and a point higher each day."""
    times = pd.date_range(first, last, freq="h", unit="us")
    close = 100 + np.asarray((times - pd.Timestamp("2024-02-01 23:00")) / pd.Timedelta(days=1))
    bars = pd.DataFrame({"time": times, "open": close, "high": close, "low": close, "close": close})
    import_prices(home, [PriceSeries(symbol, bars, hourly=True)])


def test_a_coin_is_graded_from_hourly_prices_once_its_last_day_has_closed(cli, add, grade):
    cli.now = "2024-02-13T00:30Z"
    assert "Logged ETH-USD-2024-02-01" in add("eth", "--window", 11, "--target", 105)
    with closing(cli.open()) as home:
        hourly(home, "ETH-USD", "2024-01-25", "2024-02-12 22:00")
        hourly(home, "BTC-USD", "2024-01-25", "2024-02-20")
        assert grade()["ETH-USD-2024-02-01"]["status"] == "pending"
        hourly(home, "ETH-USD", "2024-02-12", "2024-02-20")
    [row] = grade().values()
    names = ("status", "window_days", "peak_price", "end_move_pct", "excess_move_pct")
    assert [row[name] for name in names] == ["scored", 11, 111, 11, 0]
    assert (row["plan_result"], row["plan_exit_date"]) == ("target", "2024-02-06")
    assert "Scored: 1 skipped setup (" in cli.json("alerts")[-1]["text"]
    assert "file, hourly" in cli("explain", "ETH").stdout
    assert cli.json("verify") == []


@pytest.mark.parametrize(
    ("text", "reason", "fields"),
    [
        ("A 9 stop 8, target $12.5 too late", "too late", {"stop": "8", "target": "$12.5"}),
        ("A 9 too late, stop 8 mood=calm", "too late", {"stop": "8", "mood": "calm"}),
        ("A 9 stop 8% away", "stop 8% away", {}),
        ("A 9 52w high", "52w high", {}),
        ("A 9 200d MA overhead", "200d MA overhead", {}),
        ("A 9 today is the Fed", "today is the Fed", {}),
        ("A 9 2w low volume", "low volume", {}),
        ("A 9 gapped up yesterday", "gapped up yesterday", {}),
    ],
)
def test_a_chats_skip_keeps_its_reason_apart_from_its_plan(text, reason, fields):
    words = read_skip(text)
    assert (words.reason, words.fields, words.day) == (reason, fields, None)


def test_the_journal_in_a_chat(cli, grade):
    with closing(cli.open()) as home:

        def ask(text):
            return answer(home, SimpleNamespace(text=text, sent_at=home.now()), None).text

        said = ask("skip UP 100 2024-02-01 4w stop 95 #gap too extendd setup=flag")
        assert "through 2024-02-29. Plan: stop 95." in said
        ask("skip DOWN 85 yesterday too extended")
        assert "looks like" in ask("reasons")
        assert "now has 2 skips" in ask("merge reason too extendd into too extended")
        assert "of its own again" in ask("/split too extendd")
        assert "stop 95 → 96" in ask("edit skip UP stop 96")
        assert "Nothing was changed" in ask("edit skip UP stop 96")
        with pytest.raises(InputError, match="no field too"):
            ask("edit skip UP too late")
        grade()
        assert "(plan: stopped out, −1.8R)" in ask("counterfactuals up")
        assert "DOWN" not in ask("counterfactuals up")
        assert "gap (1 scored)" in ask("scorecard by tag")
    assert cli.json("skip", "list")[0]["setup_type"] == "flag"


def test_the_journal_through_an_agent(cli, grade):
    server = pytest.importorskip("aftercast_cli.mcp_server.server")
    with closing(cli.open()) as home:
        tools = server.AftercastServer(home)

        def call(tool, **arguments):
            return asyncio.run(tools.call_tool(tool, arguments)).structured_content

        skip = {"ticker": "UP", "price": 100, "reason": "late", "date": "2024-02-01"}
        call("log_skip", **skip, window_days="4w", stop=95, target=110, tags=["gap"])
        edited = call("edit_skip", skip="UP", fields={"target": None, "mood": "calm"})["skip"]
        assert (edited["expiry"], edited["mood"], "target" in edited) == (
            "2024-02-29",
            "calm",
            False,
        )
        call("merge_skip_reasons", merge=["late"], into="chased")
        assert call("list_skip_reasons")["rows"][0]["reason"] == "chased"
        call("split_skip_reason", reason="late")
        grade()
        assert call("list_counterfactuals", ticker="up")["rows"][0]["plan_r"] == -1.4
        card = call("skip_scorecard", by="mood")
        assert (card["groups"]["rows"][0]["group"], card["total"]["plans"]) == ("calm", 1)
        with pytest.raises(server.ToolError) as refused:
            call("log_skip", ticker="UP", price="cheap")
    assert str(refused.value) == (
        "log_skip: price: it must be a number, like 12.5, or it must be 'close'. "
        "reason: it is missing."
    )


def test_the_journal_in_python(cli, grade):
    with Aftercast(cli.home, now=cli.now) as api:
        skip_id = api.add_skip("UP", 100, "late", date="2024-02-01", window="4w", stop=95, tags="a")
        api.edit_skip(skip_id, size=np.int64(10), tags=["b"], why="forgot")
        row = {"ticker": "UP", "date": "2024-02-01", "price": 100, "reason": "too late"}
        assert api.import_skips([row], update=True).updated == 1
        api.merge_reasons("too late", "chased")
        grade()
        assert api.scorecard("tag")[["group", "plan_pnl"]].to_numpy().tolist() == [["b", -70]]
        assert api.reasons()["reason"].tolist() == ["chased"]
        api.split_reason("chased")
        assert api.scorecard()["group"].tolist() == ["too late"]
        assert sorted(api.table("skip_edits")["field"]) == ["reason", "size", "tags"]
        with pytest.raises(InputError, match="not a date"):
            api.edit_skip(skip_id, date="soon")
