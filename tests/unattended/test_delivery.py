import logging
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aftercast.errors import AftercastError
from aftercast.registry import ALERT_KINDS
from aftercast.store import dispatch
from aftercast.store.health import report_feed
from aftercast.store.outbox import Alert, enqueue
from pipelines.operations import delivery
from pipelines.operations.delivery import deliver, deliver_on_tick, retry_failed, send_test
from pipelines.operations.trouble import alert_on_failed_run
from resources.telegram.bot import length, split_message
from tests.standins.server import DROP, DROP_AFTER, ENORMOUS, GARBAGE
from tests.standins.telegram import TOKEN, flood, refusal


@pytest.fixture
def home(quick_home):
    return quick_home()


def raise_alerts(home, *texts, kind="news"):
    with home.ledger.write() as conn:
        enqueue(conn, [Alert(text[:40], kind, text) for text in texts], home.now())


def rows(home):
    with home.ledger.read() as conn:
        return dispatch.listed(conn)


def states(home):
    return [row["state"] for row in rows(home)]


def saying(words):
    return lambda request: words in request.json()["text"]


def test_each_alert_arrives_once_in_order_and_as_written(home, telegram):
    texts = ["-3.5% <b>BRK_B</b> *[x](y)* & `z`", "🪞 second"]
    raise_alerts(home, *texts)
    assert (deliver(home).sent, deliver(home).sent) == (2, 0)
    assert telegram.messages == texts
    assert states(home) == ["sent", "sent"]


def test_without_telegram_alerts_stay_queued_and_are_shown_once(home):
    raise_alerts(home, "one")
    deliver_on_tick(home)
    first, second = deliver(home), deliver(home)
    assert (first.unsent_texts, second.unsent_texts, second.queued) == (["one"], [], 1)
    assert "TELEGRAM_BOT_TOKEN" in first.problem


@pytest.mark.parametrize("fault", [500, 502, 403, DROP, GARBAGE, ENORMOUS, flood(0)])
def test_an_outage_leaves_alerts_queued_for_the_next_delivery(home, telegram, fault):
    raise_alerts(home, "one", "two")
    telegram.fail(fault)
    assert deliver(home).queued == 2
    assert (states(home), telegram.count()) == (["queued", "queued"], 3)
    telegram.recover()
    deliver(home)
    assert telegram.messages == ["one", "two"]


def test_retry_after_is_waited_out(home, telegram, pauses):
    raise_alerts(home, "one")
    telegram.fail(flood(7), times=1)
    deliver(home)
    assert (pauses, telegram.messages) == ([7], ["one"])


def test_a_long_retry_after_binds_later_deliveries_too(home, telegram, monkeypatch):
    raise_alerts(home, "one")
    telegram.fail(flood(3600), times=1)
    deliver(home)
    assert "pause" in deliver(home).problem
    assert telegram.count() == 1
    monkeypatch.setattr(delivery, "real_now", lambda: datetime.now(UTC) + timedelta(hours=1))
    assert deliver_on_tick(home).sent == 1


def test_the_sensor_backs_off_between_ticks(home, telegram, monkeypatch):
    raise_alerts(home, "one")
    telegram.fail(500)
    start, asked = datetime.now(UTC), []
    for seconds in range(0, 80, 5):
        monkeypatch.setattr(delivery, "real_now", lambda s=seconds: start + timedelta(seconds=s))
        deliver_on_tick(home)
        asked += [seconds] * (telegram.count() - len(asked))
    assert asked == [0, 10, 30, 70]


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (refusal(401, "Unauthorized"), "TELEGRAM_BOT_TOKEN"),
        (refusal(403, "Forbidden: bot was blocked by the user"), "Unblock"),
        (refusal(400, "Bad Request: chat not found"), "TELEGRAM_CHAT_ID"),
        (refusal(400, "Bad Request: not enough rights to send text messages to the chat"), "Allow"),
    ],
)
def test_a_refusal_fails_with_the_fix_and_blocks_nothing(home, telegram, fault, fix):
    raise_alerts(home, "one", "two")
    telegram.fail(fault, times=1)
    deliver(home)
    deliver(home)
    assert (states(home), telegram.count()) == (["failed", "sent"], 2)
    assert fix in rows(home)[0]["problem"]
    assert retry_failed(home).sent == 1
    assert telegram.messages == ["two", "one"]


def test_an_alert_that_always_meets_a_server_error_lets_the_others_pass(home, telegram):
    raise_alerts(home, "cursed", "fine")
    telegram.fail(500, match=saying("cursed"))
    for _ in range(6):
        deliver(home)
    assert states(home) == ["queued", "sent"]


def test_a_lost_ok_is_the_one_way_to_a_duplicate(home, telegram):
    raise_alerts(home, "one")
    telegram.fail(DROP_AFTER, times=1)
    deliver(home)
    assert (telegram.messages, states(home)) == (["one", "one"], ["sent"])


def test_a_long_alert_resumes_at_the_part_that_failed(home, telegram):
    text = "".join(f"line {number} 🪞\n" for number in range(900))
    raise_alerts(home, text)
    telegram.fail(500, match=saying("line 899"))
    deliver(home)
    assert (len(telegram.messages), states(home)) == (2, ["queued"])
    telegram.recover()
    deliver(home)
    assert "".join(telegram.messages) == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("ab \n🪞", max_size=80), st.integers(2, 20))
