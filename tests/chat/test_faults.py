"""Each update takes effect once, whatever fails and wherever."""

import subprocess
import sys
import time
from datetime import timedelta

import pytest

from aftercast.clock import real_now
from aftercast.hypotheses.records import load_hypotheses
from pipelines.chat import polling, queue
from pipelines.chat.commands import HELP
from tests.hypotheses.homes import TEXT
from tests.standins.server import DROP, GARBAGE, STALL, Response
from tests.standins.telegram import TOKEN, flood, refusal

SKIP = "skip NVDA 120.50 chased price"


def test_a_filter_that_another_program_left_on_the_bot_is_replaced(bot, telegram):
    telegram.allowed = ["callback_query"]
    bot.tick()
    telegram.hear("help")
    assert bot.tick() == [HELP]


class Crash(BaseException):
    """Nothing catches it, so only what was committed is left."""


def crash(*_, **__):
    raise Crash


@pytest.mark.parametrize("step", ["keep", "in_state", "record_answer"])
def test_a_crash_at_any_step_of_any_command_leaves_one_effect_and_one_reply(
    bot, telegram, monkeypatch, step
):
    """Before the update is queued, before it is acted on, and between its effect and its reply."""
    for text, said in [
        (SKIP, "NVDA-2024-04-01"),
        (f"test hypothesis: {TEXT}", "hypothesis 1."),
        ("reset hypothesis", "Reset hypothesis 1?"),
        ("yes", "archived"),
    ]:
        telegram.hear(text)
        with monkeypatch.context() as patch, pytest.raises(Crash):
            patch.setattr(queue, step, crash)
            bot.tick()
        (reply,) = bot.tick()
        assert said in reply
    assert bot.tick() == []
    assert bot.skips() == ["NVDA-2024-04-01"]
    assert [record.state for record in load_hypotheses(bot.cli.open())] == ["archived"]


def test_a_process_killed_while_replying_does_not_act_again(bot, telegram, cli):
    telegram.hear(SKIP)
    telegram.fail(STALL, times=1, match="sendMessage")
    script = (
        "import sys; from aftercast.home import Home; from pipelines.chat.polling import poll;"
        "poll(Home.open(*sys.argv[1:]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, cli.home, cli.now]) as process:
        while not telegram.count("sendMessage") and process.poll() is None:
            time.sleep(0.02)
        process.kill()

    # Acting again would bring it back.
    cli("skip", "void", "NVDA", "--yes")
    (reply,) = bot.tick()
    assert reply.startswith("Logged NVDA-2024-04-01.")
    assert bot.skips() == []


def test_an_update_that_telegram_repeats_is_not_obeyed_again(bot, telegram, cli):
    telegram.fail(DROP, match=lambda request: "offset" in request.json())
    assert bot.ask(SKIP).startswith("Logged")
    assert len(telegram.unconfirmed) == 1

    cli("skip", "void", "NVDA", "--yes")
    telegram.recover()
    assert bot.tick() == bot.skips() == telegram.unconfirmed == []


def test_a_backlog_is_answered_in_order_after_an_outage(bot, telegram):
    telegram.page_size = 2
    for ticker in ("AAA", "BBB", "CCC"):
        telegram.hear(f"skip {ticker} 10 late")
    telegram.fail(502, match="sendMessage")
    assert bot.tick() == []
    assert "Replies are waiting" in bot.said
    assert len(bot.skips()) == 3

    telegram.recover()
    assert [reply[:10] for reply in bot.tick()] == ["Logged AAA", "Logged BBB", "Logged CCC"]


def test_flood_control_is_waited_out(bot, telegram, monkeypatch):
    telegram.hear("help")
    telegram.fail(flood(900), times=1, match="sendMessage")
    assert bot.tick() == bot.tick() == []
    assert telegram.count("sendMessage") == 1
    monkeypatch.setattr(polling, "real_now", lambda: real_now() + timedelta(seconds=901))
    assert bot.tick() == [HELP]


def test_a_409_is_explained_in_the_log_and_once_in_the_chat(bot, telegram, cli):
    said = "Conflict: terminated by other getUpdates request"
    telegram.fail(refusal(409, said), match="getUpdates")
    telegram.hear("help")
    assert bot.tick() == bot.tick() == []
    assert "409" in bot.said
    assert "Another program is polling this bot" in bot.said
    assert [alert["text"] for alert in cli.json("alerts")] == [f"⚠️ {bot.said}"]

    telegram.recover()
    assert bot.tick() == [HELP]


@pytest.mark.parametrize(
    "fault", [DROP, GARBAGE, refusal(401, "Unauthorized"), Response.of({"ok": True, "result": 3})]
)
def test_a_failed_fetch_is_reported_without_the_token_and_loses_nothing(bot, telegram, fault):
    telegram.hear("help")
    telegram.fail(fault, times=1)
    assert bot.tick() == []
    assert "Telegram" in bot.said
    assert TOKEN not in bot.said
    assert bot.tick() == [HELP]


def test_a_command_that_keeps_crashing_does_not_block_the_rest(bot, telegram, monkeypatch):
    monkeypatch.setattr("pipelines.chat.summaries.missed", crash)
    monkeypatch.setattr("pipelines.chat.summaries.breakers", lambda *_: 1 / 0)
    for text in ("/missed", "/breakers", "/help"):
        telegram.hear(text)
    for _ in range(polling.MOST_ATTEMPTS):
        with pytest.raises(Crash):
            bot.tick()
    assert bot.tick() == [polling.BROKE, polling.BROKE, HELP]
