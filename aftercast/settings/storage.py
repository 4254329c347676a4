"""The `[storage]` section."""

from aftercast.settings.base import Section


class StorageSettings(Section):
    pass