def test_splitting_loses_no_word_and_every_part_fits(text, limit):
    parts = split_message(text, limit)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part.strip() and length(part) <= limit for part in parts)


@pytest.mark.parametrize(("count", "messages"), [(10, 10), (11, 1), (100, 3)])
def test_more_than_ten_are_gathered_and_none_is_lost(home, telegram, count, messages):
    texts = [f"alert {number:03} " + "x" * 80 for number in range(count)]
    raise_alerts(home, *texts)
    assert deliver(home).sent == count
    assert len(telegram.messages) == messages
    assert all("".join(telegram.messages).count(text) == 1 for text in texts)
    assert (f"CATCH-UP — {count} alerts" in telegram.messages[0]) == (count > 10)


def test_a_group_that_became_a_supergroup_is_followed_and_remembered(home, telegram):
    telegram.become_supergroup("-1001234567890123")
    for text in ("one", "two"):
        raise_alerts(home, text)
        deliver(home)
    assert (telegram.messages, telegram.count()) == (["one", "two"], 3)


@pytest.mark.parametrize(("chat", "gap"), [("4242", 10), ("-4242", 30)])
def test_messages_are_paced(home, telegram, monkeypatch, pauses, chat, gap):
    telegram.chat = chat
    monkeypatch.setenv("TELEGRAM_CHAT_ID", chat)
    (home.path / "aftercast.toml").write_text("[alerts]\nseconds_between_messages = 10")
    raise_alerts(home, "one", "two")
    deliver(home.open(home.path))
    assert pauses == pytest.approx([gap], abs=9)


def test_muted_kinds_are_kept_but_not_sent(quick_home, telegram):
    home = quick_home('muted_kinds = ["feed_down"]')
    raise_alerts(home, "hush", kind="feed_down")
    raise_alerts(home, "hear")
    deliver(home)
    assert (states(home), telegram.messages) == (["muted", "sent"], ["hear"])


def test_a_command_and_the_sensor_never_send_the_same_row(quick_home, telegram):
    homes = [quick_home() for _ in range(6)]
    texts = [f"alert {number}" for number in range(10)]
    raise_alerts(homes[0], *texts)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda send, home: send(home), [deliver, deliver_on_tick] * 3, homes))
    assert telegram.messages == texts


@pytest.mark.parametrize("fault", [DROP, 500, refusal(404, f"No such path /bot{TOKEN}/")])
def test_the_token_is_in_no_log_traceback_or_row(home, telegram, caplog, fault):
    caplog.set_level(logging.DEBUG)
    raise_alerts(home, "one")
    telegram.fail(fault)
    deliver(home)
    with pytest.raises(AftercastError) as caught:
        send_test(home)
    seen = caplog.text + "".join(traceback.format_exception(caught.value)) + repr(rows(home))
    assert "Telegram" in seen
    assert TOKEN.split(":")[1] not in seen


def test_a_feed_is_reported_once_it_has_been_down_a_day_and_once_an_outage(home, telegram):
    def check(hours, problem):
        with home.ledger.write() as conn:
            moment = datetime(2024, 3, 4, tzinfo=UTC) + timedelta(hours=hours)
            report_feed(conn, "yahoo", moment, problem)
        deliver(home)
        return len(telegram.messages)

    down = "Yahoo is away."
    outage = [(0, down), (23, down), (24, down), (72, down), (73, None), (80, down), (104, down)]
    assert [check(*moment) for moment in outage] == [0, 0, 1, 1, 1, 1, 2]
    assert "since 2024-03-04 00:00 UTC. Yahoo is away." in telegram.messages[0]


def test_a_run_that_keeps_failing_is_reported_once_a_day(quick_home):
    times = ["2024-03-04T01:00Z", "2024-03-04T02:00Z", "2024-03-05T01:00Z"]
    raised = [alert_on_failed_run(quick_home(now=now), "price_bars", now) for now in times]
    assert [len(alerts) for alerts in raised] == [1, 0, 1]


def test_the_commands_test_list_and_retry(cli, home, telegram, monkeypatch):
    assert "accepted" in cli("alerts", "test").stdout
    raise_alerts(home, "one")
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "1:mistyped")
    assert "Check TELEGRAM_BOT_TOKEN" in cli("alerts", "test", code=1).stderr
    assert "1 alert failed" in cli("alerts", "retry", code=1).stderr
    assert "Not delivered: Telegram refused (HTTP 401" in cli("alerts", "--state", "failed").stdout
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", TOKEN)
    assert "Sent 1 alert" in cli("alerts", "retry").stdout
    assert telegram.messages[1:] == ["one"]
    assert [(row["state"], row["problem"]) for row in cli.json("alerts")] == [("sent", None)]


def test_the_manual_lists_every_kind():
    page = (Path(__file__).parents[2] / "docs/alerts.md").read_text(encoding="utf-8")
    assert [kind for kind in ALERT_KINDS if f"`{kind}`" not in page] == []


def test_delivery_loads_neither_dagster_nor_pandas():
    code = (
        "import sys, pipelines.operations.delivery; print({'dagster', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
