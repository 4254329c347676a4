"""One round of the conversation: fetch, act, reply. Each step is in the ledger before the next."""

import logging
import time
from datetime import timedelta

from aftercast.clock import real_now
from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.store import outbox
from aftercast.store.locks import Busy
from pipelines.chat import queue
from pipelines.chat.answers import answer, backtest_report
from pipelines.chat.queue import ChatMessage, ChatReply
from pipelines.chat.updates import Fetcher
from resources.http import Patience
from resources.telegram.bot import NOT_SET_UP, Connect, Telegram, TelegramDown, TelegramRefused

OFF = "Commands are off. Set `commands = true` under `[chat]` in aftercast.toml."
CONFLICT = (
    "Commands cannot be read: Telegram answered 409 (Conflict). Another program is polling this "
    "bot, or a webhook is set for it, and Telegram gives a bot's messages to one reader only. "
    "Stop that program, give Aftercast a bot of its own, or set `chat.commands = false`. "
    "Alerts are not affected."
)
BROKE = "That command failed inside Aftercast. The `telegram_commands` sensor's log has the cause."
MOST_ATTEMPTS = 3
# Dagster gives a tick a minute. What is left over waits for the next.
_SECONDS = 25
_LONGEST_PAUSE = 3600
_PATIENCE = Patience(attempts=1, timeout=10)
_log = logging.getLogger(__name__)


def poll(home: Home, connect: Connect = Telegram.of, log: logging.Logger = _log) -> str:
    """Fetch new commands, act on them and reply. Return what happened, in a few sentences."""
    if not home.settings.chat.commands:
        return OFF
    bot = connect(home, _PATIENCE)
    if bot is None:
        return NOT_SET_UP
    try:
        with bot, home.lock("chat", wait=False):
            deadline = time.monotonic() + _SECONDS
            notes = _fetch(home, bot)
            answered = _act(home, deadline, log)
            _report_backtests(home)
            notes += _send_replies(home, bot, deadline)
    except Busy as error:
        return str(error)
    return " ".join([*([f"Commands answered: {answered}."] if answered else []), *notes]) or (
        "No new commands."
    )


def _fetch(home: Home, bot: Telegram) -> list[str]:
    fetcher, problems = Fetcher(home, bot), []
    try:
        fetcher.fetch()
    except (TelegramDown, TelegramRefused) as error:
        conflict = "HTTP 409" in str(error)
        problems.append(CONFLICT if conflict else str(error))
        if conflict:
            # Sending still works, and the chat is where someone is waiting for an answer.
            alert = outbox.Alert(f"chat_conflict:{home.now().date()}", "chat", f"⚠️ {CONFLICT}")
            with home.ledger.write() as conn:
                outbox.enqueue(conn, [alert], home.now())
    return [*problems, *list(dict.fromkeys(fetcher.ignored))[:5]]


def _act(home: Home, deadline: float, log: logging.Logger) -> int:
    answered = 0
    for message in queue.in_state(home, queue.NEW):
        if answered and time.monotonic() > deadline:
            break
        # Counted first, so that a command which kills the process cannot block the rest for ever.
        queue.mark(home, message, attempts=message.attempts + 1)
        queue.record_answer(home, message, _answer(home, message, log))
        answered += 1
    return answered


def _answer(home: Home, message: ChatMessage, log: logging.Logger) -> ChatReply:
    if message.attempts >= MOST_ATTEMPTS:
        log.error("A command was interrupted %d times, and has been given up.", message.attempts)
        return ChatReply(BROKE)
    try:
        return answer(home, message, queue.open_question(home, message))
    except AftercastError as error:
        return ChatReply(str(error))
    except Exception:
        log.exception("A command failed.")
        return ChatReply(BROKE)


def _report_backtests(home: Home) -> None:
    for message in queue.in_state(home, queue.BACKTESTING):
        try:
            report = backtest_report(home, message.backtest_of or 0)
        except AftercastError as error:
            report = str(error)
        if report:
            queue.mark(home, message, state=queue.ANSWERED, reply=report, backtest_of=None)


def _send_replies(home: Home, bot: Telegram, deadline: float) -> list[str]:
    """Send waiting replies in order. A crash after sending repeats a reply, never its effect."""
    problems = []
    for sent, message in enumerate(queue.in_state(home, queue.ANSWERED)):
        if sent and time.monotonic() > deadline:
            break
        if message.barred_until and real_now() < message.barred_until:
            return ["Replies are waiting, since Telegram asked for a pause."]
        try:
            bot.send(message.reply or "")
        except TelegramDown as error:
            pause = timedelta(seconds=min(error.wait, _LONGEST_PAUSE))
            queue.mark(home, message, barred_until=real_now() + pause)
            return [f"Replies are waiting. {error}"]
        except TelegramRefused as error:
            problems = [f"A reply was dropped. {error}"]
        queue.mark(home, message, state=queue.BACKTESTING if message.backtest_of else queue.DONE)
    return problems
