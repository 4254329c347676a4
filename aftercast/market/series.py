"""Prices as a file or a feed hands them over, before they are checked and stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol

from aftercast.errors import AftercastError

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.market.columns import Columns

# How prices are stated: as they traded, or restated for later splits.
Basis = Literal["as-traded", "adjusted"]


@dataclass(frozen=True)
class PriceSeries:
    """One symbol's bars from one source.

    Daily `bars` have `date` (the exchange's own) and `close`; hourly ones have `time` (the
    bar's open, in UTC) and `close`. Either may have `open`, `high`, `low` and `volume`. Daily
    ones may also have `dividend`, `split` (new shares per old; 0, 1 or NaN for none) and
    `adj_close`. A column that the source lacks is left out, and an unknown value is NaN.
    """

    symbol: str
    # The bars in either form. `bars` gives them as a frame, and `columns` as arrays.
    data: "pd.DataFrame | Columns"
    hourly: bool = False
    currency: str | None = None
    source: str = "file"
    # Whether prices and dividends are restated for later splits, as Yahoo's are.
    restated: bool = True
    # Where it came from, for messages: a file's name.
    origin: str = ""
    # Days that the source has a row for, with why its prices could not be taken.
    rejected: Mapping[date, str] = field(default_factory=dict)

    @cached_property
    def bars(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.data)

    @cached_property
    def columns(self) -> "Columns":
        from aftercast.market.columns import columns_of

        return self.data if isinstance(self.data, dict) else columns_of(self.data)

    @property
    def stamp(self) -> str:
        return "time" if self.hourly else "date"


class NoSuchData(AftercastError):
    """The source answered, and has nothing for this symbol."""


class FeedDown(AftercastError):
    """The source could not answer. This says nothing about the symbol."""


class FeedPaused(FeedDown):
    """The source takes no requests for now, so this symbol has not had its turn."""


class DailyFeed(Protocol):
    name: str

    def history(self, symbol: str, start: date) -> PriceSeries:
        """Fetch daily bars from `start` through the real today, to list every later split.

        A known symbol without bars in that span gives an empty series. The last bar may be
        unfinished. Raises `NoSuchData` or `FeedDown`, and nothing else. Safe across threads.
        """
        ...
