"""The `[market]` section."""

from pydantic import Field

from aftercast.settings.base import Section


class MarketSettings(Section):
    default_suffix: str = Field(
        "",
        pattern=r"^(\.?[A-Za-z]{1,3})?$",
        description="The market of a symbol written without one, as Yahoo's suffix: with `RO`, "
        "`TLV` is `TLV.RO`. Write US symbols as `NASDAQ:NVDA` or `NVDA.US` then.",
    )
    aliases: dict[str, str] = Field(
        default_factory=dict,
        description='Your own spellings, each with Yahoo\'s: `GOOGLE = "GOOGL"`.',
    )
    benchmarks: dict[str, str] = Field(
        default_factory=dict,
        description='A benchmark for a market, by suffix or `US`: `US = "QQQ"`, `L = "^FTAS"`.',
    )
