"""Telegram's Bot API with people on the other end, whose messages `getUpdates` hands out."""

import time
from itertools import count

from tests.standins.telegram import CHAT, TelegramStandIn

OWNER = int(CHAT)


class ChatStandIn(TelegramStandIn):
    """Like Telegram, it repeats an update until a later one is asked for."""

    def __init__(self):
        super().__init__()
        self.unconfirmed = []
        self.page_size = 100
        self.allowed = []  # the kinds of update that the bot last asked for; none means all
        self._ids = count(7_000)

    def hear(self, text, user=OWNER, chat=None, at=None, kind="message", **more):
        """Someone writes, by default the owner in the configured chat and just now."""
        chat = int(chat or self.chat)
        message = {
            "chat": {"id": chat, "type": "private" if chat > 0 else "supergroup"},
            "from": {"id": user, "is_bot": False},
            "date": int(at.timestamp() if at else time.time()),
            **({} if text is None else {"text": text}),
            **more,
        }
        if kind in (self.allowed or [kind]):
            self.unconfirmed.append({"update_id": next(self._ids), kind: message})

    def on_getUpdates(self, params):
        self.allowed = params.get("allowed_updates", self.allowed)
        offset = params.get("offset", 0)
        self.unconfirmed = [one for one in self.unconfirmed if one["update_id"] >= offset]
        return self.unconfirmed[: self.page_size]
