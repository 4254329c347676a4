"""The `[graphiti]` section."""

from aftercast.settings.base import Section


class GraphitiSettings(Section):
    pass
