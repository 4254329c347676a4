"""The `[chat]` section."""

from aftercast.settings.base import Section


class ChatSettings(Section):
    pass
