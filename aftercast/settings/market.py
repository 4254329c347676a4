"""The `[market]` section."""

from pydantic import Field, field_validator

from aftercast.errors import InputError
from aftercast.exchanges import BY_SUFFIX
from aftercast.settings.base import Section
from aftercast.tickers import yahoo_spelling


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

    @field_validator("aliases", "benchmarks")
    @classmethod
    def _name_symbols(cls, symbols: dict[str, str]) -> dict[str, str]:
        try:
            for symbol in symbols.values():
                yahoo_spelling(symbol)
        except InputError as error:
            raise ValueError(str(error).rstrip(".")) from None
        return symbols

    @field_validator("benchmarks")
    @classmethod
    def _name_markets(cls, benchmarks: dict[str, str]) -> dict[str, str]:
        for name in benchmarks:
            if name.upper().lstrip(".") not in ("US", "CRYPTO", "OTHER", *BY_SUFFIX):
                raise ValueError(f"{name} is no market. Write US, CRYPTO or a suffix such as L")
        return benchmarks
