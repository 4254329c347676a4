"""What the user can say about a file when the file does not say it itself."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["day", "month", "year"]
DecimalMark = Literal[".", ","]
# Whether a daily bar is of the date written in its stamp, or of the day after.
TradingDay = Literal["same", "next"]


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left unset is worked out from the file, or asked for by its flag."""

    # Which part of 01/02/03 comes first.
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    # Pairs of a column's name in the file and the field it holds.
    mapping: tuple[tuple[str, str], ...] = ()
    encoding: str | None = None
    sheet: str | None = None
