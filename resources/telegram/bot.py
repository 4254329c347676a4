"""A Telegram bot that writes to one chat. What to send, and when, is decided elsewhere."""

import time
from collections.abc import Callable, Mapping
from typing import Any, Self

from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.market.series import FeedDown
from aftercast.store import dispatch
from aftercast.wording import visible
from resources.http import LONGEST_BAN_SECONDS, HttpClient, Patience, Reply
from resources.redaction import redact

TOKEN_NAME = "TELEGRAM_BOT_TOKEN"
CHAT_NAME = "TELEGRAM_CHAT_ID"
HOW_TO_SET_UP = f"Put {TOKEN_NAME} and {CHAT_NAME} in the home's .env file."
NOT_SET_UP = f"Telegram is not set up. {HOW_TO_SET_UP}"

# Counted in UTF-16 units, which is never less than Telegram's own count.
MESSAGE_LIMIT = 4096

_URL = "https://api.telegram.org"
# A group or a channel takes 20 messages a minute where a private chat takes 60.
_GROUP_SLOWDOWN = 3


class TelegramDown(AftercastError):
    """A failure that is worth trying again, though not within `wait` seconds."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait


class TelegramRefused(AftercastError):
    """A refusal that the same request would meet again."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause} {fix}")
        self.cause, self.fix = cause, fix


class _ChatMoved(Exception):
    def __init__(self, chat_id: str) -> None:
        self.chat_id = chat_id


def is_set_up(home: Home) -> bool:
    return bool(home.secret(TOKEN_NAME) and home.secret(CHAT_NAME))


def length(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2


def split_message(text: str, limit: int = MESSAGE_LIMIT) -> list[str]:
    """Split text into parts that fit, at a line's end or else at a space. Drop blank parts."""
    parts = []
    while text:
        head = text[:limit]
        while (excess := length(head) - limit) > 0:
            head = head[: -((excess + 1) // 2)]
        if len(head) < len(text):
            cuts = (head.rfind(gap, len(head) // 2) + 1 for gap in "\n ")
            head = head[: next((cut for cut in cuts if cut), len(head))]
        parts.append(head)
        text = text[len(head) :]
    return [part for part in parts if part.strip()]


class Telegram:
    def __init__(
        self,
        token: str,
        chat_id: str,
        *,
        url: str | None = None,
        patience: Patience | None = None,
        interval: float = 1.0,
        on_move: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.chat_id = chat_id
        self._on_move = on_move
        self._http = HttpClient(
            "Telegram",
            f"{(url or _URL).rstrip('/')}/bot{token}",
            secrets=[token],
            patience=patience,
            interval=interval * (1 if chat_id.isdecimal() else _GROUP_SLOWDOWN),
        )

    @classmethod
    def of(cls, home: Home, patience: Patience | None = None) -> Self | None:
        """Make the home's bot, or return None if it has no token or no chat."""
        token, chat_id = home.secret(TOKEN_NAME), home.secret(CHAT_NAME)
        if not (token and chat_id):
            return None

        def remember(new_id: str) -> None:
            with home.ledger.write() as conn:
                dispatch.record_chat_move(conn, chat_id, new_id)

        with home.ledger.read() as conn:
            current_id = dispatch.current_chat(conn, chat_id)
        return cls(
            token,
            current_id,
            url=home.service_url("telegram"),
            patience=patience or Patience.of(home),
            interval=home.settings.alerts.seconds_between_messages,
            on_move=remember,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def send(self, text: str) -> None:
        """Send text of any length. With no `parse_mode`, nothing in it is read as markup."""
        for part in split_message(visible(text)):
            self.call_chat(
                "sendMessage", {"text": part, "link_preview_options": {"is_disabled": True}}
            )

    def call_chat(self, method: str, params: Mapping[str, Any] | None = None) -> Any:
        """Call a method on the bot's chat, following a group that has become a supergroup."""
        try:
            return self._call(method, {**(params or {}), "chat_id": self.chat_id})
        except _ChatMoved as moved:
            self.chat_id = moved.chat_id
        self._on_move(self.chat_id)
        return self.call(method, {**(params or {}), "chat_id": self.chat_id})

    def call(self, method: str, params: Mapping[str, Any] | None = None) -> Any:
        """Call a Bot API method for its `result`. Raise `TelegramDown` or `TelegramRefused`."""
        try:
            return self._call(method, params or {})
        except _ChatMoved as moved:
            fix = f"Set {CHAT_NAME} to {moved.chat_id}."
        raise TelegramRefused("The chat has moved.", fix)

    def _call(self, method: str, params: Mapping[str, Any]) -> Any:
        patience = self._http.patience
        attempt = 0
        while True:
            attempt += 1
            try:
                return _result(self._http.send("POST", method, json=params))
            except (FeedDown, TelegramDown) as error:
                problem, wait = str(error), getattr(error, "wait", 0.0)
            if attempt >= patience.attempts or wait > patience.longest_wait:
                raise TelegramDown(problem, wait)
            time.sleep(max(wait, patience.pause_after(attempt)))


# Makes a home's bot: `Telegram.of`, or the resource's `connect` in a sensor.
Connect = Callable[[Home, Patience], Telegram | None]


def _result(reply: Reply) -> Any:
    try:
        content = reply.json()
    except FeedDown:
        content = None
    content = content if isinstance(content, dict) else {}
    if reply.status == 200 and content.get("ok") is True:
        return content.get("result")
    hints = content.get("parameters")
    hints = hints if isinstance(hints, dict) else {}
    if hints.get("migrate_to_chat_id"):
        raise _ChatMoved(str(hints["migrate_to_chat_id"]))
    if reply.status == 429:
        wait = hints.get("retry_after")
        wait = wait if isinstance(wait, int) else reply.retry_after or 0.0
        raise TelegramDown(
            "Telegram is limiting messages (HTTP 429).", min(wait, LONGEST_BAN_SECONDS)
        )
    # A proxy or a hotel's login page can answer 4xx too, but not in Telegram's own words.
    if reply.status in (401, 404) or (400 <= reply.status < 500 and content.get("ok") is False):
        raise _refusal(reply.status, str(content.get("description", "")))
    raise TelegramDown(f"Telegram did not accept the request (HTTP {reply.status}).")


def _refusal(status: int, description: str) -> TelegramRefused:
    if status in (401, 404):
        fix = f"Check {TOKEN_NAME} against the token that @BotFather gave you."
    elif status == 403:
        fix = "Unblock the bot and press Start in its chat, or add it to the group again."
    elif "rights" in description.lower():
        fix = "Allow the bot to send messages, in the group's or the channel's settings."
    elif "chat" in description.lower():
        fix = f"Check {CHAT_NAME}, and send the bot a message from that chat first."
    elif status == 409:
        fix = "Stop the other program that uses this bot, or give Aftercast a bot of its own."
    else:
        fix = "It will not take this message as it is; read it with `aftercast alerts`."
    said = " ".join(redact(description).split())[:200]
    return TelegramRefused(f"Telegram refused (HTTP {status}{said and ': ' + said}).", fix)
