"""Telegram's Bot API: checks the token, the chat and the length, and keeps what it accepts."""

from tests.standins.server import Response, StandIn

TOKEN = "123456:token-for-tests-only"
CHAT = "4242"


def refusal(status, description, **parameters):
    content = {"ok": False, "error_code": status, "description": description}
    return Response.of(content | ({"parameters": parameters} if parameters else {}), status)


def flood(seconds):
    return refusal(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


class TelegramStandIn(StandIn):
    """A method `on_<name>` answers the Bot API method of that name."""

    def __init__(self):
        super().__init__()
        self.chat = CHAT
        self.messages = []
        self._former_chats = set()

    @property
    def environment(self):
        return {
            "AFTERCAST_TELEGRAM_URL": self.url,
            "TELEGRAM_BOT_TOKEN": TOKEN,
            "TELEGRAM_CHAT_ID": CHAT,
        }

    def become_supergroup(self, chat):
        self._former_chats.add(self.chat)
        self.chat = chat

    def answer(self, request):
        bot, _, method = request.path.lstrip("/").partition("/")
        if bot != f"bot{TOKEN}":
            return refusal(401, "Unauthorized")
        handler = getattr(self, f"on_{method}", None)
        if handler is None:
            return refusal(404, "Not Found")
        is_json = "json" in request.headers.get("content-type", "")
        params = request.json() if is_json else request.query
        chat = str(params.get("chat_id", self.chat))
        if chat in self._former_chats:
            said = "Bad Request: group chat was upgraded to a supergroup chat"
            return refusal(400, said, migrate_to_chat_id=int(self.chat))
        if chat != self.chat:
            return refusal(400, "Bad Request: chat not found")
        result = handler(params)
        if isinstance(result, Response):
            return result
        return Response.of({"ok": True, "result": result})

    def on_getMe(self, _):
        return {"id": 123456, "is_bot": True, "username": "stand_in_bot"}

    def on_getChat(self, _):
        return {"id": int(self.chat), "type": "private"}

    def on_sendMessage(self, params):
        if "parse_mode" in params:
            return refusal(400, "Bad Request: can't parse entities")
        if not params["text"].strip():
            return refusal(400, "Bad Request: message text is empty")
        if len(params["text"]) > 4096:
            return refusal(400, "Bad Request: message is too long")
        self.messages.append(params["text"])
        return {"message_id": len(self.messages)}
