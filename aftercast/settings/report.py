"""The `[report]` section."""

from aftercast.settings.base import Section


class ReportSettings(Section):
    pass
