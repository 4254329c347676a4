"""`--limit`: a long list does not flood a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

import typer

from aftercast_cli.output import Format, warn

ON_A_TERMINAL = 50
LimitOption = Annotated[
    int | None,
    typer.Option(
        "--limit",
        min=0,
        metavar="N",
        help="Show N rows; 0 for all. Default: all, or a screenful in a terminal's table.",
    ),
]

_Rows = TypeVar("_Rows")


def most_rows(limit: int | None, output: Format) -> int | None:
    """Give how many rows to show, or None for all."""
    if limit is None:
        return ON_A_TERMINAL if output is Format.TABLE and sys.stdout.isatty() else None
    return limit or None


def say_left_out(shown: int, count: int, which: str = "newest") -> None:
    if shown < count:
        sys.stdout.flush()
        warn(f"These are the {which} {shown:,} of {count:,}. --limit N shows more, and 0 all.")


@contextmanager
def newest(rows: _Rows, limit: int | None, output: Format, by: str = "") -> Iterator[_Rows]:
    """Give the last rows of a list, or a frame's latest `by` a column. Then count the rest."""
    every: Any = rows
    most = min(most_rows(limit, output) or len(every), len(every))
    if by:
        latest = every[by].to_numpy().argsort(kind="stable")[len(every) - most :]
        yield every.iloc[sorted(latest)] if most < len(every) else rows
    else:
        yield every[len(every) - most :]
    say_left_out(most, len(every))


@contextmanager
def first(rows: _Rows, limit: int | None, output: Format) -> Iterator[_Rows]:
    """Give the first rows of a list that is not in order of time. Then count the rest."""
    every: Any = rows
    most = min(most_rows(limit, output) or len(every), len(every))
    yield every[:most]
    say_left_out(most, len(every), "first")
