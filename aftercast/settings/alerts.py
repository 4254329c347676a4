"""The `[alerts]` section."""

from pydantic import Field

from aftercast.settings.base import Section


class AlertSettings(Section):
    muted_kinds: tuple[str, ...] = Field(
        (), description="Kinds of alert that are kept but not sent. `aftercast alerts` shows kinds."
    )
    gather_above: int = Field(
        10, ge=1, description="With more alerts than this waiting, they go as a catch-up message."
    )
    seconds_between_messages: float = Field(
        1.0,
        ge=0,
        le=10,
        description="The pace of Telegram messages. In a group the gap is three times as long.",
    )
    feed_down_hours: float = Field(
        24.0, gt=0, le=8760, description="How long a feed may be down before you are told."
    )
