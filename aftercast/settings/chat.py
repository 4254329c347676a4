"""The `[chat]` section."""

from pydantic import Field

from aftercast.settings.base import Section


class ChatSettings(Section):
    commands: bool = Field(
        False,
        description="Obey commands sent to the Telegram bot. Only one program can read a bot's "
        "messages, so leave this off if another one does.",
    )
    allowed_users: tuple[int, ...] = Field(
        (), description="In a group, the Telegram user ids that are obeyed. Nobody else is."
    )
    poll_seconds: int = Field(10, ge=1, le=3600, description="How often to look for commands.")
