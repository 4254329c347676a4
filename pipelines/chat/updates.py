"""Fetching the bot's updates, and choosing whose messages count."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from aftercast.clock import real_now
from aftercast.home import Home
from aftercast.store import dispatch
from aftercast.wording import storable
from pipelines.chat import queue
from pipelines.chat.commands import addressee, read_command
from resources.telegram.bot import CHAT_NAME, TOKEN_NAME, Telegram, TelegramDown

MOST_PAGES = 10


class _Party(BaseModel):
    id: int
    is_bot: bool = False
    type: str = "private"


class _Message(BaseModel):
    chat: _Party
    sender: _Party | None = Field(None, alias="from")
    date: int = 0
    text: str = ""
    forward_origin: Any = None
    migrate_to_chat_id: int | None = None


@dataclass
class Fetcher:
    home: Home
    bot: Telegram
    # Sentences about what was not obeyed, for the sensor's log. Its text is never kept.
    ignored: list[str] = field(default_factory=list)

    def fetch(self) -> None:
        """Fetch updates, queuing each page before the next request makes Telegram forget it.

        No offset is stored: Telegram starts from whatever has not been confirmed to it.
        """
        bot_id = (self.home.secret(TOKEN_NAME) or "").partition(":")[0]
        offset: dict[str, int] = {}
        for _ in range(MOST_PAGES):
            # Without `allowed_updates`, a bot keeps the filter that its last program set.
            asked = {"timeout": 0, "allowed_updates": ["message"], **offset}
            updates = self.bot.call("getUpdates", asked)
            if not isinstance(updates, list) or not all(map(_is_update, updates)):
                raise TelegramDown("Telegram's reply was not a list of updates.")
            if not updates:
                return
            if incoming := [found for update in updates if (found := self._command_in(update))]:
                queue.keep(self.home, bot_id, incoming)
            offset = {"offset": max(update["update_id"] for update in updates) + 1}

    def _command_in(self, update: dict[str, Any]) -> queue.Incoming | None:
        """Take the message out of an update, unless it is an edit, a photo or someone else's."""
        try:
            message = _Message.model_validate(update.get("message"))
        except ValidationError:
            return None
        if str(message.chat.id) != self.bot.chat_id:
            self.ignored.append(f"Ignored chat {message.chat.id}, which is not {CHAT_NAME}.")
            return None
        if message.migrate_to_chat_id:
            self._follow(str(message.migrate_to_chat_id))
        sender, in_group = message.sender, message.chat.id < 0 or message.chat.type != "private"
        # Forwarded words are someone else's.
        if not message.text or message.forward_origin or (sender and sender.is_bot):
            return None
        if in_group and not self._is_for_us(message.text, sender):
            return None
        sent_at = datetime.fromtimestamp(message.date, UTC) if message.date else real_now()
        text = storable(message.text)
        user_id = (sender or message.chat).id
        return queue.Incoming(update["update_id"], user_id, text, in_group, sent_at)

    def _is_for_us(self, text: str, sender: _Party | None) -> bool:
        """Tell whether a group's message is a command to this bot from an allowed user."""
        if sender is None or read_command(text) is None:
            return False
        if sender.id not in self.home.settings.chat.allowed_users:
            self.ignored.append(f"Ignored user {sender.id}, who is not in chat.allowed_users.")
            return False
        named = addressee(text)
        return named is None or named.lower() == self._username

    @cached_property
    def _username(self) -> str:
        return str(self.bot.call("getMe")["username"]).lower()

    def _follow(self, new_id: str) -> None:
        """Switch to the chat's new id, which a group gets when it becomes a supergroup."""
        with self.home.ledger.write() as conn:
            dispatch.record_chat_move(conn, self.home.secret(CHAT_NAME) or "", new_id)
        self.bot.chat_id = new_id


def _is_update(update: object) -> bool:
    return isinstance(update, dict) and isinstance(update.get("update_id"), int)
