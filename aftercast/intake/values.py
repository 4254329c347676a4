"""One number or date on its own, as found in a document where no column can settle doubts."""

from datetime import date
from typing import cast

from aftercast.errors import InputError
from aftercast.intake.cells import Undecided, Unreadable, tidy
from aftercast.intake.dates import DateColumn
from aftercast.intake.fields import Field
from aftercast.intake.numbers import NumberColumn
from aftercast.parsing.text import quote

_NUMBER = Field("value", "number")


def read_number(value: object, field: Field = _NUMBER) -> float | None:
    """Read a finite number like 1234.5 or "$1,234.50". Return None for a blank or "n/a"."""
    column = NumberColumn([tidy(value)], field)
    try:
        mark = column.decide((), continental=False)
    except Undecided:
        raise InputError(f"{quote(value)} could be two numbers. Write it like 1234.5.") from None
    return cast(float | None, _readable(column.values(mark)[0]))


def read_date(value: object, *, keep_time: bool = False) -> date | None:
    """Read a date in any usual spelling, with its time if `keep_time`. Return None if blank."""
    column = DateColumn([tidy(value)])
    try:
        order = column.decide()
    except Undecided:
        raise InputError(f"{quote(value)} could be two dates. Write it like 2024-10-01.") from None
    return cast(date | None, _readable(column.values(order, keep_time)[0]))


def _readable(value: object) -> object:
    if isinstance(value, Unreadable):
        raise InputError(value.cause)
    return value
