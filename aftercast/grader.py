"""The shape that the four graders share. `catalog` lists them; the pipeline needs no more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Any

from aftercast.engine.stages import Stage
from aftercast.store.schema import Table

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.home import Home
    from aftercast.market.coverage import Need


@dataclass(frozen=True)
class View:
    """A table as users see it, the same in commands, in `sql` and in the Python API."""

    table: Table
    read: "Callable[[Home], pd.DataFrame]"


@dataclass(frozen=True)
class Difference:
    """A stored result that computing it again does not give."""

    table: str
    subject: str
    detail: str
    # True when the result fits the prices it was computed from, and those were revised since.
    revision: bool = False
    # The command that replaces it, if neither a run nor a repair would.
    fix: str | None = None


@dataclass(frozen=True)
class Grader:
    name: str
    # In the order they run.
    stages: Sequence[Stage]
    views: Sequence[View]
    # Stored results that the records and the prices do not give.
    recompute: "Callable[[Home], Sequence[Difference]]"
    # The daily prices that its records call for as of a time, warm-up included.
    price_needs: "Callable[[Home, datetime], Sequence[Need]]" = lambda home, now: ()
    # Stored results that prices cut off at their own date do not give, trying at most so many
    # dates (None: all). Asked only of results that `recompute` agrees with.
    look_ahead: "Callable[[Home, int | None], Sequence[Difference]]" = lambda home, most: ()


def deferred(target: str) -> Callable[..., Any]:
    """The function `module:name`, imported when called, so that planning never loads pandas."""
    module, name = target.split(":")

    def call(*arguments: Any) -> Any:
        return getattr(import_module(module), name)(*arguments)

    return call
